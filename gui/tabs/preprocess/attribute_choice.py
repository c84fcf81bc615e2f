"""The attributes to compare rows on, as a list with a search box."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from ...widgets.basic import column, configured
from ...widgets.checklist import Checklist


def _breakable(name: str) -> str:
    """With a zero-width space after each underscore, where a line may then end."""
    return name.replace("_", "_\u200b")


class AttributeChoice(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.search = configured(
            QLineEdit(placeholderText="Search", clearButtonEnabled=True), accessibleName="Search the attributes"
        )
        self.list = Checklist[str]("Attributes to compare")
        # Long names often differ only at their ends, so they are wrapped, and cut in the middle if that fails.
        configured(self.list, wordWrap=True, uniformItemSizes=False, textElideMode=Qt.TextElideMode.ElideMiddle)
        self.setLayout(column(self.search, (self.list, 1)))
        self.search.textChanged.connect(self._filter)

    def offer(self, names: Iterable[str]) -> None:
        self.list.set_entries((_breakable(name), name, False) for name in names)
        self._filter()

    def tick_only(self, names: list[str]) -> None:
        for name in names:  # One that is no predictor can still be compared, and must be there to untick.
            if name not in self.list.values:
                self.list.add(_breakable(name), name)
        self.list.tick_only(names)

    def _filter(self) -> None:
        words = self.search.text().casefold().split()
        for index, name in enumerate(self.list.values):
            self.list.setRowHidden(index, not all(word in name.casefold() for word in words))
