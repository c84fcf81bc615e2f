"""The matrix that algorithms work on: a plain array or, for thousands of columns that seldom vary, a sparse one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..runtime import limits
from . import Floats, Ints

_WIDE_COLUMNS = 1000
_MAX_SPARSE_DENSITY = 0.05


def is_wide(columns: int) -> bool:
    """Whether sparse storage can pay. With fewer columns, dense arithmetic is quicker however many are zero."""
    return columns >= _WIDE_COLUMNS


def is_best_sparse(shape: tuple[int, ...], filled: int) -> bool:
    """Whether a matrix with this many non-zero cells should be kept sparse."""
    return is_wide(shape[1]) and is_mostly_zeros(shape, filled)


def is_mostly_zeros(shape: tuple[int, ...], filled: int) -> bool:
    return filled < _MAX_SPARSE_DENSITY * shape[0] * shape[1]


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """Rows that each differ from `base` in a few columns: row i is `base + deviations[i]`.

    Unlike a plain sparse array, it stays sparse if centred, since that changes only the base.
    """

    deviations: Any
    """A scipy `csr_array`."""
    base: Floats

    __array_ufunc__ = None  # Makes numpy leave `array @ self` to `__rmatmul__`.

    def __post_init__(self) -> None:
        if self.deviations.format != "csr" or self.base.shape != self.shape[1:]:
            raise ValueError("the sparse matrix's parts do not fit together")

    @classmethod
    def of(cls, stored: Any, others: Floats) -> SparseMatrix:
        """From a `csr_array` of some cells, and for each column the value of all its other cells.

        A column that is mostly stored, with values beyond 1, takes its median as its base. Otherwise large, close
        values such as timestamps would all deviate hugely, and the differences would be lost to rounding.
        """
        row_count = stored.shape[0]
        deviations = stored.copy()
        deviations.data -= others[deviations.indices]
        stored_per_column = np.bincount(stored.indices, minlength=len(others))
        is_large = np.bincount(stored.indices, np.abs(deviations.data), len(others)) > row_count
        full_columns = np.flatnonzero((2 * stored_per_column > row_count) & is_large)
        if not len(full_columns):
            deviations.eliminate_zeros()
            return cls(deviations, others.copy())

        full_values = np.tile(others[full_columns], (row_count, 1))
        cells = stored[:, full_columns].tocoo()
        full_values[cells.row, cells.col] = cells.data

        base = others.copy()
        base[full_columns] = np.median(full_values, axis=0)
        return cls(_replace_columns(deviations, full_columns, full_values - base[full_columns]), base)

    @classmethod
    def about(cls, base: Floats, matrix: Matrix) -> SparseMatrix:
        """The same rows, as deviations from this base."""
        from scipy.sparse import csr_array

        if not isinstance(matrix, SparseMatrix):
            return cls(csr_array(matrix - base), base)
        moved = np.flatnonzero(matrix.base != base)
        if not len(moved):
            return matrix
        block = matrix.deviations[:, moved].toarray() + (matrix.base - base)[moved]
        return cls(_replace_columns(matrix.deviations.copy(), moved, block), base)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.deviations.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Ints | slice) -> SparseMatrix:
        return SparseMatrix(self.deviations[rows], self.base)

    def __sub__(self, row: Floats) -> SparseMatrix:
        return SparseMatrix(self.deviations, self.base - row)

    def __matmul__(self, other: Floats) -> Floats:
        return np.asarray(self.deviations @ other + self.base @ other)

    def __rmatmul__(self, other: Floats) -> Floats:
        return np.asarray(other @ self.deviations + np.multiply.outer(other.sum(axis=-1), self.base))

    def squared_lengths(self) -> Floats:
        """Each row's |base + deviation|², expanded so that no row is made dense."""
        squares = self.deviations.power(2).sum(axis=1) + np.square(self.base).sum()
        return np.asarray(squares + 2 * (self.deviations @ self.base))


def _replace_columns(rows: Any, columns: Ints, block: Floats) -> Any:
    """The `csr_array` with these columns taken from the dense `block`. `rows` is overwritten on the way."""
    rows.data[np.isin(rows.indices, columns)] = 0
    block_rows, block_columns = np.nonzero(block)
    positions = (block_rows, columns[block_columns])
    changed = rows + type(rows)((block[block_rows, block_columns], positions), shape=rows.shape)
    changed.sum_duplicates()
    changed.eliminate_zeros()
    return changed


Matrix = Floats | SparseMatrix


def dense(matrix: Matrix) -> Floats:
    """The matrix as a plain array, if that is within the limit on cells."""
    if not isinstance(matrix, SparseMatrix):
        return matrix
    limits.DENSE_CELLS.check(len(matrix) * matrix.shape[1])
    values: Floats = matrix.deviations.toarray()
    values += matrix.base
    return values
