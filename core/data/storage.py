"""Where a table's values are held: as blocks of columns or, if it is wide and mostly zeros, as a sparse array."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from ..arrays import Array, Floats, Ints
from ..arrays.matrices import is_best_sparse, is_wide
from ..runtime import limits

Content = Floats | int
"""A column's new values, or the position of a column to keep as it is."""

_MOST_BLOCKS = 32


@dataclass(frozen=True, eq=False)
class DenseStorage:
    """Blocks of adjacent columns. An edited table shares with the original all that the edit left alone."""

    blocks: tuple[Floats, ...]

    def __post_init__(self) -> None:
        if len({len(block) for block in self.blocks}) != 1:
            raise ValueError("the table's columns differ in length")
        for block in self.blocks:
            block.flags.writeable = False

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum([0, *(block.shape[1] for block in self.blocks)])

    @cached_property
    def _owners(self) -> list[int]:
        return [number for number, block in enumerate(self.blocks) for _ in range(block.shape[1])]

    @property
    def rows(self) -> int:
        return len(self.blocks[0])

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)

    def column(self, position: int) -> Floats:
        owner = self._owners[position]
        return self.blocks[owner][:, position - self._starts[owner]]

    def weighted_column(self, position: int, weights: Floats, total: float) -> tuple[Floats, Floats]:
        return self.column(position), weights

    def window(self, rows: slice) -> Floats:
        return self.blocks[0][rows] if len(self.blocks) == 1 else np.vstack([each[rows].T for each in self.blocks]).T

    def take(self, rows: Ints) -> DenseStorage:
        return DenseStorage(tuple(block.T.take(rows, axis=1).T for block in self.blocks))

    def edited(self, contents: Sequence[Content]) -> Storage:
        def run(place: int) -> tuple[int, int] | None:
            """The same for neighbours that were neighbours in one block, and for all new columns."""
            content = contents[place]
            return (self._owners[content], content - place) if isinstance(content, int) else None

        blocks: list[Floats] = []
        for source, members in groupby(range(len(contents)), run):
            places = list(members)
            if source is None:
                blocks.append(np.array([contents[place] for place in places], np.float64).T)
            else:
                owner, shift = source
                first = shift + places[0] - self._starts[owner]
                blocks.append(self.blocks[owner][:, first : first + len(places)])
        storage = DenseStorage(tuple(blocks))
        return storage if len(blocks) <= _MOST_BLOCKS else DenseStorage((storage.window(slice(None)),))

    def contents(self) -> Iterator[Array]:
        """Arrays that are equal just when two tables' values are."""
        return (column for block in self.blocks for column in block.T)


@dataclass(frozen=True, eq=False)
class SparseStorage:
    matrix: Any
    """A scipy `csc_array`. A missing value is stored, as NaN."""

    @property
    def rows(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def size(self) -> int:
        return int(self.matrix.nnz)

    def _entries(self, position: int) -> tuple[Ints, Floats]:
        start, stop = self.matrix.indptr[position : position + 2].tolist()
        return self.matrix.indices[start:stop], self.matrix.data[start:stop]

    def column(self, position: int) -> Floats:
        rows, values = self._entries(position)
        column = np.zeros(self.rows)
        column[rows] = values
        return column

    def weighted_column(self, position: int, weights: Floats, total: float) -> tuple[Floats, Floats]:
        """The zeros come as one value, with the rest of the weights' `total`."""
        rows, values = self._entries(position)
        weights = weights[rows]
        if len(rows) == self.rows:
            return values, weights
        return np.concatenate([values, [0.0]]), np.concatenate([weights, [max(0.0, total - weights.sum())]])

    def window(self, rows: slice) -> Floats:
        part = self.matrix[rows]
        limits.DENSE_CELLS.check(part.shape[0] * part.shape[1])
        return np.asarray(part.toarray(order="F"))

    def take(self, rows: Ints) -> SparseStorage:
        return SparseStorage(self.matrix[rows].sorted_indices())

    def edited(self, contents: Sequence[Content]) -> Storage:
        from scipy.sparse import csc_array, hstack

        new = np.array([content for content in contents if not isinstance(content, int)], np.float64)
        places = iter(range(self.matrix.shape[1], self.matrix.shape[1] + len(new)))
        both = hstack([self.matrix, csc_array(new.T)], "csc") if len(new) else self.matrix
        return stored(both[:, [content if isinstance(content, int) else next(places) for content in contents]])

    def contents(self) -> Iterator[Array]:
        yield from (self.matrix.indptr, self.matrix.indices, self.matrix.data)


Storage = DenseStorage | SparseStorage


def stored(values: Any) -> Storage:
    """An array, dense or sparse. The values alone decide how they are held, so a file's form changes no result."""
    rows, columns = values.shape
    is_dense = isinstance(values, np.ndarray)
    if is_wide(columns) and is_best_sparse(values.shape, int(np.count_nonzero(values if is_dense else values.data))):
        from scipy.sparse import csc_array

        matrix = csc_array(values, dtype=np.float64, copy=True)
        matrix.eliminate_zeros()
        matrix.sum_duplicates()
        return SparseStorage(matrix)
    if not is_dense:
        limits.CELLS.check(rows * columns)
    return DenseStorage((np.asfortranarray(values if is_dense else values.toarray(order="F"), np.float64),))
