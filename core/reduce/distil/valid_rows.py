"""What a moved row must be, to pass for a row of the table: declared labels, and numbers like those observed."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...data import Attribute, Dataset, Encoder, Kind
from ...data.storage import stored
from ..representatives import blank_rows
from .space import Space

_DECIMAL_SCALES = 10.0 ** np.arange(10)
_DATE_SCALES = 1 / np.array([86_400_000, 60_000, 1000, 1])
"""Days, minutes, seconds and milliseconds."""
_VALUES_EXAMINED = 1000
_SIGNIFICANT_DIGITS = 6
"""Of the range, for numbers that were never rounded."""


class _Labels(NamedTuple):
    """A nominal attribute: its column of the table, its columns of the matrix, and the label that each is for."""

    position: int
    columns: slice
    codes: Ints


class ValidRows:
    """Rounds rows of a space to valid ones, and turns them into rows of the table.

    Attributes
    ----------
    space : Space
    low, high : float32 arrays of shape (columns,)
        The range of the training rows, in the space.
    spacing : array of shape (columns,)
        The distance between neighbouring valid values, in the space.
    owners : int array of shape (columns,)
        Numbers the attributes. A label's columns share a number, since they are rounded together.
    """

    def __init__(self, data: Dataset, encoder: Encoder, space: Space) -> None:
        self._data = data
        self.space = space
        self.low, self.high = (_as_vector(bound(axis=0)) for bound in (space.rows.min, space.rows.max))
        widths = [each.width for each in encoder.attributes]
        self.owners = np.repeat(np.arange(len(widths)), widths)

        self._labels = []
        numbers = []
        for encoded, stop in zip(encoder.attributes, np.cumsum(widths).tolist(), strict=True):
            position = data.index(encoded.name)
            if encoded.codes is None:
                grid = _grid(data.attributes[position], data.weighted_column(encoded.name)[0])
                numbers.append((position, stop - 1, encoded.offset, encoded.spread, *grid))
            elif data.attributes[position].labels:
                self._labels.append(_Labels(position, slice(stop - encoded.width, stop), np.array(encoded.codes)))
        positions, columns, self._offset, spread, self._least, self._most, self._scale = np.reshape(numbers, (-1, 7)).T
        self._positions = positions.astype(np.intp)
        self._columns = columns.astype(np.intp)
        self._spread = np.where(np.isinf(spread), 1.0, spread)  # A constant is encoded as 0, whatever its spread.
        self.spacing = np.ones(encoder.width)
        self.spacing[self._columns] = 1 / (self._scale * self._spread)

    def rounded(self, rows: Floats) -> Floats:
        """The nearest valid rows, encoded."""
        encoded = rows + self.space.origin
        numbers = (self._numbers(encoded) - self._offset) / self._spread
        encoded[:, self._columns] = np.nan_to_num(numbers)
        for labels in self._labels:
            encoded[:, labels.columns] = self._codes(encoded, labels)[:, None] == labels.codes
        return np.asarray(encoded)

    def table(self, encoded: Floats, classes: Ints, weights: Floats) -> Dataset:
        """Encoded rows as rows of the table, with the row id 0. They have no ids, text or ignored values."""
        values = blank_rows(self._data, classes)
        values[:, self._positions] = self._numbers(encoded)
        for labels in self._labels:
            values[:, labels.position] = self._codes(encoded, labels)
        return replace(self._data, storage=stored(values), weights=weights, row_ids=np.zeros(len(classes), np.int64))

    def coarse(self, length: float) -> Mask:
        """The columns in which rounding can move a row by more than this."""
        return np.asarray(self.spacing / 2 > length)

    def _numbers(self, encoded: Floats) -> Floats:
        numbers = encoded[:, self._columns] * self._spread + self._offset
        numbers = np.rint(numbers * self._scale) / self._scale
        is_whole = self._scale <= 1  # Dividing by the scale of days is not exact.
        numbers[:, is_whole] = np.rint(numbers[:, is_whole])
        return np.asarray(numbers.clip(self._least, self._most) + 0.0)  # Adding 0 turns −0 into 0.

    def _codes(self, encoded: Floats, labels: _Labels) -> Ints:
        columns = encoded[:, labels.columns]
        if labels.codes.tolist() == [1]:  # Two labels share a column.
            return np.asarray(columns[:, 0] > 0.5, np.int64)
        return np.asarray(labels.codes[columns.argmax(axis=1)])


def _as_vector(bound: Any) -> Floats:
    """The minima or maxima of an array's columns. A sparse array gives them as another."""
    return np.ravel(bound.toarray() if hasattr(bound, "toarray") else bound)


def _grid(attribute: Attribute, values: Floats) -> tuple[float, float, float]:
    """The least and most of the values, and the smallest scale that makes them whole: 100 for two decimals."""
    values = values[~np.isnan(values)]
    if not len(values):
        return np.nan, np.nan, 1.0
    least = float(values.min())
    most = float(values.max())
    scales = _DATE_SCALES if attribute.kind is Kind.DATE else _DECIMAL_SCALES
    scaled = values[:: 1 + len(values) // _VALUES_EXAMINED, None] * scales
    fits = (np.abs(scaled - np.rint(scaled)) <= 1e-14 * np.abs(scaled)).all(axis=0)
    if fits.any():
        return least, most, scales[fits.argmax()]
    return least, most, 10.0 ** (_SIGNIFICANT_DIGITS - np.floor(np.log10(most - least or abs(most))))
