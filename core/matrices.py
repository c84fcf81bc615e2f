"""The matrix that algorithms work on: a plain array or, for thousands of columns that seldom vary, a sparse one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import limits
from .arrays import Floats, Ints

_WIDE = 1000
_MOSTLY_ZEROS = 0.05


def is_wide(columns: int) -> bool:
    """With fewer columns, dense arithmetic is quicker however many are zero."""
    return columns >= _WIDE


def is_best_sparse(shape: tuple[int, ...], filled: int) -> bool:
    return is_wide(shape[1]) and filled < _MOSTLY_ZEROS * shape[0] * shape[1]


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """Rows that each differ from `base` in a few columns. Unlike a plain sparse array, it stays sparse if centred."""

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

        A column that is mostly stored is based on its median. Timestamps, based on 0, would lose their digits.
        """
        full = np.flatnonzero(2 * np.bincount(stored.indices, minlength=len(others)) > stored.shape[0])
        block, cells = np.tile(others[full], (stored.shape[0], 1)), stored[:, full].tocoo()
        block[cells.row, cells.col] = cells.data
        deviations, base = stored.copy(), others.copy()
        deviations.data -= others[deviations.indices]
        base[full] = np.median(block, axis=0) if len(full) else 0
        return cls(_with_columns(deviations, full, block - base[full]), base)

    @classmethod
    def about(cls, base: Floats, matrix: Matrix) -> SparseMatrix:
        """The same rows, as deviations from this base."""
        from scipy.sparse import csr_array

        if not isinstance(matrix, SparseMatrix):
            return cls(csr_array(matrix - base), base)
        if not len(moved := np.flatnonzero(matrix.base != base)):
            return matrix
        block = matrix.deviations[:, moved].toarray() + (matrix.base - base)[moved]
        return cls(_with_columns(matrix.deviations.copy(), moved, block), base)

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
        squares = self.deviations.power(2).sum(axis=1) + np.square(self.base).sum()
        return np.asarray(squares + 2 * (self.deviations @ self.base))


def _with_columns(rows: Any, columns: Ints, block: Floats) -> Any:
    """Uses up `rows`."""
    rows.data[np.isin(rows.indices, columns)] = 0
    lines, places = np.nonzero(block)
    changed = rows + type(rows)((block[lines, places], (lines, columns[places])), shape=rows.shape)
    changed.sum_duplicates()
    changed.eliminate_zeros()
    return changed


Matrix = Floats | SparseMatrix


def dense(matrix: Matrix) -> Floats:
    if not isinstance(matrix, SparseMatrix):
        return matrix
    limits.DENSE_CELLS.check(len(matrix) * matrix.shape[1])
    values: Floats = matrix.deviations.toarray()
    values += matrix.base
    return values
