"""What the window shows while no file is open."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QWidget

from .theme import resource
from .widgets.basic import button, column, label, panel, row, without_mnemonic

_MOST_RECENT = 8
_MOST_RECENT_BUTTONS = 4


def recent_files() -> list[Path]:
    names = QSettings().value("recent", [], list)
    return [Path(name) for name in names if name] if isinstance(names, list) else []


def remember_file(path: Path) -> None:
    """Put it first among the recent files."""
    paths = dict.fromkeys([path.resolve(), *recent_files()])
    QSettings().setValue("recent", list(map(str, paths))[:_MOST_RECENT])


class Welcome(QWidget):
    def __init__(
        self,
        choose_file: Callable[[], None],
        open_path: Callable[[str], None],
        samples: Mapping[str, Callable[[], None]],
    ) -> None:
        super().__init__()
        icon = QLabel()
        icon.setPixmap(QIcon(resource("icon.svg")).pixmap(56))
        self.open_button = button("Open a file…", choose_file, "primary")
        self.samples = {title: button(title, action) for title, action in samples.items()}
        recent = [
            button(without_mnemonic(path.name), partial(open_path, str(path)))
            for path in recent_files()[:_MOST_RECENT_BUTTONS]
        ]
        lists = [column(label("Or try a sample", "heading"), *self.samples.values(), None)]
        if recent:
            lists.append(column(label("Recent", "heading"), *recent, None))
        content = column(
            row(icon, label("PareLab", "title"), None),
            label(
                "Shrink a training set, so that an SVM trains in a fraction of the time at almost the same accuracy.",
                wrap=True,
            ),
            label(),
            row(self.open_button, label("ARFF, CSV, Excel or a project. Or drop one here.", "muted"), None),
            label(),
            row(*((each, 1) for each in lists)),
        )
        self.setLayout(column(None, row(None, panel(content, width=85), None), None))
