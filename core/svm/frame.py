"""Putting rows in the form in which a kernel is quick and precise to evaluate."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled
from ..matrices import Matrix, SparseMatrix, dense
from ..parallel import parallel_ranges, serial_blas
from .blocks import RBF, Form
from .kernel import Kernel
from .points import Points
from .sparse import SparseFrame

_WIDE = 56

_TAME = 12.0
"""The most that a column may add to the exponent and still be multiplied: past it, |x|² − 2xz + |z|²
cancels too many digits, and the column is differenced instead."""


def as_matrix(values: Matrix) -> Matrix:
    """The one array type that the loops are compiled for; each other would be compiled anew."""
    return values if isinstance(values, SparseMatrix) else np.require(values, np.float64, ["C", "W", "E"])


@compiled
def _moments(matrix: Floats, weights: Floats) -> tuple[float, float]:
    """Weighted sums of the entries and of their squares, taken about the first entry for precision."""
    first = second = 0.0
    for row in range(len(matrix)):
        for column in range(matrix.shape[1]):
            value = matrix[row, column] - matrix[0, 0]
            first, second = first + weights[row] * value, second + weights[row] * value * value
    return first, second


def scale_gamma(matrix: Matrix, weights: Floats | None = None) -> float:
    """scikit-learn's gamma="scale": 1 / (columns × the variance of all entries)."""
    weights = np.ones(len(matrix)) if weights is None else np.array(weights)
    if isinstance(matrix := as_matrix(matrix), SparseMatrix):
        with serial_blas():
            sums = float((weights @ matrix).sum()), float(weights @ matrix.squared_lengths())
    else:
        sums = _moments(matrix, weights)
    mean, square = np.array(sums) / (weights.sum() * matrix.shape[1])
    return float(1 / (matrix.shape[1] * (square - mean**2))) if square > mean**2 else 1.0


@compiled
def _reach(matrix: Floats, chosen: Ints, centre: Floats) -> Floats:
    """Each column's furthest distance from the centre."""
    reach = np.zeros(len(centre))
    for row in chosen:
        for column in range(len(centre)):
            distance = abs(matrix[row, column] - centre[column])
            reach[column] = distance if distance > reach[column] else reach[column]
    return reach


def frame_for(kernel: Kernel, matrix: Matrix, chosen: Ints | None = None) -> Frame | SparseFrame:
    """How to prepare rows like the chosen ones."""
    if isinstance(matrix, SparseMatrix):
        return SparseFrame.of(kernel, matrix)
    width, chosen = matrix.shape[1], np.arange(len(matrix)) if chosen is None else chosen
    sample = matrix[chosen[:: max(1, len(chosen) // 64)]]
    # The median, unlike the mean, leaves sparse columns sparse.
    centre = np.partition(sample, len(sample) // 2, axis=0)[len(sample) // 2].astype(np.float64)
    order, scale, differenced = np.arange(width), kernel.gamma**0.5 if kernel.name == "poly" else 1.0, 0
    degree = RBF if kernel.name == "rbf" else 1 if kernel.is_linear else kernel.degree
    if degree == RBF:
        scale = math.sqrt(kernel.gamma / math.log(2))
        wild = scale * _reach(matrix, np.sort(chosen), centre) > _TAME**0.5
        order, differenced = np.argsort(~wild, kind="stable"), int(wild.sum())
    elif degree != 1:  # For a linear kernel Σβ = 0 means that a shift, or coef0, moves only the intercept.
        centre = np.zeros(width)
    filled = np.count_nonzero((sample != centre)[:, order[differenced:]]) / len(sample)
    form = Form(degree, differenced, dense=bool(filled > max(_WIDE, width / 4)))
    return Frame(form, order, centre, scale, 0.0 if degree == 1 else kernel.coef0)


@dataclass(frozen=True)
class Frame:
    """A shift, scale and column order that put rows in the layout of `blocks`."""

    form: Form
    order: Ints
    centre: Floats
    scale: float
    coef0: float

    def prepare(self, matrix: Matrix, chosen: Ints | None = None, dtype: Any = np.float64) -> Points:
        values, chosen = dense(matrix), np.arange(len(matrix)) if chosen is None else chosen
        rows = np.empty((len(chosen), matrix.shape[1] + 1), dtype)
        arguments = (self.form, self.order, self.centre, float(self.scale), float(self.coef0))
        parallel_ranges(
            lambda start, stop: _prepare(values, chosen[start:stop], *arguments, rows[start:stop]),
            len(chosen),
            work=20 * rows.size,
        )
        return Points(rows, self.form)


@compiled
def _prepare(
    matrix: Floats, chosen: Ints, form: Form, order: Ints, centre: Floats, scale: float, coef0: float,
    rows: Floats,
) -> None:  # fmt: skip
    for position, row in enumerate(chosen):
        square = 0.0
        for column, original in enumerate(order):
            value = (matrix[row, original] - centre[original]) * scale
            if form.degree == RBF and column >= form.differenced:
                square += value * value
                value *= math.sqrt(2.0)
            rows[position, column] = value
        rows[position, -1] = -square if form.degree == RBF else coef0 / 2
