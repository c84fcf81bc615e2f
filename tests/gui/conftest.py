import pytest
from PySide6.QtCore import QPoint, QSettings, QStandardPaths, Qt
from PySide6.QtWidgets import QAbstractButton

from parelab.core.data.saving import export
from parelab.gui import documents, recovery
from parelab.gui.dialogs import choose
from parelab.gui.jobs import ProcessRunner
from parelab.gui.window import MainWindow

PATIENCE = 120_000
"""Milliseconds. The first job on a fresh install compiles."""


class User:
    """Drives a window by mouse and keyboard. `replies` answers its modal dialogs in turn."""

    def __init__(self, qtbot, replies):
        self.qtbot, self.replies, self.window = qtbot, replies, MainWindow()
        self.window.resize(1280, 720)
        self.window.show()
        self.window.load_the_rest()
        self.wait(lambda: self.window.documents is not None)

    @property
    def session(self):
        return self.window.workspace.session

    @property
    def message(self):
        return self.window.notice.text()

    def is_idle(self):
        services = self.window.services
        threads = (services.writer, services.quick, services.scoring, services.lookups)
        return not (services.jobs.current or any(runner.jobs for runner in threads))

    def wait(self, condition=None):
        self.qtbot.waitUntil(condition or self.is_idle, timeout=PATIENCE)
        self.qtbot.wait(15)

    def figure(self, plot):
        """A plot's figure, once it has been painted."""
        self.wait(lambda: plot.is_current)
        return plot.figure

    def click_plot(self, plot, axes, point):
        """At a point in the data's coordinates."""
        x, y = axes.transData.transform(point) / plot.devicePixelRatioF()
        place = QPoint(round(x), round(plot.canvas.height() - y))
        self.qtbot.mouseClick(plot.canvas, Qt.MouseButton.LeftButton, pos=place)
        self.wait()

    def open(self, path, *replies):
        self.replies += replies
        self.window.open(str(path))
        self.wait()

    def click(self, widget, *replies, wait=True):
        assert widget.isVisible() and widget.isEnabled()
        self.replies += replies
        corner = widget.rect().center()
        corner.setX(8 if isinstance(widget, QAbstractButton) else corner.x())
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=corner)
        if wait:
            self.wait()

    def pick(self, owner, title, *replies):
        """An entry of a button's menu, or of the menu bar."""
        self.replies += replies
        menus = [action.menu() for action in owner.actions()] if owner is self.window.menuBar() else [owner.menu()]
        next(
            action for menu in menus for action in menu.actions() if action.text().replace("&", "").startswith(title)
        ).trigger()
        self.wait()

    def choose(self, combo, text):
        at = combo.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert at >= 0
        combo.setCurrentIndex(at)
        combo.activated.emit(at)

    def type(self, field, text):
        assert field.isVisible()
        field.selectAll()
        self.qtbot.keyClicks(field, text)

    def tick(self, checklist, text):
        checklist.setCurrentItem(checklist.findItems(text, Qt.MatchFlag.MatchStartsWith)[0])
        self.qtbot.keyClick(checklist, Qt.Key.Key_Space)
        self.wait()

    def click_row(self, grid, text, modifier=Qt.KeyboardModifier.NoModifier):
        line = next(line for line in range(grid.cells.rows) if grid.cells.cell(line, 0) == text)
        self.qtbot.mouseClick(
            grid.viewport(), Qt.MouseButton.LeftButton, modifier, grid.visualRect(grid.cells.index(line, 0)).center()
        )

    def attributes(self):
        """The Attributes page, which the Check page may have covered."""
        return self.tab("Attributes", self.tab("Preprocess").pages)

    def tab(self, title, tabs=None):
        tabs = tabs or self.window.workspace
        at = next(at for at in range(tabs.count()) if tabs.tabText(at) == title)
        self.qtbot.mouseClick(tabs.tabBar(), Qt.MouseButton.LeftButton, pos=tabs.tabBar().tabRect(at).center())
        self.wait()
        return tabs.currentWidget()


@pytest.fixture(scope="session")
def idle_workers():
    workers = []
    yield workers
    for process, _ in workers:
        process.kill()


@pytest.fixture
def reused_workers(request, idle_workers, monkeypatch):
    """A worker takes seconds to start, so an idle one goes on to the next test, unless that is marked `own_workers`."""
    if request.node.get_closest_marker("own_workers"):
        return
    start, stop = ProcessRunner.start, ProcessRunner.stop

    def start_or_reuse(runner):
        if runner.process is None and idle_workers:
            runner.process, runner._connection = idle_workers.pop()
        start(runner)

    def stop_or_keep(runner):
        if runner.process and not runner.current:
            idle_workers.append((runner.process, runner._connection))
            runner.process = None
        stop(runner)

    monkeypatch.setattr(ProcessRunner, "start", start_or_reuse)
    monkeypatch.setattr(ProcessRunner, "stop", stop_or_keep)


@pytest.fixture
def new_user(qtbot, tmp_path, monkeypatch, reused_workers):
    replies, users = [], []
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(
        recovery,
        "QStandardPaths",
        type(
            "Paths",
            (),
            {"StandardLocation": QStandardPaths.StandardLocation, "writableLocation": lambda kind: tmp_path},
        ),
    )
    monkeypatch.setattr(documents, "_LONG_JOB", float("inf"))  # Or a slow machine would ask more questions.
    for name in ("file_to_open", "files_to_open", "folder", "file_to_save", "answer", "text", "count"):
        monkeypatch.setattr(choose, name, lambda *arguments: replies.pop(0))
    yield lambda: users.append(User(qtbot, replies)) or users[-1]
    assert not replies, "a dialog that the test expected never opened"
    for user in users:
        replies.append("Discard")
        user.window.close()
        user.window.deleteLater()


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def ward(tmp_path, mixed):
    export(mixed(classes=2), tmp_path / "ward.arff", weights=False)
    return tmp_path / "ward.arff"
