"""The arithmetic of the guide's Newton steps: its loss, the direction of a step, and its length.

The loss is the hinge, max(0, 1 − margin), with its corner replaced by a parabola over 1 ± `half_width`:

    margin                  slope          curvature
    below 1 − half_width    −1             0
    in between              from −1 to 0   1 / (2·half_width)
    above 1 + half_width    0              0
"""

import numpy as np

from ..arrays import Floats
from ..runtime.compiled import compiled

_MAX_SEARCH_STEPS = 30


@compiled
def dual_shares(margins: Floats, half_width: float) -> Floats:
    """Minus the loss's slope at each margin. At the minimum, it is the row's alpha as a share of its cost."""
    return np.minimum(1.0, np.maximum(0.0, (1 + half_width - margins) / (2 * half_width)))


def newton_direction(hessian: Floats, gradient: Floats) -> Floats:
    """−hessian⁻¹·gradient. The Hessian's diagonal is raised, in place, until it is positive definite."""
    diagonal = hessian.diagonal().copy()
    ridge = 1e-12
    while True:
        np.fill_diagonal(hessian, diagonal * (1 + ridge) + ridge)
        try:
            # Not scipy's `cho_solve`: if scipy's BLAS is denied memory, it tries again for ever. The transpose
            # is the same matrix, in the column order that LAPACK reads.
            factor = np.linalg.cholesky(hessian.T)
        except np.linalg.LinAlgError:  # A polynomial kernel with a negative coef0 is indefinite.
            ridge *= 100
        else:
            return _solve_with_cholesky(factor, -gradient)


@compiled
def _solve_with_cholesky(lower: Floats, target: Floats) -> Floats:
    """x with lower · lowerᵀ · x = target, by forward and then back substitution."""
    x = target.copy()
    for row in range(len(x)):
        known = 0.0
        for column in range(row):
            known += lower[row, column] * x[column]
        x[row] = (x[row] - known) / lower[row, row]
    for row in range(len(x) - 1, -1, -1):
        value = x[row] / lower[row, row]
        x[row] = value
        for column in range(row):
            x[column] -= lower[row, column] * value
    return x


@compiled
def line_search(
    margins: Floats, change: Floats, costs: Floats, half_width: float, penalty_slope: float, penalty_curvature: float
) -> float:
    """The step length that minimises the objective, when a step of length 1 adds `change` to the margins.

    This is Newton's method in one dimension, kept within a bracket that is known to hold the minimum.
    """
    low = 0.0
    high = np.inf
    length = 1.0
    for _ in range(_MAX_SEARCH_STEPS):
        slope = penalty_slope + length * penalty_curvature
        curvature = penalty_curvature
        for row in range(len(margins)):
            share = (1 + half_width - margins[row] - length * change[row]) / (2 * half_width)
            slope -= costs[row] * change[row] * min(1.0, max(0.0, share))
            # Computed for every row and then chosen, with & for `and`, so that the loop is vectorised.
            row_curvature = costs[row] * change[row] ** 2 / (2 * half_width)
            curvature += row_curvature if (share > 0) & (share < 1) else 0.0
        if slope < 0:
            low = length
        else:
            high = length
        estimate = length - slope / curvature
        if abs(estimate - length) <= 1e-3 * length:
            break
        # An estimate outside the bracket gives way to bisection, or to doubling while there is no upper end.
        length = estimate if low < estimate < high else min(2 * length, (low + high) / 2)
    return length
