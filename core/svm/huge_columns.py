"""A linear kernel on columns that dwarf the others, such as milliseconds since 1970 beside word counts.

Even in float64, x·z would then hold nothing of the other columns. But a weight on so wide a column is tiny, and its
penalty is next to nothing. It is still slight once the column is shrunk to a few times the others' size. So the
solver is given the column shrunk, which moves the solution far less than rounding would have.
"""

import numpy as np

from ..arrays import Floats
from ..arrays.matrices import Matrix, SparseMatrix

_HUGE = 1e10
"""Times the variance of all the lesser columns together."""
_SHRUNK = 30.0
_SAMPLE_ROWS = 256


def shrinking_factors(matrix: Matrix, mean_cost: float) -> Floats | None:
    """A factor for each column, or None if no column is huge."""
    variances: Floats
    if isinstance(matrix, SparseMatrix):
        cells = matrix.deviations
        variances = np.bincount(cells.indices, np.square(cells.data), matrix.shape[1]) / len(matrix)
    else:
        variances = matrix[:: 1 + len(matrix) // _SAMPLE_ROWS].var(axis=0)
    if not _HUGE < variances.max() * mean_cost < np.inf:
        return None
    ascending = np.sort(variances[variances > 0])
    # Below 1 / cost, a column's penalty is no longer slight.
    lesser = np.maximum(np.cumsum(ascending)[:-1], 1 / mean_cost)
    jumps = np.flatnonzero(ascending[1:] > _HUGE * lesser)
    if not len(jumps):
        return None
    ceiling = _SHRUNK * lesser[jumps[0]]
    return np.asarray(np.sqrt(ceiling / np.maximum(variances, ceiling)))


def scaled(matrix: Matrix, factors: Floats | None) -> Matrix:
    if factors is None:
        return matrix
    if isinstance(matrix, SparseMatrix):
        return SparseMatrix((matrix.deviations * factors).tocsr(), matrix.base * factors)
    return matrix * factors
