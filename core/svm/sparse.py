"""The kernel between rows that are wide and mostly zeros, such as word counts.

The few columns that many rows fill make the *head*, which goes through the dense routines. In the *tail*,
the rest, two rows seldom share a column, so only the pairs that do are visited.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled
from ..matrices import Matrix, SparseMatrix
from ..parallel import parallel_map, serial_blas
from .blocks import RBF, Form
from .kernel import Kernel
from .points import Points

_MOST_IN_HEAD = 256
_COMMON = 1 / 32
"""The share of the rows that must fill a column of the head."""
_SOURCES_AT_ONCE, _TILES_AT_ONCE = 256, 16


class Targets(NamedTuple):
    head: Floats
    """As tiles."""
    tail: Any


def _parts(compressed: Any) -> tuple[Ints, Ints, Floats]:
    return compressed.indptr, compressed.indices, compressed.data


@compiled
def _add_shared(sources: tuple[Ints, Ints, Floats], targets: tuple[Ints, Ints, Floats], block: Floats) -> None:
    """Add the dot products of sources, compressed by row, with targets, compressed by column."""
    (starts, columns, values), (column_starts, rows, others) = sources, targets
    for source in range(len(block)):
        for entry in range(starts[source], starts[source + 1]):
            for other in range(column_starts[columns[entry]], column_starts[columns[entry] + 1]):
                block[source, np.uint64(rows[other])] += values[entry] * others[np.uint64(other)]


@dataclass(frozen=True)
class SparsePoints(Points):
    """`rows` hold only each row's length and additive term, from which the solver gets K(x, x)."""

    head: Points
    tail: Any

    def take(self, chosen: Ints) -> SparsePoints:
        return SparsePoints(self.rows[chosen], self.form, self.head.take(chosen), self.tail[chosen])

    def tiles(self, chosen: Ints | None = None) -> Any:
        return Targets(self.head.tiles(chosen), self.tail if chosen is None else self.tail[chosen])

    def block(self, chosen: Ints, tiles: Any, space: Floats | None = None) -> Floats:
        block, sources, targets = self.head.block(chosen, tiles.head, space), self.tail[chosen], tiles.tail.tocsc()
        _add_shared(_parts(sources), _parts(targets), block)
        if self.form.degree == RBF:
            return np.exp2(block, out=block)
        return block if self.form.degree == 1 else np.power(block, self.form.degree, out=block)

    def add_sums(self, chosen: Ints, weights: Floats, tiles: Any, sums: Floats) -> None:
        if not len(chosen):
            return
        weights, outputs, lanes = weights.reshape(len(chosen), -1), np.atleast_2d(sums), tiles.head.shape[2]
        if self.form.degree == 1:
            self.head.add_sums(chosen, weights, tiles.head, outputs)
            outputs += (tiles.tail @ (self.tail[chosen].T @ weights)).T
            return

        def add(first: int) -> None:
            rows = slice(first * lanes, (first + _TILES_AT_ONCE) * lanes)
            targets = Targets(tiles.head[first : first + _TILES_AT_ONCE], tiles.tail[rows].tocsc())
            part = outputs[:, rows]
            for start in range(0, len(chosen), _SOURCES_AT_ONCE):
                run = slice(start, start + _SOURCES_AT_ONCE)
                part += (weights[run].T @ self.block(chosen[run], targets))[:, : part.shape[1]]

        with serial_blas():
            parallel_map(add, range(0, len(tiles.head), _TILES_AT_ONCE))


@dataclass(frozen=True)
class SparseFrame:
    """Like `Frame`. Its points are always in float64."""

    kernel: Kernel
    centre: Floats
    in_head: Ints

    @classmethod
    def of(cls, kernel: Kernel, matrix: SparseMatrix) -> SparseFrame:
        filled = np.bincount(matrix.deviations.indices, minlength=matrix.shape[1])
        commonest = np.argsort(-filled, kind="stable")[:_MOST_IN_HEAD]
        return cls(kernel, matrix.base, commonest[filled[commonest] > _COMMON * len(matrix)])

    def prepare(self, matrix: Matrix, chosen: Ints | None = None, dtype: Any = None) -> SparsePoints:
        kernel, deviations = self.kernel, SparseMatrix.about(self.centre, matrix).deviations
        deviations = deviations if chosen is None else deviations[chosen]
        degree, factor = kernel.degree, kernel.gamma if kernel.name == "poly" else 1.0
        squares = deviations.power(2).sum(axis=1)
        if kernel.name == "rbf":
            degree, factor = RBF, 2 * kernel.gamma / math.log(2)
            additive = -factor / 2 * squares
        elif kernel.is_linear:
            degree, additive = 1, np.zeros(len(squares))
        else:  # With c the centre, (c + x)·(c + z) = x·z + (c·x + c·c/2) + (c·z + c·c/2).
            additive = factor * (deviations @ self.centre + np.square(self.centre).sum() / 2) + kernel.coef0 / 2
        tail = deviations * math.sqrt(factor)
        head = np.column_stack([tail[:, self.in_head].toarray(order="C"), additive])
        tail.data[np.isin(tail.indices, self.in_head)] = 0
        tail.eliminate_zeros()
        rows = np.column_stack([np.sqrt(factor * squares), additive])
        return SparsePoints(rows, Form(degree, 0, dense=True), Points(head, Form(1, 0, dense=False)), tail)
