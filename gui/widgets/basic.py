"""Small builders. Every label shows plain text, so nothing in a user's file is ever taken for markup.

Layouts are written as nested calls. In `row(title, (table, 1), None, close)`, the table has a stretch factor of 1,
and None is a gap that stretches.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)  # fmt: skip

Part = QWidget | QLayout
Item = Part | tuple[Part, int] | None
"""A part, a part with its stretch, or None for a stretchy gap."""


_LONGEST_NOTICE = 900


def configured[Configured: QObject](target: Configured, **properties: object) -> Configured:
    """Set Qt properties. Constructors take inherited ones too, but their type stubs do not."""
    for name, value in properties.items():
        if not target.setProperty(name, value):
            raise AttributeError(f"{type(target).__name__} has no property {name}")
    return target


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """`look` names a rule of the style sheet, such as "heading" or "muted"."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("look", look)
    if wrap:  # A long unbroken name must not widen the window.
        widget.setMinimumWidth(40)
    return widget


def without_mnemonic(text: str) -> str:
    """For a button or menu, where Qt would take "&" as marking a shortcut key."""
    return text.replace("&", "&&")


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


class Notice(QLabel):
    """A message in the tone "info", "good", "caution" or "bad"; hidden while it has none."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setMinimumWidth(40)
        self.setProperty("tone", "info")
        self.hide()

    def say(self, text: str, tone: str = "info") -> None:
        if len(text) >= _LONGEST_NOTICE:
            text = text[:_LONGEST_NOTICE] + "…"
        self.setText(text)
        restyle(self, "tone", tone)
        self.setVisible(bool(text))


class _Button(QPushButton):
    """Enter presses it, as Space does. Qt's own takes Enter only as a dialog's default."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class _WheelGuard(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel:
            return False
        event.ignore()  # So that it goes on to the page.
        return True


def deaf_to_wheel[Field: QWidget](field: Field) -> Field:
    """Scrolling a page must not change a setting that passes under the pointer."""
    field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    field.installEventFilter(_WheelGuard(field))
    return field


def set_tab_order(*widgets: QWidget) -> None:
    for first, second in pairwise(widgets):
        QWidget.setTabOrder(first, second)


def button(text: str, action: Callable[[], object], look: str = "") -> QPushButton:
    """`look` names a rule of the style sheet: "primary" or "quiet"."""
    widget = _Button(text, autoDefault=False)
    if look:
        widget.setProperty(look, True)
    widget.clicked.connect(lambda: action())  # Without Qt's `checked` argument.
    return widget


def menu_button(text: str, actions: Mapping[str, Callable[[], object]]) -> QPushButton:
    widget = _Button(text, autoDefault=False)
    widget.setProperty("menu", True)
    menu = QMenu(widget)
    for title, action in actions.items():
        menu.addAction(title).triggered.connect(lambda _=False, action=action: action())
    widget.setMenu(menu)
    return widget


def combo(name: str, choices: Mapping[Any, str] | Iterable[str] = ()) -> QComboBox:
    """`choices` maps each item's data to its text, or is texts that are their own data."""
    widget = deaf_to_wheel(configured(QComboBox(minimumContentsLength=8), accessibleName=name))
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    fill(widget, choices)
    return widget


def fill(widget: QComboBox, choices: Mapping[Any, str] | Iterable[str]) -> None:
    """Replace the items, without a signal. `choices` is as for `combo`."""
    items = choices.items() if isinstance(choices, Mapping) else [(text, text) for text in choices]
    with QSignalBlocker(widget):
        widget.clear()
        for data, text in items:
            widget.addItem(text, data)


def select(widget: QComboBox, data: object) -> None:
    """Show the item that has this data, without a signal."""
    with QSignalBlocker(widget):
        widget.setCurrentIndex(widget.findData(data))


def _box(layout: QBoxLayout, items: Iterable[Item], margin: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(7)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout


def row(*items: Item, margin: int = 0) -> QBoxLayout:
    return _box(QHBoxLayout(), items, margin)


def column(*items: Item, margin: int = 0) -> QBoxLayout:
    return _box(QVBoxLayout(), items, margin)


def form(*rows: tuple[str, Part]) -> QFormLayout:
    """Fields, each with its caption beside it."""
    layout = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setContentsMargins(0, 0, 0, 0)
    for name, part in rows:
        layout.addRow(name, part)
    return layout


def panel(layout: QLayout, width: int | None = None) -> QWidget:
    """A layout as a widget. A fixed width is given in characters, so that it follows the font."""
    widget = QWidget()
    widget.setLayout(layout)
    if width:
        widget.setFixedWidth(width * widget.fontMetrics().averageCharWidth())
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    """A layout that scrolls up and down, but takes whatever width there is."""
    area = configured(QScrollArea(widgetResizable=True), focusPolicy=Qt.FocusPolicy.NoFocus)
    inside = panel(layout)
    inside.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(inside)
    return area


def tabs(pages: Mapping[str, Part]) -> QTabWidget:
    widget = QTabWidget()
    for title, page in pages.items():
        if isinstance(page, QLayout):
            page = panel(column(page, margin=4))
        widget.addTab(page, title)
    return widget
