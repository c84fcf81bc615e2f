"""One condition of a filter: an attribute, a comparison, and values to type or tick."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QListView, QWidget

from .....core.data import Attribute, Dataset, Kind
from .....core.data.dataset import number_text
from .....core.preprocess.formula.conditions import COMPARISONS, Comparison
from .....core.report.edit_previews import value_rows
from ....widgets.basic import button, column, combo, configured, fill, row, select
from ....widgets.checklist import Checklist
from ....widgets.numbers import read_numbers

_MOST_TICKED = 80
"""Of more values, the wanted ones are quicker typed than found."""


class ConditionRow(QWidget):
    changed = Signal()
    removed = Signal()

    def __init__(self, data: Dataset) -> None:
        super().__init__()
        self._data = data
        self.name = combo("Attribute", list(data.positions))
        self.comparison = combo("Comparison")
        self.comparison.setMinimumContentsLength(11)
        self.typed = configured(QLineEdit(), accessibleName="Value")
        self.ticks = configured(Checklist[str]("Values"), flow=QListView.Flow.LeftToRight, isWrapping=True)
        configured(self.ticks, resizeMode=QListView.ResizeMode.Adjust, uniformItemSizes=False, spacing=2)
        self.ticks.setFixedHeight(7 * self.fontMetrics().height())
        self.remove_button = button("Remove", self.removed.emit, "quiet")
        self.setLayout(column(row((self.name, 1), self.comparison, (self.typed, 1), self.remove_button), self.ticks))
        select(self.name, next((each.name for each in data.predictors), data.attributes[0].name))
        self._offer_comparisons()
        self.name.currentIndexChanged.connect(self._offer_comparisons)
        self.comparison.currentIndexChanged.connect(self._offer_values)
        self.typed.textChanged.connect(self.changed)
        self.ticks.itemChanged.connect(self.changed)

    @property
    def _attribute(self) -> Attribute:
        return self._data.attribute(self.name.currentData())

    @property
    def _comparison(self) -> Comparison:
        return next(each for each in COMPARISONS if each.words == self.comparison.currentData())

    def _offer_comparisons(self) -> None:
        fill(self.comparison, [each.words for each in COMPARISONS if self._attribute.kind in each.kinds])
        self.typed.clear()
        self.ticks.set_entries(())
        self._offer_values()

    def _offer_values(self) -> None:
        comparison = self._comparison
        is_choice = comparison.takes_list and Kind.NUMERIC in comparison.kinds
        rows = value_rows(self._data, [self._attribute.name], _MOST_TICKED) if is_choice else None
        ticked = self.ticks.ticked()
        self.ticks.set_entries((f"{text} ({count:,})  ", text, text in ticked) for text, count in (rows or {}).items())
        self.ticks.setVisible(bool(rows))
        self.typed.setEnabled(not rows and comparison.values_needed > 0)
        example = "2024-12-31" if self._attribute.kind is Kind.DATE else "value"
        several = comparison.takes_list or comparison.values_needed == 2
        hint = f"{example}; {example}" if several else example
        self.typed.setPlaceholderText("Tick them below" if rows else hint if self.typed.isEnabled() else "")
        self.changed.emit()

    def formula(self) -> str:
        """Raises InputError while it lacks a value."""
        if not self.typed.isEnabled():
            values = self.ticks.ticked()
        elif self._attribute.kind is Kind.NUMERIC:
            values = list(map(number_text, read_numbers(self.typed.text())))
        else:
            values = [text.strip() for text in self.typed.text().split(";") if text.strip()]
        return self._comparison.formula(self._attribute, values)
