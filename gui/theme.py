"""Light and dark."""

from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

CHOICES = ("system", "light", "dark")

# Each colour in light, then in dark.
_COLOURS = {
    "window": ("#f3f5f8", "#1b1e24"),
    "surface": ("#ffffff", "#252932"),
    "stripe": ("#f7f9fb", "#2a2f39"),
    "button": ("#fbfcfd", "#343a46"),
    "border": ("#ccd2db", "#454c5a"),
    "text": ("#1f2430", "#e7eaf0"),
    "muted": ("#586170", "#a4adbb"),
    "faint": ("#8d95a2", "#747d8c"),
    "accent": ("#0b6bb3", "#5db2f2"),
    "on_accent": ("#ffffff", "#0d1721"),
    "info": ("#e6f0f9", "#22374a"),
    "good": ("#e2f3ea", "#1e3b30"),
    "caution": ("#fdf0d2", "#4a3b17"),
    "bad": ("#b3261e", "#a8281f"),
}
# The colour that each of Qt's palette roles takes.
_ROLES = {
    "Window": "window", "Base": "surface", "AlternateBase": "stripe", "Button": "button", "ToolTipBase": "surface",
    "WindowText": "text", "Text": "text", "ButtonText": "text", "ToolTipText": "text", "PlaceholderText": "faint",
    "Highlight": "accent", "Accent": "accent", "Link": "accent", "HighlightedText": "on_accent", "Mid": "border",
}  # fmt: skip


def resource(name: str) -> str:
    """The path of a file that is installed with the package."""
    root_package = __package__.partition(".")[0]
    return str(files(f"{root_package}.resources") / name)


def chosen_theme() -> str:
    return str(QSettings().value("theme", "system"))


def apply_theme(choice: str | None = None) -> None:
    """Colour the whole application. A choice is remembered; without one, the last is applied again."""
    if choice:
        QSettings().setValue("theme", choice)
    colours = _current_colours()
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setPalette(_palette(colours))
    sheet = Template(Path(resource("style.qss")).read_text("utf-8"))
    application.setStyleSheet(sheet.substitute(colours, tick=Path(resource("tick.svg")).as_posix()))


def _current_colours() -> dict[str, str]:
    theme = chosen_theme()
    if theme in ("light", "dark"):
        is_dark = theme == "dark"
    else:
        is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return {name: dark if is_dark else light for name, (light, dark) in _COLOURS.items()}


def _palette(colours: dict[str, str]) -> QPalette:
    palette = QPalette(QColor(colours["button"]), QColor(colours["window"]))
    for role, name in _ROLES.items():
        palette.setColor(QPalette.ColorRole[role], QColor(colours[name]))
        if name == "text":
            palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(colours["faint"]))
    return palette
