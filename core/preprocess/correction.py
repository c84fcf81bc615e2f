"""Correcting one cell, as a step that stays on record. The file itself is never altered."""

from dataclasses import dataclass, replace

import numpy as np

from ..algorithm import option
from ..arrays import Floats
from ..data import Attribute, Dataset, Kind
from ..data.conversion import read_value
from ..data.dataset import Column
from ..data.matching import positions_in
from ..errors import InputError, quoted
from .edits import Edit, Scope

MISSING = "?"


@dataclass(kw_only=True)
class Correct(Edit):
    """Gives one cell another value."""

    name = "correct"
    title = "Correct a cell"
    quotes_values = True

    row: int = option(1, "Row", "The row's number among the file's data rows, from 1.", least=1)
    to: str = option("", "New value", "The right value, or ? for missing.")
    was: str = option("", "Old value", "If given, the step is refused unless the cell holds this.")
    reason: str = option("", "Reason", "Why, for the record.")

    @property
    def scope(self) -> Scope:
        return Scope.THIS_FILE

    def _apply(self, data: Dataset) -> Dataset:
        if len(self.attributes) > 1 or not self.to:
            raise InputError("correct takes one attribute, and the new value: ? if it is missing.")
        rows = np.flatnonzero(data.row_ids == self.row)
        if not len(rows):
            raise InputError(f"There is no row {self.row}, or an earlier step has removed it.")
        return data.changed(self.attributes, lambda attribute, values: self._corrected(attribute, values, rows[0]))

    def _corrected(self, attribute: Attribute, values: Floats, at: int) -> Column:
        now = attribute.text(values[at], MISSING)
        if self.was and positions_in([now], [self.was]) == [None]:
            place = f"Row {self.row} of {quoted(attribute.name)}"
            raise InputError(f"{place} holds {quoted(now)}, not {quoted(self.was)}. Has the file changed?")
        corrected = values.copy()
        attribute, corrected[at] = self._new_value(attribute)
        if attribute.is_coded and not np.isnan(old := values[at]) and not (corrected == old).any():
            # The mistyped label is gone, and must not linger as an empty class.
            attribute = replace(attribute, labels=attribute.labels[: int(old)] + attribute.labels[int(old) + 1 :])
            corrected[corrected > old] -= 1
        return attribute, corrected

    def _new_value(self, attribute: Attribute) -> tuple[Attribute, float]:
        """With the attribute, which may have gained a label."""
        if self.to == MISSING:
            return attribute, np.nan
        if attribute.is_coded:
            code = positions_in(attribute.labels, [self.to])[0]
            if code is None:
                return replace(attribute, labels=(*attribute.labels, self.to)), len(attribute.labels)
            return attribute, code
        value = read_value(self.to, attribute.kind)
        if value is None:
            wanted = "a date such as 2024-12-31" if attribute.kind is Kind.DATE else "a number"
            raise InputError(f"{quoted(attribute.name)} needs {wanted}, not {quoted(self.to)}.")
        return attribute, value

    def in_words(self) -> str:
        old, new = ("missing" if text == MISSING else text for text in (self.was, self.to))
        change = f"from {old} to {new}" if old else f"to {new}"
        reason = f" ({self.reason})" if self.reason else ""
        return f"Correct {self._listed()} in row {self.row} {change}{reason}"
