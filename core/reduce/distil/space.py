"""The coordinates in which rows move, and the kernel in them."""

from typing import Any

import numpy as np

from ...arrays import Floats
from ...arrays.matrices import Matrix, SparseMatrix
from ...svm import Kernel

Rows = Any
"""Rows in these coordinates: a float32 array, or a scipy `csr_array`."""


class Space:
    """Encoded rows less an origin, in float32. Without the shift, a large common offset would use up the digits.

    Attributes
    ----------
    rows : Rows
        All the training rows.
    squares : array of shape (rows,)
        Their squared lengths.
    """

    def __init__(self, matrix: Matrix, kernel: Kernel) -> None:
        self._kernel = kernel
        if isinstance(matrix, SparseMatrix):
            self.origin = matrix.base
            self.rows: Rows = matrix.deviations.astype(np.float32)
            self.squares = self.rows.power(2).sum(axis=1)
        else:
            self.origin = matrix.mean(axis=0)
            self.rows = self.coordinates(matrix)
            self.squares = squared_lengths(self.rows)

    def coordinates(self, encoded: Floats) -> Floats:
        return np.subtract(encoded, self.origin, out=np.empty(encoded.shape, np.float32), casting="same_kind")

    def kernel(self, rows: Rows, squares: Floats, kept: Floats) -> tuple[Floats, Floats | float]:
        """K(x, z) for each of the rows x and each kept row z, and its slope in x·z."""
        values = np.ascontiguousarray(rows @ kept.T)
        if self._kernel.name == "linear":  # The shift changes only the bias.
            return values, 1.0
        gamma = float(self._kernel.gamma)
        if self._kernel.name == "rbf":
            values *= 2 * gamma
            values -= gamma * squares[:, None]
            values -= gamma * squared_lengths(kept)
            # Below the floor lie denormal numbers, on which arithmetic is very slow.
            np.exp(values.clip(-30, 0, out=values), out=values)
            return values, values
        # A polynomial depends on the origin c, so it is put back: (x + c)·(z + c).
        values += (rows @ self.origin)[:, None]
        values += kept @ self.origin + self.origin @ self.origin
        values *= gamma
        values += self._kernel.coef0
        lower_power = values ** (self._kernel.degree - 1)
        return lower_power * values, lower_power

    def pull(self, rows: Rows, kept: Floats, d_products: Floats) -> Floats:
        """The gradient in the kept rows, up to a constant factor, given that in K times its slope."""
        gradient: Floats = d_products.T @ rows
        if self._kernel.name == "rbf":
            gradient -= d_products.sum(axis=0)[:, None] * kept
        elif self._kernel.name == "poly":
            gradient += d_products.sum(axis=0)[:, None] * self.origin
        return gradient


def squared_lengths(rows: Floats) -> Floats:
    return np.asarray(np.einsum("rc,rc->r", rows, rows))
