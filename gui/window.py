"""The main window's frame. It imports little, so that it shows at once; the rest loads behind it."""

import gc
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget

from .. import __version__
from . import theme
from .dialogs import choose
from .dialogs.log import LogDialog
from .dialogs.manual import Manual
from .jobs import Job
from .services import Services
from .status import JobStatus
from .welcome import Welcome, recent_files
from .widgets.basic import Notice, button, column, configured, panel, row, without_mnemonic

if TYPE_CHECKING:
    from .documents import Documents
    from .workspace import Workspace

_TOUR_SAMPLE = "sample:clinic"


def _add_action(menu: QMenu, title: str, action: Callable[[], object], *shortcuts: str) -> QAction:
    entry = menu.addAction(title)
    entry.setShortcuts([QKeySequence(keys) for keys in shortcuts])
    entry.triggered.connect(lambda: action())  # Without Qt's `checked` argument.
    return entry


class MainWindow(QMainWindow):
    """`documents` is None until the libraries have loaded, and `workspace` until a file is open."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, windowTitle="PareLab", acceptDrops=True)
        self.setWindowIcon(QIcon(theme.resource("icon.svg")))
        self.services = Services(self)
        self.documents: Documents | None = None
        self.workspace: Workspace | None = None
        self._pending_path: str | None = None
        self._samples: dict[str, Callable[[], None]] = {
            "Tour of tolerances (an invented clinic)": partial(self.open, _TOUR_SAMPLE),
            "Breast cancer (569 patients)": partial(self.open, "sample:breast-cancer"),
            "Handwritten digits (1,797 images)": partial(self.open, "sample:digits"),
            "Waveform, at any size…": self._open_waveform,
            "Li and Yang's eight rows": partial(self.open, "sample:network-traffic"),
        }
        self.welcome = Welcome(self.choose_file, self.open, self._samples)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.notice = Notice()
        self.status = JobStatus(self.services)
        self._banner = panel(row((self.notice, 1), button("Dismiss", lambda: self.say(""), "quiet"), margin=4))
        self._layout = column((self.pages, 1), self._banner)
        self.setCentralWidget(panel(self._layout))
        self.setStatusBar(self.status)
        self._banner.hide()
        self._build_menus()
        self.services.said.connect(self.say)
        self.services.jobs.busy_changed.connect(self._clear_old_error)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 760)))

    def load_the_rest(self, then: Callable[[], None] = lambda: None) -> None:
        """Start the worker and import the heavy modules in the background. Call once the window is visible."""
        self.services.jobs.start()
        import_documents = partial(import_module, ".documents", __package__)
        self.services.writer.submit(Job("Starting", import_documents, done=lambda _: self._loaded(then)))

    def _loaded(self, then: Callable[[], None]) -> None:
        from .documents import Documents

        gc.freeze()  # Searching the libraries' objects for cycles would stall the window now and then.
        self.documents = Documents(self, self.services, self._show_workspace)
        then()
        if self._pending_path:
            self.open(self._pending_path)

    def say(self, message: str, tone: str = "info") -> None:
        """Show a message in one of `Notice`'s tones. An empty one clears the last."""
        self.notice.say(message, tone)
        # Good news goes in the status bar, because the banner moves the buttons above it.
        self._banner.setVisible(bool(message) and tone != "good")
        self.status.show_news(message if tone == "good" else "")

    def _clear_old_error(self) -> None:
        if self.services.jobs.current:
            self.say("")

    def open(self, path: str) -> None:
        """Open a file or sample, now or as soon as the libraries have loaded."""
        if self.documents:
            self.documents.open(path)
        else:
            self._pending_path = path

    def choose_file(self) -> None:
        kinds = choose.DATA_FILES.replace("Data (", f"Data and projects (*.{choose.PROJECT_SUFFIX} ")
        if path := choose.file_to_open(self, "Open", kinds):
            self.open(str(path))

    def _open_waveform(self) -> None:
        if rows := choose.count(self, "Waveform", "Rows to generate:", 20_000, 10_000_000):
            self.open(f"sample:waveform:{rows}")

    def _show_workspace(self, workspace: Workspace) -> None:
        if self.workspace:
            self.workspace.deleteLater()
        self.workspace = workspace
        self.pages.setCurrentIndex(self.pages.addWidget(workspace))
        workspace.session.changed.connect(self._show_state)
        assert self.documents is not None
        workspace.classify.report_wanted.connect(self.documents.write_report)
        if workspace.session.is_new_import and workspace.session.project.setup.source.path == _TOUR_SAMPLE:
            from .tour import Tour

            self._layout.insertWidget(0, Tour(workspace))
        self._show_state()

    def _show_state(self) -> None:
        session = self.workspace.session if self.workspace else None
        for action in self._need_data:
            action.setEnabled(session is not None)
        self.undo.setEnabled(bool(session and session.can_undo))
        self.redo.setEnabled(bool(session and session.can_redo))
        if session:
            name = session.path.name if session.path else session.project.setup.source.name
            mark = " (a sample)" if session.project.setup.source.is_sampled else ""
            self.setWindowTitle(f"{name}{mark}[*] – PareLab")
            self.setWindowModified(session.unsaved)

    def _build_menus(self) -> None:
        self._need_data: list[QAction] = []
        """The actions that are disabled while no file is open."""
        self._build_file_menu(self.menuBar().addMenu("&File"))
        self._build_edit_menu(self.menuBar().addMenu("&Edit"))
        self._build_view_menu(self.menuBar().addMenu("Vie&w"))
        self._build_help_menu(self.menuBar().addMenu("&Help"))
        self._show_state()

    def _build_file_menu(self, menu: QMenu) -> None:
        def add_for_open_file(title: str, action: Callable[[Documents], object], *shortcuts: str) -> None:
            def run() -> None:
                if self.documents:
                    action(self.documents)

            self._need_data.append(_add_action(menu, title, run, *shortcuts))

        _add_action(menu, "&Open…", self.choose_file, "Ctrl+O")
        self._recent = menu.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        samples = menu.addMenu("Open sa&mple")
        for title, open_sample in self._samples.items():
            _add_action(samples, title, open_sample)
        menu.addSeparator()
        add_for_open_file("&Save project", lambda documents: documents.save(), "Ctrl+S")
        add_for_open_file("Save project &as…", lambda documents: documents.save_as(), "Ctrl+Shift+S")
        add_for_open_file("Save a &copy without removed columns…", lambda documents: documents.save_without_removed())
        add_for_open_file("Export edited &data…", lambda documents: documents.export_data())
        add_for_open_file("Write re&port…", lambda documents: documents.write_report(), "Ctrl+P")
        _add_action(menu, "Appl&y a saved model…", self._apply_model)
        _add_action(menu, "Add &new rows to a reduced file or model…", self._add_rows)
        _add_action(menu, "Ris&k for one patient…", self._assess_patient)
        _add_action(menu, "S&how a saved model…", self._show_model)
        menu.addSeparator()
        _add_action(menu, "&Quit", self.close, "Ctrl+Q")

    def _build_edit_menu(self, menu: QMenu) -> None:
        def undo() -> None:
            if self.workspace:
                self.workspace.session.undo()

        def redo() -> None:
            if self.workspace:
                self.workspace.session.redo()

        self.undo = _add_action(menu, "&Undo", undo, "Ctrl+Z")
        self.redo = _add_action(menu, "&Redo", redo, "Ctrl+Shift+Z", "Ctrl+Y")

    def _build_view_menu(self, menu: QMenu) -> None:
        for index, title in enumerate(("Preprocess", "Reduce", "Classify", "Experiment", "Visualize")):
            self._need_data.append(_add_action(menu, title, partial(self._show_tab, index), f"Ctrl+{index + 1}"))
        menu.addSeparator()
        themes = QActionGroup(self)
        for choice in theme.CHOICES:
            entry = _add_action(menu, f"&{choice.title()} theme", partial(theme.apply_theme, choice))
            themes.addAction(entry)
            entry.setCheckable(True)
            entry.setChecked(choice == theme.chosen_theme())

    def _build_help_menu(self, menu: QMenu) -> None:
        about = f"PareLab {__version__}. Nothing that you open leaves this computer."
        _add_action(menu, "&Manual", lambda: Manual(self).show(), "F1")
        _add_action(menu, "&Tour of tolerances", partial(self.open, _TOUR_SAMPLE))
        _add_action(menu, "&Log of faults…", lambda: LogDialog(self).open())
        _add_action(menu, "&About", partial(self.say, about))

    def _apply_model(self) -> None:
        if not self.documents:  # The libraries are still loading.
            return

        from .predicting import apply_model

        apply_model(self, self.services)

    def _add_rows(self) -> None:
        if self.documents:
            from .adding import add_rows

            add_rows(self, self.services)

    def _assess_patient(self) -> None:
        if self.documents:
            from .predicting import assess_by_saved_model

            assess_by_saved_model(self, self.services)

    def _show_model(self) -> None:
        if self.documents:
            from .predicting import print_saved_model

            print_saved_model(self, self.services)

    def _show_tab(self, index: int) -> None:
        if self.workspace:
            self.workspace.setCurrentIndex(index)
            self.workspace.tabBar().setFocus()

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent_files():
            _add_action(self._recent, without_mnemonic(str(path)), partial(self.open, str(path)))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        QTimer.singleShot(0, self, partial(self.open, path))  # Let the drag finish before any dialog opens.

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.documents and not self.documents.may_discard(self.close):
            event.ignore()
            return
        self.services.stop()
        if self.documents:
            self.documents.close()
