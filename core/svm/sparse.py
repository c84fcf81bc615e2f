"""The kernel between rows that are wide and mostly zeros, such as word counts.

The few columns that many rows fill make the *head*, which goes through the dense routines. In the *tail*,
the rest, two rows seldom share a column, so only the pairs that do are visited. The two parts add up to the t
of the formula in `blocks.py`, and numpy then takes 2**t or t**degree.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..arrays.matrices import Matrix, SparseMatrix
from ..runtime.compiled import compiled
from ..runtime.parallel import parallel_map, serial_blas
from .expansion import Expansion
from .layout import RBF, Form
from .points import Points

_MAX_HEAD_COLUMNS = 256
_MIN_HEAD_DENSITY = 1 / 32
"""The share of the rows that must fill a column of the head."""
_SOURCES_PER_BLOCK = 256
_TILES_PER_BLOCK = 16
"""Sums are made from blocks of kernel values of this size, which is small enough to stay in the cache."""
_HEAD_FORM = Form(degree=1, differenced=0, dense=False)
"""The head gives only its share of t, which is a linear kernel."""


class SparseTiles(NamedTuple):
    """Sparse rows laid out as targets."""

    head: Floats
    """As tiles."""
    tail: Any
    """A scipy sparse array."""


class _Compressed(NamedTuple):
    """The arrays of a scipy matrix that is compressed by row or by column, in a form that numba takes."""

    starts: Ints
    indices: Ints
    values: Floats

    @classmethod
    def of(cls, matrix: Any) -> _Compressed:
        return cls(matrix.indptr, matrix.indices, matrix.data)


@compiled
def _add_dot_products(sources: _Compressed, targets: _Compressed, block: Floats) -> None:
    """Add the dot products of sources, compressed by row, with targets, compressed by column."""
    source_starts, source_columns, source_values = sources
    column_starts, target_rows, target_values = targets
    for source in range(len(block)):
        for entry in range(source_starts[source], source_starts[source + 1]):
            column = source_columns[entry]
            for match in range(column_starts[column], column_starts[column + 1]):
                block[source, np.uint64(target_rows[match])] += source_values[entry] * target_values[np.uint64(match)]


@dataclass(frozen=True)
class SparsePoints(Points):
    """Prepared sparse rows.

    `rows` hold only each row's length and additive term, from which the solver gets K(x, x). The form is always
    dense, which makes the solver ask `block` for all other kernel values.
    """

    head: Points
    tail: Any
    """A scipy `csr_array`, empty in the head's columns."""

    def take(self, chosen: Ints) -> SparsePoints:
        return SparsePoints(self.rows[chosen], self.form, self.head.take(chosen), self.tail[chosen])

    def tiles(self, chosen: Ints | None = None) -> Any:
        return SparseTiles(self.head.tiles(chosen), self.tail if chosen is None else self.tail[chosen])

    def block(self, chosen: Ints, tiles: Any, buffer: Floats | None = None) -> Floats:
        block = self.head.block(chosen, tiles.head, buffer)
        _add_dot_products(_Compressed.of(self.tail[chosen]), _Compressed.of(tiles.tail.tocsc()), block)
        if self.form.degree == RBF:
            np.exp2(block, out=block)
        elif self.form.degree != 1:
            np.power(block, self.form.degree, out=block)
        return block

    def add_sums(self, chosen: Ints, weights: Floats, tiles: Any, sums: Floats) -> None:
        if not len(chosen):
            return
        weights = weights.reshape(len(chosen), -1)
        outputs = np.atleast_2d(sums)
        if self.form.degree == 1:  # A linear kernel is the sum of its two parts, so they need not meet in a block.
            self.head.add_sums(chosen, weights, tiles.head, outputs)
            outputs += (tiles.tail @ (self.tail[chosen].T @ weights)).T
            return
        lanes = tiles.head.shape[2]

        def add_for_tiles(first_tile: int) -> None:
            end_tile = first_tile + _TILES_PER_BLOCK
            rows = slice(first_tile * lanes, end_tile * lanes)
            targets = SparseTiles(tiles.head[first_tile:end_tile], tiles.tail[rows].tocsc())
            part = outputs[:, rows]
            for start in range(0, len(chosen), _SOURCES_PER_BLOCK):
                batch = slice(start, start + _SOURCES_PER_BLOCK)
                padded_sums = weights[batch].T @ self.block(chosen[batch], targets)
                part += padded_sums[:, : part.shape[1]]

        with serial_blas():
            parallel_map(add_for_tiles, range(0, len(tiles.head), _TILES_PER_BLOCK))


@dataclass(frozen=True)
class SparseFrame:
    """Like `Frame`, for sparse rows. They are always centred, since only their deviations are sparse."""

    expansion: Expansion
    centre: Floats
    head_columns: Ints

    @classmethod
    def of(cls, expansion: Expansion, matrix: SparseMatrix) -> SparseFrame:
        filled = np.bincount(matrix.deviations.indices, minlength=matrix.shape[1])
        commonest = np.argsort(-filled, kind="stable")[:_MAX_HEAD_COLUMNS]
        return cls(expansion, matrix.base, commonest[filled[commonest] > _MIN_HEAD_DENSITY * len(matrix)])

    def prepare(self, matrix: Matrix, chosen: Ints | None = None, dtype: Any = None) -> SparsePoints:
        """The chosen rows, by default all, in this frame. They are float64, whatever `dtype` asks for."""
        expansion = self.expansion
        deviations = SparseMatrix.about(self.centre, matrix).deviations
        if chosen is not None:
            deviations = deviations[chosen]

        scaled_squares = expansion.gain * deviations.power(2).sum(axis=1)
        additive = expansion.additive_terms(scaled_squares)
        if not expansion.allows_centring:
            # Put the centre c back: (c + x)·(c + z) = x·z + (c·x + c·c/2) + (c·z + c·c/2).
            additive += expansion.gain * (deviations @ self.centre + np.square(self.centre).sum() / 2)

        tail = deviations * math.sqrt(expansion.product_factor * expansion.gain)
        head = np.column_stack([tail[:, self.head_columns].toarray(order="C"), additive])
        tail.data[np.isin(tail.indices, self.head_columns)] = 0
        tail.eliminate_zeros()
        lengths = np.sqrt(expansion.product_factor * scaled_squares)
        form = Form(expansion.degree, differenced=0, dense=True)
        return SparsePoints(np.column_stack([lengths, additive]), form, Points(head, _HEAD_FORM), tail)
