"""Prepared rows, and the kernel values between them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled
from ..parallel import parallel_ranges
from .blocks import PADDING, RBF, Form, add_sums, aligned, as_sources, collapse, fill_block, fill_tiles, tiles_shape

_SINGLE_PRECISION = 1e-6
_WORK_TO_COPY = 10
"""Multiply-adds that take as long as copying a value to new memory."""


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
        rows = np.empty((len(chosen), self.rows.shape[1]), self.rows.dtype)
        parallel_ranges(  # With "clip", numpy writes straight to the output instead of buffering it.
            lambda start, stop: self.rows.take(chosen[start:stop], 0, rows[start:stop], "clip"),
            len(chosen),
            work=_WORK_TO_COPY * rows.size,
        )
        return Points(rows, self.form)

    def tiles(self, chosen: Ints | None = None) -> Floats:
        rows = np.arange(len(self)) if chosen is None else chosen
        _, _, lanes = shape = tiles_shape(self.rows, len(rows))
        # numpy, unlike numba, asks for huge pages, which are far quicker to touch for the first time.
        tiles = aligned(np.empty(math.prod(shape) + PADDING, self.rows.dtype)).reshape(shape)
        tiles[-1:] = 0
        parallel_ranges(
            lambda start, stop: fill_tiles(self.rows, rows[start * lanes : stop * lanes], tiles[start:stop]),
            len(tiles),
            work=_WORK_TO_COPY * tiles.size,
        )
        return tiles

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
