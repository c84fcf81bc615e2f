"""The coordinates in which a tree is grown."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..matrices import Matrix, SparseMatrix, dense, is_wide
from ..parallel import serial_blas

_AXES = 128
_MOST_ROWS = 5000
"""From which the axes are found."""


@dataclass(frozen=True, eq=False)
class Space:
    """Centred, or a far offset would cost float32 its digits. Of wide data, only the leading directions count."""

    origin: Floats
    axes: Floats | None = None
    """Orthonormal columns."""

    @classmethod
    def of(cls, matrix: Matrix) -> "Space":
        few = matrix[:: 1 + len(matrix) // 15]
        origin = few.base if isinstance(few, SparseMatrix) else np.median(few, axis=0).astype(np.float64)
        if not is_wide(matrix.shape[1]):
            return cls(origin)
        return cls(origin, _leading_axes(matrix[:: 1 + len(matrix) // _MOST_ROWS] - origin))

    def coordinates(self, matrix: Matrix) -> Floats:
        if self.axes is None:
            return np.subtract(dense(matrix), self.origin, out=np.empty(matrix.shape, np.float32), casting="same_kind")
        with serial_blas():
            return (matrix @ self.axes - self.origin @ self.axes).astype(np.float32, order="C")

    def rows(self, coordinates: Floats) -> Floats:
        if self.axes is None:
            return coordinates + self.origin
        with serial_blas():
            return coordinates @ self.axes.T + self.origin

    def narrow_rows(self, coordinates: Floats) -> Floats:
        """Rows with the same dot products as `rows` gives, and so the same kernel values, in few columns."""
        if self.axes is None:
            return self.rows(coordinates)
        along = np.einsum("c,ca->a", self.origin, self.axes)
        across = np.sqrt(max(0.0, np.square(self.origin).sum() - np.square(along).sum()))
        return np.column_stack([coordinates + along, np.full(len(coordinates), across)])


def _leading_axes(rows: Matrix) -> Floats:
    """Random mixtures of the rows, turned towards the directions of most variance by one power iteration."""
    with serial_blas():
        axes = _orthonormal((np.random.default_rng(0).standard_normal((_AXES, len(rows))) @ rows).T)
        return _orthonormal((_orthonormal(rows @ axes).T @ rows).T)


def _orthonormal(columns: Floats) -> Floats:
    """Several times quicker than a QR decomposition, and drops what rounding alone spans."""
    variances, turns = np.linalg.eigh(columns.T @ columns)
    real = variances > 1e-13 * variances[-1]
    return columns @ (turns[:, real] / np.sqrt(variances[real])) if real.any() else np.zeros((len(columns), 1))
