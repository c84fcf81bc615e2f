"""The main window's frame. It imports little, so that it shows at once; the rest loads behind it."""

from __future__ import annotations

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
from .jobs import Job
from .services import Services
from .status import JobStatus
from .welcome import Welcome, recent_files
from .widgets.basic import Notice, button, column, configured, panel, row

if TYPE_CHECKING:
    from .documents import Documents
    from .workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        configured(self, windowTitle="PareLab", acceptDrops=True)
        self.setWindowIcon(QIcon(theme.resource("icon.svg")))
        self.services = Services(self)
        self.documents: Documents | None = None
        self.workspace: Workspace | None = None
        self._pending_path: str | None = None
        self._samples: dict[str, Callable[[], None]] = {
            "Breast cancer (569 patients)": partial(self.open, "sample:breast-cancer"),
            "Handwritten digits (1,797 images)": partial(self.open, "sample:digits"),
            "Waveform, at any size…": self._open_waveform,
            "Li and Yang's eight rows": partial(self.open, "sample:network-traffic"),
        }
        self.welcome, self.pages = Welcome(self.choose_file, self.open, self._samples), QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.notice, self.status = Notice(), JobStatus(self.services)
        self._banner = panel(row((self.notice, 1), button("Dismiss", lambda: self.say(""), "quiet"), margin=4))
        self.setCentralWidget(panel(column((self.pages, 1), self._banner)))
        self.setStatusBar(self.status)
        self._banner.hide()
        self._build_menus()
        self.services.said.connect(self.say)
        self.services.jobs.busy_changed.connect(self._clear_old_error)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 760)))

    def load_the_rest(self, then: Callable[[], None] = lambda: None) -> None:
        """Call once the window is visible."""
        self.services.jobs.start()
        self.services.writer.submit(
            Job("Starting", partial(import_module, ".documents", __package__), lambda _: self._loaded(then))
        )

    def _loaded(self, then: Callable[[], None]) -> None:
        from .documents import Documents

        gc.freeze()  # Searching the libraries' objects for cycles would stall the window now and then.
        self.documents = Documents(self, self.services, self._show_workspace)
        then()
        if self._pending_path:
            self.open(self._pending_path)

    def say(self, message: str, tone: str = "info") -> None:
        self.notice.say(message, tone)
        # Good news goes in the status bar, because the banner moves the buttons above it.
        self._banner.setVisible(bool(message) and tone != "good")
        self.status.show_news(message if tone == "good" else "")

    def _clear_old_error(self) -> None:
        if self.services.jobs.current:
            self.say("")

    def open(self, path: str) -> None:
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
        self._show_state()

    def _show_state(self) -> None:
        session = self.workspace.session if self.workspace else None
        for action in self._need_data:
            action.setEnabled(session is not None)
        self.undo.setEnabled(bool(session and session.can_undo))
        self.redo.setEnabled(bool(session and session.can_redo))
        if session:
            name = session.path.name if session.path else session.project.setup.source.name
            self.setWindowTitle(f"{name}[*] – PareLab")
            self.setWindowModified(session.unsaved)

    def _build_menus(self) -> None:
        def add(menu: QMenu, title: str, action: Callable[[], object], shortcut: str = "") -> QAction:
            entry = menu.addAction(title)
            entry.setShortcuts([QKeySequence(keys) for keys in shortcut.split()])
            entry.triggered.connect(lambda: action())
            return entry

        def once_loaded(action: Callable[[Documents], object]) -> Callable[[], object]:
            return lambda: self.documents and action(self.documents)

        file, edit, view = (self.menuBar().addMenu(title) for title in ("&File", "&Edit", "Vie&w"))
        add(file, "&Open…", self.choose_file, "Ctrl+O")
        self._recent = file.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        samples = file.addMenu("Open sa&mple")
        for title, action in self._samples.items():
            add(samples, title, action)
        file.addSeparator()
        self._need_data = [
            add(file, "&Save project", once_loaded(lambda documents: documents.save()), "Ctrl+S"),
            add(file, "Save project &as…", once_loaded(lambda documents: documents.save_as()), "Ctrl+Shift+S"),
            add(
                file,
                "Save a &copy without removed columns…",
                once_loaded(lambda documents: documents.save_without_removed()),
            ),
            add(file, "Export edited &data…", once_loaded(lambda documents: documents.export_data())),
            add(file, "Write re&port…", once_loaded(lambda documents: documents.write_report()), "Ctrl+P"),
        ]
        add(file, "Appl&y a saved model…", once_loaded(lambda _: self._apply_model()))
        file.addSeparator()
        add(file, "&Quit", self.close, "Ctrl+Q")
        self.undo = add(edit, "&Undo", lambda: self.workspace.session.undo() if self.workspace else None, "Ctrl+Z")
        self.redo = add(
            edit, "&Redo", lambda: self.workspace.session.redo() if self.workspace else None, "Ctrl+Shift+Z Ctrl+Y"
        )
        for at, title in enumerate(("Preprocess", "Reduce", "Classify", "Experiment")):
            self._need_data.append(add(view, title, partial(self._show_tab, at), f"Ctrl+{at + 1}"))
        view.addSeparator()
        themes = QActionGroup(self)
        for choice in theme.CHOICES:
            entry = themes.addAction(add(view, f"&{choice.title()} theme", partial(theme.apply_theme, choice)))
            entry.setCheckable(True)
            entry.setChecked(choice == theme.chosen_theme())
        help_menu = self.menuBar().addMenu("&Help")
        add(help_menu, "&Log of faults…", lambda: LogDialog(self).open())
        add(
            help_menu, "&About", lambda: self.say(f"PareLab {__version__}. Nothing that you open leaves this computer.")
        )
        self._show_state()

    def _apply_model(self) -> None:
        from .predicting import apply_model

        apply_model(self, self.services)

    def _show_tab(self, at: int) -> None:
        if self.workspace:
            self.workspace.setCurrentIndex(at)
            self.workspace.tabBar().setFocus()

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent_files():
            self._recent.addAction(str(path).replace("&", "&&")).triggered.connect(
                lambda _=False, path=path: self.open(str(path))
            )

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
