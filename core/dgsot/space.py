"""The coordinates in which a tree is grown."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..arrays.matrices import Matrix, SparseMatrix, dense, is_wide
from ..runtime.parallel import serial_blas

_AXES = 128
"""The directions that are kept of wide data."""
_ROWS_FOR_AXES = 5000
_ROWS_FOR_ORIGIN = 15


@dataclass(frozen=True, eq=False)
class Space:
    """A map between rows and the float32 coordinates that a tree works in.

    Rows are centred, since float32 would otherwise spend its digits on a large common offset. Wide rows are also
    projected onto their directions of most variance, which keeps distances cheap.
    """

    origin: Floats
    axes: Floats | None = None
    """The directions, as orthonormal columns; None if rows are not projected."""

    @classmethod
    def of(cls, matrix: Matrix) -> Space:
        if isinstance(matrix, SparseMatrix):
            origin = matrix.base
        else:
            origin = np.median(matrix[:: 1 + len(matrix) // _ROWS_FOR_ORIGIN], axis=0).astype(np.float64)
        if not is_wide(matrix.shape[1]):
            return cls(origin)
        return cls(origin, _leading_axes(matrix[:: 1 + len(matrix) // _ROWS_FOR_AXES] - origin))

    def coordinates(self, matrix: Matrix) -> Floats:
        """The rows in this space."""
        if self.axes is None:
            return np.subtract(dense(matrix), self.origin, out=np.empty(matrix.shape, np.float32), casting="same_kind")
        with serial_blas():
            return (matrix @ self.axes - self.origin @ self.axes).astype(np.float32, order="C")

    def rows(self, coordinates: Floats) -> Floats:
        """Points of this space, such as centroids, in the original columns."""
        if self.axes is None:
            return coordinates + self.origin
        with serial_blas():
            return coordinates @ self.axes.T + self.origin

    def narrow_rows(self, coordinates: Floats) -> Floats:
        """Rows with the same dot products as `rows` gives, and so the same kernel values, in few columns."""
        if self.axes is None:
            return self.rows(coordinates)
        # The origin has a part along the axes, and a part across them that is the same for every row. One more
        # column holds the length of the second.
        along = np.einsum("c,ca->a", self.origin, self.axes)
        across = np.sqrt(max(0.0, np.square(self.origin).sum() - np.square(along).sum()))
        return np.column_stack([coordinates + along, np.full(len(coordinates), across)])


def _leading_axes(rows: Matrix) -> Floats:
    """Random mixtures of the rows, turned towards the directions of most variance by one power iteration."""
    with serial_blas():
        mixtures = np.random.default_rng(0).standard_normal((_AXES, len(rows))) @ rows
        projections = _orthonormal(rows @ _orthonormal(mixtures.T))
        return _orthonormal((projections.T @ rows).T)


def _orthonormal(columns: Floats) -> Floats:
    """An orthonormal basis for the columns' span. Their Gram matrix gives it several times sooner than QR would."""
    eigenvalues, eigenvectors = np.linalg.eigh(columns.T @ columns)
    above_rounding = eigenvalues > 1e-13 * eigenvalues[-1]
    if not above_rounding.any():
        return np.zeros((len(columns), 1))
    return np.asarray(columns @ (eigenvectors[:, above_rounding] / np.sqrt(eigenvalues[above_rounding])))
