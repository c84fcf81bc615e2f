"""Prepared rows, and the kernel values between them. This shares the routines of `blocks.py` among cores."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..runtime.compiled import compiled
from ..runtime.parallel import parallel_ranges
from .blocks import add_filled_sums, add_sums, as_sources, fill_block, fill_tiles, weighted_row_sums
from .lanes import HAS_SPARE_REGISTERS
from .layout import ALIGNMENT_SLACK, RBF, Form, aligned, lane_count, tile_count

_FLOAT32_ERROR = 1e-6
"""The error of a float32 kernel value whose terms are no larger than 1."""
_FILLED_SHARE = 0.6
"""With more of their values non-zero, rows gain more by sharing loads than by skipping zeros."""
_SAMPLE_ROWS = 32

# Estimates of work for `parallel_ranges`, in multiply-adds that take as long.
_WORK_TO_COPY = 10
"""To copy a value to new memory."""
_WORK_TO_FINISH = 8
"""To turn a dot product into a kernel value."""
_WORK_IN_LANES = 1 / 4
"""For a multiply-add that stays in SIMD registers."""


@compiled
def self_kernel(rows: Floats, row: int, form: Form) -> float:
    """K(x, x) for a prepared row."""
    if form.degree == RBF:
        return 1.0
    total = 2.0 * rows[row, -1]
    for column in range(rows.shape[1] - 1):
        total += np.float64(rows[row, column]) ** 2
    return float(total**form.degree)


@dataclass(frozen=True)
class Points:
    """Prepared rows. They are the sources of `block` and `add_sums`, whose targets are `tiles` of the same frame."""

    rows: Floats
    form: Form

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: Ints) -> Points:
        rows = np.empty((len(chosen), self.rows.shape[1]), self.rows.dtype)

        def copy_range(start: int, stop: int) -> None:
            # With "clip", numpy writes straight to the output instead of buffering it.
            self.rows.take(chosen[start:stop], axis=0, out=rows[start:stop], mode="clip")

        parallel_ranges(copy_range, len(chosen), work=_WORK_TO_COPY * rows.size)
        return Points(rows, self.form)

    def tiles(self, chosen: Ints | None = None) -> Floats:
        """The chosen rows, by default all, laid out as targets."""
        indices = np.arange(len(self)) if chosen is None else chosen
        lanes = lane_count(self.rows)
        shape = (tile_count(self.rows, len(indices)), self.rows.shape[1], lanes)
        # Allocated here because numpy, unlike numba, asks for huge pages, which are far quicker to touch at first.
        tiles = aligned(np.empty(math.prod(shape) + ALIGNMENT_SLACK, self.rows.dtype)).reshape(shape)
        tiles[-1:] = 0  # Only the last tile can have lanes that no row fills.
        parallel_ranges(
            lambda start, stop: fill_tiles(self.rows, indices[start * lanes : stop * lanes], tiles[start:stop]),
            len(tiles),
            work=_WORK_TO_COPY * tiles.size,
        )
        return tiles

    def block(self, chosen: Ints, tiles: Floats, buffer: Floats | None = None) -> Floats:
        """The kernel between each chosen row and each lane of the tiles, padding included; in `buffer` if given."""
        shape = (len(chosen), tiles.shape[0] * tiles.shape[2])
        block = np.empty(shape, tiles.dtype) if buffer is None else buffer[: math.prod(shape)].reshape(shape)
        sources = as_sources(self.rows, chosen, self.form)
        parallel_ranges(
            lambda start, stop: fill_block(tiles, start, stop, sources, self.form, block),
            len(tiles),
            work=_WORK_IN_LANES * tiles.size * len(chosen),
        )
        return block

    def add_sums(self, chosen: Ints, weights: Floats, tiles: Floats, sums: Floats) -> None:
        """sums[k, target] += Σ weights[i, k] · K(chosen row i, target). For a single sum, both may lack the axis k."""
        if not len(chosen):
            return
        weights = np.ascontiguousarray(weights, np.float64).reshape(len(chosen), -1)
        outputs = np.atleast_2d(sums)
        if len(outputs) == 1 and self._are_filled(chosen):
            self._add_filled_sums(chosen, weights[:, 0], tiles, outputs[0])
            return
        if self.form.degree == 1:  # Σ w·(z·x) = (Σ w·z)·x, so one combined source for each sum does the work of all.
            combined = weighted_row_sums(self.rows, chosen, weights)
            sources = as_sources(combined, np.arange(len(outputs)), self.form)
            weights = np.eye(len(outputs))
        else:
            sources = as_sources(self.rows, chosen, self.form)
        work_per_target = len(sources.values) + sources.dense.size + _WORK_TO_FINISH * len(weights)
        used = np.arange(len(weights))
        parallel_ranges(
            lambda start, stop: add_sums(tiles, start, stop, sources, used, weights, self.form, outputs),
            len(tiles),
            work=_WORK_IN_LANES * outputs.shape[1] * work_per_target,
        )

    def _are_filled(self, chosen: Ints) -> bool:
        """Whether the rows suit `add_filled_sums`."""
        if not HAS_SPARE_REGISTERS or self.form != Form(RBF, differenced=0, dense=False):
            return False
        sample = self.rows[chosen[:_SAMPLE_ROWS]]
        return bool(np.count_nonzero(sample) > _FILLED_SHARE * sample.size)

    def _add_filled_sums(self, chosen: Ints, weights: Floats, tiles: Floats, sums: Floats) -> None:
        if len(chosen) % 2:
            chosen = np.append(chosen, 0)
            weights = np.append(weights, 0)
        rows = self.rows[chosen]
        weights = weights.astype(rows.dtype)
        parallel_ranges(
            lambda start, stop: add_filled_sums(tiles, start, stop, rows, weights, sums),
            len(tiles),
            work=_WORK_IN_LANES * len(sums) * (rows.size + _WORK_TO_FINISH * len(rows)),
        )

    def sums(self, weights: Floats, targets: Ints) -> Floats:
        """Σ weights[i] · K(row i, target), for targets among these same rows."""
        sums = np.zeros(len(targets))
        used = np.flatnonzero(weights)
        self.add_sums(used, weights[used], self.tiles(targets), sums)
        return sums

    def rounding_error(self) -> float:
        """A generous estimate of the error that float32 leaves in a kernel sum, per unit norm of its weights.

        For float64 it is taken as 0, since nothing more precise could check it.
        """
        return _FLOAT32_ERROR * _largest_term(self.rows, self.form) if self.rows.dtype == np.float32 else 0.0


@compiled
def _largest_term(rows: Floats, form: Form) -> float:
    """Roughly the largest size of the terms that make up a kernel value. Rounding error is in proportion to it."""
    largest = 0.0
    for row in range(len(rows)):
        if form.degree == RBF:
            # The value is at most 1, but its exponent is a difference of terms that grow away from the centre.
            size = 1.0 - rows[row, -1] / 8
            for column in range(form.differenced):
                size += abs(rows[row, column]) / 8
        else:
            # A negative coef0 can cancel in K(x, x), so it is counted by itself as well.
            size = abs(self_kernel(rows, row, form)) + abs(2.0 * rows[row, -1]) ** form.degree
        largest = max(largest, size)
    return largest
