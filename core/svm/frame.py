"""Preparing rows: putting them in the coordinates in which a kernel is quick and precise to evaluate.

A *frame* is such a choice of coordinates. The kernel between two rows needs both prepared in the same frame.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..arrays.matrices import Matrix, SparseMatrix, dense
from ..runtime.compiled import compiled
from ..runtime.parallel import parallel_ranges, serial_blas
from .expansion import Expansion
from .kernel import Kernel
from .layout import RBF, Form
from .points import Points
from .sparse import SparseFrame

_SAMPLE_ROWS = 64
"""About this many rows decide the centre, and whether the form is dense."""
_DENSE_COLUMNS = 56
"""A form is dense if a typical row has more non-zero columns than this, and they are over a quarter of all."""


def as_matrix(values: Matrix) -> Matrix:
    """The values in the one array type that the loops are compiled for. Each other type would be compiled anew."""
    if isinstance(values, SparseMatrix):
        return values
    return np.require(values, np.float64, ["C_CONTIGUOUS", "WRITEABLE", "ENSUREARRAY"])


@compiled
def _moments(matrix: Floats, weights: Floats) -> tuple[float, float]:
    """Weighted sums of the entries and of their squares, taken about the first entry for precision."""
    total = 0.0
    total_of_squares = 0.0
    for row in range(len(matrix)):
        for column in range(matrix.shape[1]):
            value = matrix[row, column] - matrix[0, 0]
            total += weights[row] * value
            total_of_squares += weights[row] * value * value
    return total, total_of_squares


def scale_gamma(matrix: Matrix, weights: Floats | None = None) -> float:
    """scikit-learn's gamma="scale": 1 / (columns × the variance of all entries), or 1 if they are all equal.

    `weights`, one for each row, weight the variance.
    """
    matrix = as_matrix(matrix)
    weights = np.ones(len(matrix)) if weights is None else np.array(weights)
    if isinstance(matrix, SparseMatrix):
        with serial_blas():
            total = float((weights @ matrix).sum())
            total_of_squares = float(weights @ matrix.squared_lengths())
    else:
        total, total_of_squares = _moments(matrix, weights)
    columns = matrix.shape[1]
    total_weight = weights.sum() * columns
    variance = total_of_squares / total_weight - (total / total_weight) ** 2
    return float(1 / (columns * variance)) if variance > 0 else 1.0


def frame_for(kernel: Kernel, matrix: Matrix, chosen: Ints | None = None) -> Frame | SparseFrame:
    """A frame that suits the chosen rows, by default all."""
    expansion = Expansion.of(kernel)
    if isinstance(matrix, SparseMatrix):
        return SparseFrame.of(expansion, matrix)
    return Frame.of(expansion, matrix, np.arange(len(matrix)) if chosen is None else chosen)


@dataclass(frozen=True)
class Frame:
    """A shift, scale and column order that put dense rows in the layout of `blocks.py`."""

    expansion: Expansion
    form: Form
    column_order: Ints
    """The original columns, with the differenced ones first."""
    centre: Floats
    """Subtracted from every row, so that float32 spends its digits on the differences between rows."""

    @classmethod
    def of(cls, expansion: Expansion, matrix: Floats, chosen: Ints) -> Frame:
        width = matrix.shape[1]
        sample = matrix[chosen[:: max(1, len(chosen) // _SAMPLE_ROWS)]]
        centre = np.zeros(width)
        if expansion.allows_centring:  # On the median: unlike the mean, it leaves a column of mostly zeros so.
            middle = len(sample) // 2
            centre[:] = np.partition(sample, middle, axis=0)[middle]

        is_differenced: Mask = np.zeros(width, bool)
        if expansion.degree == RBF:
            is_differenced = expansion.is_too_large_to_multiply(_half_widths(matrix, np.sort(chosen), centre))
        column_order = np.argsort(~is_differenced, kind="stable")

        filled_per_row = np.count_nonzero((sample != centre)[:, ~is_differenced]) / len(sample)
        is_dense = bool(filled_per_row > max(_DENSE_COLUMNS, width / 4))
        return cls(expansion, Form(expansion.degree, int(is_differenced.sum()), is_dense), column_order, centre)

    def prepare(self, matrix: Matrix, chosen: Ints | None = None, dtype: Any = np.float64) -> Points:
        """The chosen rows, by default all, in this frame."""
        values = dense(matrix)
        indices = np.arange(len(matrix)) if chosen is None else chosen
        rows = np.empty((len(indices), matrix.shape[1] + 1), dtype)
        scale = math.sqrt(self.expansion.gain)
        product_scale = math.sqrt(self.expansion.product_factor)

        def prepare_range(start: int, stop: int) -> None:
            part = rows[start:stop]
            scaled_squares = _shift_and_scale(
                values, indices[start:stop], self.column_order, self.form.differenced, self.centre, scale,
                product_scale, part,
            )  # fmt: skip
            part[:, -1] = self.expansion.additive_terms(scaled_squares)

        parallel_ranges(prepare_range, len(rows), work=20 * rows.size)
        return Points(rows, self.form)


@compiled
def _half_widths(matrix: Floats, chosen: Ints, centre: Floats) -> Floats:
    """For each column, the furthest that a chosen row lies from the centre."""
    half_widths = np.zeros(len(centre))
    for row in chosen:
        for column in range(len(centre)):
            distance = abs(matrix[row, column] - centre[column])
            half_widths[column] = distance if distance > half_widths[column] else half_widths[column]
    return half_widths


@compiled
def _shift_and_scale(
    matrix: Floats, chosen: Ints, column_order: Ints, differenced: int, centre: Floats, scale: float,
    product_scale: float, rows: Floats,
) -> Floats:  # fmt: skip
    """Fill all but the last column of `rows`. Returns each row's gain·|x|² over its multiplied columns."""
    scaled_squares = np.empty(len(chosen))
    for position, row in enumerate(chosen):
        square = 0.0
        for column, original in enumerate(column_order):
            value = (matrix[row, original] - centre[original]) * scale
            if column >= differenced:
                square += value * value
                value *= product_scale
            rows[position, column] = value
        scaled_squares[position] = square
    return scaled_squares
