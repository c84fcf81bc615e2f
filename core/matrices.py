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
    def about(cls, base: Floats, matrix: Matrix) -> SparseMatrix:
        """The same rows, as deviations from this base."""
        from scipy.sparse import csr_array

        if isinstance(matrix, SparseMatrix) and np.array_equal(matrix.base, base):
            return matrix
        return cls(csr_array(dense(matrix) - base), base)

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


Matrix = Floats | SparseMatrix


def dense(matrix: Matrix) -> Floats:
    if not isinstance(matrix, SparseMatrix):
        return matrix
    limits.DENSE_CELLS.check(len(matrix) * matrix.shape[1])
    values: Floats = matrix.deviations.toarray()
    values += matrix.base
    return values
