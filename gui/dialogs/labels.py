"""Saying which labels count as the same."""

from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from ..widgets.basic import button, column, configured, label, row


class SameLabelsDialog(QDialog):
    """Lists sets of labels, to join or separate. Every label is in one set, perhaps on its own."""

    def __init__(self, parent: QWidget, labels: tuple[str, ...], same: tuple[tuple[str, ...], ...]) -> None:
        super().__init__(parent)
        configured(self, windowTitle="Labels that count as the same")
        grouped = {name for names in same for name in names}
        self._sets = [*same, *((name,) for name in labels if name not in grouped)]
        self.list = configured(
            QListWidget(), selectionMode=QListWidget.SelectionMode.MultiSelection, accessibleName="Labels"
        )
        self.join_button = button("Count as the same", self._join)
        tools = row(self.join_button, button("Separate", self._separate), None)
        closing_buttons = row(None, button("Cancel", self.reject), button("OK", self.accept, "primary"))
        self.setLayout(
            column(
                label("Select the labels that you would treat alike."),
                (self.list, 1),
                tools,
                closing_buttons,
                margin=12,
            )
        )
        self._show()

    @property
    def same(self) -> tuple[tuple[str, ...], ...]:
        """The sets of more than one label, as `Tolerance.same` takes them."""
        return tuple(names for names in self._sets if len(names) > 1)

    def _take_selected(self) -> tuple[str, ...]:
        """Remove the selected sets, and return their labels."""
        rows = {index.row() for index in self.list.selectedIndexes()}
        taken = tuple(name for position in sorted(rows) for name in self._sets[position])
        self._sets = [names for position, names in enumerate(self._sets) if position not in rows]
        return taken

    def _join(self) -> None:
        if names := self._take_selected():
            self._sets.insert(0, names)
        self._show()

    def _separate(self) -> None:
        names = self._take_selected()
        self._sets += [(name,) for name in names]
        self._show()

    def _show(self) -> None:
        self.list.clear()
        self.list.addItems([" = ".join(names) for names in self._sets])
