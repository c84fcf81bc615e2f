"""A list of things to tick."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from .basic import configured


class Checklist[Value](QListWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        configured(self, accessibleName=name, uniformItemSizes=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.values: list[Value] = []

    def set_entries(self, entries: Iterable[tuple[str, Value, bool]]) -> None:
        """Each entry is a text, the value that it stands for, and whether it is ticked."""
        self.clear()
        self.values = []
        for entry in entries:
            self.add(*entry)

    def add(self, text: str, value: Value, ticked: bool = True) -> None:
        item = QListWidgetItem(text)
        item.setCheckState(_state(ticked))
        self.values.append(value)
        self.addItem(item)

    def ticked(self) -> list[Value]:
        return [
            value for index, value in enumerate(self.values) if self.item(index).checkState() == Qt.CheckState.Checked
        ]

    def tick_only(self, chosen: list[Value]) -> None:
        """Tick these and no others, without a signal."""
        with QSignalBlocker(self):
            for index, value in enumerate(self.values):
                self.item(index).setCheckState(_state(value in chosen))


def _state(ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
