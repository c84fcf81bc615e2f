"""A plot that follows the theme, and can be copied and exported."""

import matplotlib as mpl
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QGuiApplication, QImage, QShowEvent
from PySide6.QtWidgets import QApplication, QWidget

from ...core.io.files import write_bytes
from ...core.report.figures.style import Drawing, rendered, settings
from ..dialogs import choose
from ..services import Services
from .basic import button, column, label, row


class PlotView(QWidget):
    def __init__(self, services: Services, title: str, placeholder: str = "") -> None:
        super().__init__()
        self._services = services
        self._placeholder = placeholder
        self._drawing: Drawing | None = None
        self._outdated = True
        self.figure = Figure(layout="constrained")
        self.canvas = FigureCanvasQTAgg(self.figure)  # type: ignore[no-untyped-call]
        self.canvas.setAccessibleName(title)
        self.canvas.setMinimumSize(200, 140)
        self.title = label(title, "heading", wrap=True)
        self._tools = [button("Copy", self.copy, "quiet"), button("Export…", self.export, "quiet")]
        self.setLayout(column(row((self.title, 1), *self._tools), (self.canvas, 1)))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._draw)

    def show_drawing(self, drawing: Drawing | None, delay: int = 0) -> None:
        """Draw once the plot is in view and `delay` milliseconds have passed without another call."""
        self._drawing = drawing
        self._outdated = True
        self._timer.start(delay)

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start(0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self.show_drawing(self._drawing)

    def _draw(self) -> None:
        if not (self._outdated and self.isVisible()):
            return
        self._outdated = False
        palette = QApplication.palette()
        background = palette.base().color().name()
        # Set for good, not in a context: matplotlib makes tick labels later, whenever it paints.
        mpl.rcParams.update(settings(background, text=palette.text().color().name()))
        self.figure.clear()
        self.figure.set_facecolor(background)
        if self._drawing:
            self._drawing(self.figure)
        else:
            self.figure.text(0.5, 0.5, self._placeholder, ha="center", va="center", alpha=0.7, fontsize=10)
        for tool in self._tools:
            tool.setEnabled(self._drawing is not None)
        self.canvas.draw_idle()  # type: ignore[no-untyped-call]

    def _rendered(self, file_format: str) -> bytes:
        assert self._drawing is not None
        width, height = self.figure.get_size_inches()
        return rendered(self._drawing, file_format, (width, height))

    def copy(self) -> None:
        QGuiApplication.clipboard().setImage(QImage.fromData(self._rendered("png")))

    def export(self) -> None:
        if path := choose.file_to_save(self, "Export figure", "figure", {"PNG": "png", "SVG": "svg", "PDF": "pdf"}):
            content = self._rendered(path.suffix.lower().removeprefix("."))
            self._services.write(path, lambda: write_bytes(path, content))
