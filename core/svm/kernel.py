"""Kernel functions, and the form of the data in which they are quick and precise to evaluate."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled
from ..parallel import parallel_ranges
from .blocks import RBF, Form, add_sums, as_sources, as_tiles, collapse, fill_block

KernelName = Literal["linear", "poly", "rbf"]

_SINGLE_PRECISION = 1e-6

_WIDE = 56

_TAME = 12.0
"""The most that a column may add to the exponent and still be multiplied: past it, |x|² − 2xz + |z|²
cancels too many digits, and the column is differenced instead."""


def as_matrix(values: Floats) -> Floats:
    """The one array type that the loops are compiled for; each other would be compiled anew."""
    return np.require(values, np.float64, ["C", "W", "E"])


@compiled
def _moments(matrix: Floats, weights: Floats) -> tuple[float, float]:
    """Weighted sums of the entries and of their squares, taken about the first entry for precision."""
    first = second = 0.0
    for row in range(len(matrix)):
        for column in range(matrix.shape[1]):
            value = matrix[row, column] - matrix[0, 0]
            first, second = first + weights[row] * value, second + weights[row] * value * value
    return first, second


def scale_gamma(matrix: Floats, weights: Floats | None = None) -> float:
    """scikit-learn's gamma="scale": 1 / (columns × the variance of all entries)."""
    weights = np.ones(len(matrix)) if weights is None else np.array(weights)
    mean, square = np.array(_moments(as_matrix(matrix), weights)) / (weights.sum() * matrix.shape[1])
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


@dataclass(frozen=True)
class Kernel:
    """x·z, (gamma·x·z + coef0)**degree, or exp(−gamma·|x − z|²)."""

    name: KernelName = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    @property
    def is_linear(self) -> bool:
        return self.name == "linear" or (self.name == "poly" and self.degree == 1)

    def frame(self, matrix: Floats, chosen: Ints | None = None) -> Frame:
        """How to prepare rows like the chosen ones."""
        width, chosen = matrix.shape[1], np.arange(len(matrix)) if chosen is None else chosen
        sample = matrix[chosen[:: max(1, len(chosen) // 64)]]
        # The median, unlike the mean, leaves sparse columns sparse.
        centre = np.partition(sample, len(sample) // 2, axis=0)[len(sample) // 2].astype(np.float64)
        order, scale, differenced = np.arange(width), self.gamma**0.5 if self.name == "poly" else 1.0, 0
        degree = RBF if self.name == "rbf" else 1 if self.is_linear else self.degree
        if degree == RBF:
            scale = math.sqrt(self.gamma / math.log(2))
            wild = scale * _reach(matrix, np.sort(chosen), centre) > _TAME**0.5
            order, differenced = np.argsort(~wild, kind="stable"), int(wild.sum())
        elif degree != 1:  # For a linear kernel Σβ = 0 means that a shift, or coef0, moves only the intercept.
            centre = np.zeros(width)
        filled = np.count_nonzero((sample != centre)[:, order[differenced:]]) / len(sample)
        form = Form(degree, differenced, dense=bool(filled > max(_WIDE, width / 4)))
        return Frame(form, order, centre, scale, 0.0 if degree == 1 else self.coef0)


@dataclass(frozen=True)
class Frame:
    """A shift, scale and column order that put rows in the layout of `blocks`."""

    form: Form
    order: Ints
    centre: Floats
    scale: float
    coef0: float

    def prepare(self, matrix: Floats, chosen: Ints | None = None, dtype: Any = np.float64) -> Points:
        chosen = np.arange(len(matrix)) if chosen is None else chosen
        rows = np.empty((len(chosen), matrix.shape[1] + 1), dtype)
        arguments = (self.form, self.order, self.centre, float(self.scale), float(self.coef0))
        parallel_ranges(
            lambda start, stop: _prepare(matrix, chosen[start:stop], *arguments, rows[start:stop]),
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


@compiled
def self_kernel(rows: Floats, row: int, form: Form) -> float:
    """K(x, x)."""
    if form.degree == RBF:
        return 1.0
    total = 2.0 * rows[row, -1]
    for column in range(rows.shape[1] - 1):
        total += np.float64(rows[row, column]) ** 2
    return float(total**form.degree)


@dataclass(frozen=True)
class Points:
    """Prepared rows, and the kernel between them and others of the same frame."""

    rows: Floats
    form: Form

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: Ints) -> Points:
        return Points(self.rows.take(chosen, axis=0), self.form)

    def tiles(self, chosen: Ints | None = None) -> Floats:
        return as_tiles(self.rows, np.arange(len(self)) if chosen is None else chosen)

    def block(self, chosen: Ints, tiles: Floats, space: Floats | None = None) -> Floats:
        """The kernel between each chosen row and each of the tiles' rows, padding included; in `space` if given."""
        shape = len(chosen), tiles.shape[0] * tiles.shape[2]
        block = np.empty(shape, tiles.dtype) if space is None else space[: math.prod(shape)].reshape(shape)
        sources = as_sources(self.rows, chosen, self.form)
        parallel_ranges(
            lambda start, stop: fill_block(tiles, start, stop, sources, self.form, block),
            len(tiles),
            work=tiles.size * len(chosen) / 4,
        )
        return block

    def add_sums(self, chosen: Ints, weights: Floats, tiles: Floats, sums: Floats) -> None:
        """sums[k, target] += Σ weights[i, k] · K(chosen row i, target). Either may lack the axis k."""
        if not len(chosen):
            return
        weights = np.ascontiguousarray(weights, np.float64).reshape(len(chosen), -1)
        rows, outputs = self.rows, np.atleast_2d(sums)
        if self.form.degree == 1:
            rows, chosen, weights = collapse(rows, chosen, weights), np.arange(len(outputs)), np.eye(len(outputs))
        sources = as_sources(rows, chosen, self.form)
        parallel_ranges(
            lambda start, stop: add_sums(tiles, start, stop, sources, weights, self.form, outputs),
            len(tiles),
            work=outputs.shape[1] * (int(sources.starts[-1]) + sources.dense.size + 8 * len(weights)) / 4,
        )

    def sums(self, weights: Floats, targets: Ints) -> Floats:
        """Σ weights[i] · K(row i, target), for targets among these same rows."""
        sums, used = np.zeros(len(targets)), np.flatnonzero(weights)
        self.add_sums(used, weights[used], self.tiles(targets), sums)
        return sums

    def single_precision_error(self) -> float:
        """A generous estimate of the error that float32 leaves in a kernel sum, per unit norm of its weights."""
        return _SINGLE_PRECISION * _magnification(self.rows, self.form)


@compiled
def _magnification(rows: Floats, form: Form) -> float:
    """How much larger than 1 the terms get that make up a kernel value."""
    largest = 0.0
    for row in range(len(rows)):
        if form.degree == RBF:
            size = 1.0 - rows[row, -1] / 8
            for column in range(form.differenced):
                size += abs(rows[row, column]) / 8
        else:
            size = abs(self_kernel(rows, row, form)) + abs(2.0 * rows[row, -1]) ** form.degree
        largest = max(largest, size)
    return largest
