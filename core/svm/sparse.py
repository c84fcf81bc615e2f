"""The kernel between rows that are wide and mostly zeros, such as word counts.

The few columns that many rows fill make the *head*, which goes through the dense routines. In the *tail*,
the rest, two rows seldom share a column, so only the pairs that do are visited. The two parts add up to the t
of the formula in `blocks.py`, and 2**t or t**degree is then taken.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..arrays.matrices import Matrix, SparseMatrix
from ..runtime.compiled import compiled
from ..runtime.parallel import parallel_map, parallel_ranges, serial_blas
from .blocks import finish_kernel
from .expansion import Expansion
from .layout import Form
from .points import Points

_MAX_HEAD_COLUMNS = 256
_MIN_HEAD_DENSITY = 1 / 8
"""The share of the rows that must fill a column of the head."""
_VALUES_PER_BLOCK = 1_000_000
"""Sums are made from blocks of kernel values of about this size, which is small enough to stay in the cache."""
_LEAST_SOURCES_PER_BLOCK = 8
_MOST_SOURCES_PER_BLOCK = 64
"""A block's terms are summed in the rows' own precision, so they must be few."""
_BLOCKS_AT_ONCE = 32
_WORK_PER_VALUE = 20


class SparseTiles(NamedTuple):
    """Sparse rows laid out as targets."""

    head: Floats
    """As tiles."""
    tail: Any
    """A scipy `csc_array`."""


class Compressed(NamedTuple):
    """The arrays of a scipy matrix that is compressed by row or by column, in a form that numba takes."""

    starts: Ints
    indices: Ints
    values: Floats

    @classmethod
    def of(cls, matrix: Any) -> Compressed:
        return cls(matrix.indptr, matrix.indices, matrix.data)


@compiled
def _finish_block(sources: Compressed, chosen: Ints, targets: Compressed, degree: int, block: Floats) -> None:
    """Add the tail's dot products to the head's share of t, and take the kernel.

    The sources are compressed by row, and the targets by column.
    """
    source_starts, source_columns, source_values = sources
    column_starts, target_rows, target_values = targets
    for position, source in enumerate(chosen):
        values = block[position]
        for entry in range(source_starts[source], source_starts[source + 1]):
            column = source_columns[entry]
            value = source_values[entry]
            for match in range(np.uint64(column_starts[column]), np.uint64(column_starts[column + 1])):
                values[np.uint64(target_rows[match])] += value * target_values[match]
        finish_kernel(values, degree)


@dataclass(frozen=True)
class SparsePoints(Points):
    """Prepared sparse rows.

    `rows` hold only each row's differenced columns, the length of the rest and its additive term, from which the
    solver gets K(x, x). The form is always dense, which makes the solver ask `block` for all other kernel values.
    """

    head: Points
    tail: Any
    """A scipy `csr_array`, empty in the head's columns."""

    def take(self, chosen: Ints) -> SparsePoints:
        return SparsePoints(self.rows[chosen], self.form, self.head.take(chosen), self.tail[chosen])

    def tiles(self, chosen: Ints | None = None) -> Any:
        return SparseTiles(self.head.tiles(chosen), (self.tail if chosen is None else self.tail[chosen]).tocsc())

    def sums(self, weights: Floats, targets: Ints) -> Floats:
        if self.form.degree == 1:  # Laying the targets out would take longer than the sums.
            return np.asarray(self.tail @ (weights @ self.tail))[targets]
        return super().sums(weights, targets)

    def block(self, chosen: Ints, tiles: Any, buffer: Floats | None = None) -> Floats:
        block = self.head.block(chosen, tiles.head, buffer)
        sources = Compressed.of(self.tail)
        targets = Compressed.of(tiles.tail)
        parallel_ranges(
            lambda start, stop: _finish_block(
                sources, chosen[start:stop], targets, self.form.degree, block[start:stop]
            ),
            len(chosen),
            work=_WORK_PER_VALUE * block.size,
        )
        return block

    def add_sums(self, chosen: Ints, weights: Floats, tiles: Any, sums: Floats) -> None:
        if not len(chosen):
            return
        weights = weights.reshape(len(chosen), -1)
        outputs = np.atleast_2d(sums)
        if self.form.degree == 1:  # Σ w·(z·x) = (Σ w·z)·x, and there is no head.
            outputs += (tiles.tail @ (self.tail[chosen].T @ weights)).T
            return
        padded = tiles.head.shape[0] * tiles.head.shape[2]
        step = max(_LEAST_SOURCES_PER_BLOCK, min(_MOST_SOURCES_PER_BLOCK, _VALUES_PER_BLOCK // padded))

        def batch_sums(start: int) -> Floats:
            block = self.block(chosen[start : start + step], tiles)
            return weights[start : start + step].T.astype(block.dtype) @ block

        starts = range(0, len(chosen), step)
        with serial_blas():
            for first in range(0, len(starts), _BLOCKS_AT_ONCE):
                for part in parallel_map(batch_sums, starts[first : first + _BLOCKS_AT_ONCE]):
                    outputs += part[:, : outputs.shape[1]]


@dataclass(frozen=True)
class SparseFrame:
    """Like `Frame`, for sparse rows. They are always centred, since only their deviations are sparse."""

    expansion: Expansion
    centre: Floats
    head_columns: Ints
    differenced: int
    """How many of the first head columns are so large that they are differenced, as in `Frame`."""

    @classmethod
    def of(cls, expansion: Expansion, matrix: SparseMatrix) -> SparseFrame:
        if expansion.degree == 1:  # Its sums need no kernel values, so a head would only be in the way.
            return cls(expansion, matrix.base, np.empty(0, np.int64), 0)
        deviations = matrix.deviations
        is_large = expansion.is_too_large_to_multiply(np.abs(deviations.data))
        large_cells = np.bincount(deviations.indices[is_large], deviations.data[is_large] ** 2)
        differenced = np.argsort(-large_cells, kind="stable")[
            : min(np.count_nonzero(large_cells), _MAX_HEAD_COLUMNS // 4)
        ]

        filled = np.bincount(deviations.indices, minlength=matrix.shape[1])
        filled[differenced] = 0
        common = np.flatnonzero(filled > _MIN_HEAD_DENSITY * len(matrix))
        commonest = common[np.argsort(-filled[common], kind="stable")[: _MAX_HEAD_COLUMNS - len(differenced)]]
        return cls(expansion, matrix.base, np.append(differenced, commonest), len(differenced))

    def prepare(self, matrix: Matrix, chosen: Ints | None = None, dtype: Any = np.float64) -> SparsePoints:
        """The chosen rows, by default all, in this frame."""
        expansion = self.expansion
        deviations = SparseMatrix.about(self.centre, matrix).deviations
        if chosen is not None:
            deviations = deviations[chosen]

        places = np.full(matrix.shape[1], -1)
        places[self.head_columns] = np.arange(len(self.head_columns))
        head = np.zeros((deviations.shape[0], len(self.head_columns) + 1), dtype)
        tail = deviations.astype(dtype, copy=True)
        scales = (math.sqrt(expansion.gain), math.sqrt(expansion.product_factor))
        scaled_squares = _split(Compressed.of(deviations), places, self.differenced, *scales, head, tail.data)
        tail.eliminate_zeros()

        additive = expansion.additive_terms(scaled_squares)
        if not expansion.allows_centring:
            # Put the centre c back: (c + x)·(c + z) = x·z + (c·x + c·c/2) + (c·z + c·c/2).
            additive += expansion.gain * (deviations @ self.centre + np.square(self.centre).sum() / 2)
        head[:, -1] = additive
        lengths = np.sqrt(expansion.product_factor * scaled_squares)
        rows = np.column_stack([head[:, : self.differenced], lengths, additive]).astype(dtype)
        # The head gives only its share of t, which is a kernel of degree 1.
        head_points = Points(head, Form(1, self.differenced, dense=False))
        return SparsePoints(rows, Form(expansion.degree, self.differenced, dense=True), head_points, tail)


@compiled
def _split(
    rows: Compressed, places: Ints, differenced: int, scale: float, product_scale: float, head: Floats, tail: Floats
) -> Floats:
    """Scale each entry into its column's place in the head, or else into the tail's values, leaving the other 0.

    Returns each row's gain·|x|² over its multiplied columns.
    """
    scaled_squares = np.zeros(len(head))
    for row in range(len(head)):
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            place = places[rows.indices[entry]]
            value = rows.values[entry] * scale
            if not 0 <= place < differenced:
                scaled_squares[row] += value * value
                value *= product_scale
            if place >= 0:
                head[row, place] = value
            tail[entry] = value if place < 0 else 0
    return scaled_squares
