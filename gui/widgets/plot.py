"""A plot that follows the theme, and can be copied and exported.

matplotlib needs tenths of a second for a figure, so it draws in another thread and the window only shows the picture.
A drawing must therefore not touch any widget.
"""

from collections.abc import Callable
from functools import partial

from matplotlib.backend_bases import MouseButton, MouseEvent
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from ...core.io.files import write_bytes
from ...core.report.figures.style import Drawing, Painted, painted, rendered, settings
from ..dialogs import choose
from ..jobs import Job
from ..services import Services
from .basic import button, column, label, row

_DOTS_PER_INCH = 100
_RESIZE_DELAY = 60
"""In milliseconds. Until the size has settled for this long, the last picture is stretched."""


class Canvas(QWidget):
    """Shows a painted figure."""

    clicked = Signal(object)
    """With matplotlib's `MouseEvent`."""
    resized = Signal()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.painted: Painted | None = None
        self.setAccessibleName(title)
        self.setMinimumSize(200, 140)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QApplication.palette().base())
            if self.painted:
                pixels = self.painted.pixels
                height, width, _ = pixels.shape
                painter.drawImage(self.rect(), QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.painted and event.button() == Qt.MouseButton.LeftButton:
            figure = self.painted.figure
            x = event.position().x() / self.width() * figure.bbox.width
            y = (1 - event.position().y() / self.height()) * figure.bbox.height  # matplotlib counts from the bottom.
            self.clicked.emit(MouseEvent("button_press_event", figure.canvas, round(x), round(y), MouseButton.LEFT))


class PlotView(QWidget):
    def __init__(self, services: Services, title: str, placeholder: str = "") -> None:
        super().__init__()
        self._services = services
        self._placeholder = placeholder
        self._drawing: Drawing | None = None
        self._is_outdated = True
        self._is_painting = False
        self.canvas = Canvas(title)
        self.title = label(title, "heading", wrap=True)
        self._tools = [button("Copy", self.copy, "quiet"), button("Export…", self.export, "quiet")]
        self.setLayout(column(row((self.title, 1), *self._tools), (self.canvas, 1)))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._paint)
        self.canvas.resized.connect(self._follow_size)
        self.show_drawing(None)

    @property
    def figure(self) -> Figure:
        """The figure on show, which is empty until the first has been painted."""
        return self.canvas.painted.figure if self.canvas.painted else Figure()

    @property
    def drawn(self) -> object:
        """What the drawing on show returned, such as the artists that can be clicked."""
        return self.canvas.painted.returned if self.canvas.painted else None

    @property
    def is_current(self) -> bool:
        return not (self._is_outdated or self._is_painting)

    def show_drawing(self, drawing: Drawing | None, delay: int = 0) -> None:
        """Draw once the plot is in view and `delay` milliseconds have passed without another call."""
        self._drawing = drawing
        self._is_outdated = True
        for tool in self._tools:
            tool.setEnabled(drawing is not None)
        self._timer.start(delay)

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start(0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self.show_drawing(self._drawing)

    def _follow_size(self) -> None:
        self.show_drawing(self._drawing, _RESIZE_DELAY if self.canvas.painted else 0)

    def _inches(self) -> tuple[float, float]:
        return self.canvas.width() / _DOTS_PER_INCH, self.canvas.height() / _DOTS_PER_INCH

    def _paint(self) -> None:
        """One painting at a time, so that quick changes skip the drawings in between."""
        if self._is_painting or not (self._is_outdated and self.isVisible()):
            return
        self._is_outdated = False
        self._is_painting = True
        palette = QApplication.palette()
        theme = settings(palette.base().color().name(), text=palette.text().color().name())
        drawing = self._drawing or partial(_draw_placeholder, text=self._placeholder)
        paint = partial(painted, drawing, self._inches(), _DOTS_PER_INCH * self.devicePixelRatioF(), theme)
        self._services.drawing.submit(Job("", paint, done=self._finish, failed=self._fail))

    def _finish(self, painted: Painted | None) -> None:
        if not isValid(self):  # Another file was opened meanwhile.
            return
        self._is_painting = False
        self.canvas.painted = painted
        self.canvas.update()
        if not self._timer.isActive():
            self._paint()

    def _fail(self, message: str) -> None:
        self._services.complain(message)
        self._finish(None)

    def _rendering(self, file_format: str) -> Callable[[], bytes]:
        assert self._drawing is not None
        return partial(rendered, self._drawing, file_format, self._inches())

    def copy(self) -> None:
        def put_on_clipboard(png: bytes) -> None:
            QGuiApplication.clipboard().setImage(QImage.fromData(png))

        self._services.drawing.submit(Job("", self._rendering("png"), done=put_on_clipboard))

    def export(self) -> None:
        if path := choose.file_to_save(self, "Export figure", "figure", {"PNG": "png", "SVG": "svg", "PDF": "pdf"}):
            render = self._rendering(path.suffix.lower().removeprefix("."))
            self._services.write(path, lambda: write_bytes(path, render()))


def _draw_placeholder(figure: Figure, text: str) -> None:
    figure.text(0.5, 0.5, text, ha="center", va="center", alpha=0.7, fontsize=10)
