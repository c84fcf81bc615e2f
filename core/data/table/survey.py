"""A first look at a column: whether it holds numbers, dates or labels."""

from functools import cached_property

import numpy as np

from ...arrays import Mask
from ..dataset import Attribute, Kind
from ..identifiers import is_id_column
from .column import Column
from .missing import ALWAYS_MISSING, are_values
from .moments import Moments
from .numbers import ANY_DIGIT, Numbers

_FEW_LABELS = 10
_FEWEST_MEASUREMENTS = 5
_FEW_WORDS = 3


class Survey:
    """What one column's texts could be. `expected` is the training data's attribute of this name, if any."""

    def __init__(self, column: Column, expected: Attribute | None) -> None:
        self.column = column
        self.expected = expected
        self.present: Mask = column.computed(are_values)
        self.distinct = int(np.count_nonzero(self.present))
        self.cells = len(column.codes) if self.distinct == len(self.present) else column.count(self.present)
        self.numbers = Numbers(column, self.present)
        self.is_id = (
            not expected and is_id_column(column.name, self.distinct, self.cells) and not self._is_mostly_fractions()
        )
        self.kind = self._kind()

    @cached_property
    def moments(self) -> Moments:
        return Moments(self.column, self.present & ~self.numbers.valid)

    def _kind(self) -> Kind:
        stated = self.expected.kind if self.expected else self.column.declared
        if stated in (Kind.NOMINAL, Kind.STRING):
            return Kind.NOMINAL
        if stated is Kind.DATE:  # Its dates may have become day numbers.
            return Kind.NUMERIC if self.distinct and self.numbers.is_plain else Kind.DATE
        if stated is Kind.NUMERIC or self._is_mostly_numbers():
            return Kind.NUMERIC
        if self.distinct and not self.column.has(ANY_DIGIT):
            return Kind.NOMINAL
        if self.column.count(self.moments.valid) > self.cells / 2:
            return Kind.DATE
        if self._is_numbers_and_a_few_words() or self.column.matching(ALWAYS_MISSING).all():
            return Kind.NUMERIC
        return Kind.NOMINAL

    def _is_mostly_fractions(self) -> bool:
        """Such a column is a measurement whatever its name, as an inner diameter called ID is."""
        fractions = self.numbers.valid & self.column.matching(r"-?\d*[.,]\d*[1-9]0*")
        return self.column.count(fractions) > self.cells / 2

    def _is_mostly_numbers(self) -> bool:
        numbers = self.numbers
        if numbers.is_plain:
            return self.distinct > 0
        if not self.column.has(ANY_DIGIT):
            return False
        # Nothing but limits (<40, >=40), or a few amounts in different units (1 day, 2 weeks), are labels.
        if not (numbers.valid & (numbers.bounds == 0)).any():
            return False
        if len(numbers.units) > 1 and self.distinct <= _FEW_LABELS:
            return False
        return self.column.count(numbers.valid) >= self.cells / 2

    def _is_numbers_and_a_few_words(self) -> bool:
        """As in an assay that is "Undetermined" for most patients: many different numbers, and a word or two."""
        numbers = int(np.count_nonzero(self.numbers.valid & (self.numbers.bounds == 0)))
        words = int(np.count_nonzero(self.present & ~self.numbers.valid))
        return 0 < words <= _FEW_WORDS and numbers >= max(_FEWEST_MEASUREMENTS, 2 * words + 1)
