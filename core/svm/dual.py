"""The dual problem's state, and its optimality conditions.

The dual is kept in signed form. With β = y·α, maximise y·β − ½ βᵀKβ subject to Σβ = 0 and
lower ≤ β ≤ upper. The gradient is the *residual* y − Kβ. A solution is optimal to within the *gap*:
the largest residual among rows whose β can rise, less the smallest among rows whose β can fall.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled


class Dual(NamedTuple):
    beta: Floats
    residual: Floats
    lower: Floats
    upper: Floats

    def take(self, rows: Ints) -> "Dual":
        return Dual(*(array[rows] for array in self))

    def free(self) -> Ints:
        return np.flatnonzero((self.lower < self.beta) & (self.beta < self.upper))

    def bias(self) -> float:
        """The intercept, as LIBSVM defines it."""
        free = self.free()
        return float(self.residual[free].mean()) if len(free) else sum(extremes(self)) / 2


@compiled
def extremes(dual: Dual) -> tuple[float, float]:
    """The two residuals whose difference is the gap."""
    beta, residual, lower, upper = dual
    top, bottom = -np.inf, np.inf
    for row in range(len(beta)):
        value = residual[row]
        rising = value if beta[row] < upper[row] else -np.inf
        falling = value if beta[row] > lower[row] else np.inf
        top, bottom = rising if rising > top else top, falling if falling < bottom else bottom
    return top, bottom


@compiled
def unsettled(dual: Dual, low: float, high: float) -> Ints:
    """The rows that would break their optimality condition for some intercept from `low` to `high`."""
    beta, residual, lower, upper = dual
    rows, count = np.empty(len(beta) + 1, np.int64), 0
    for row in range(len(beta)):
        rows[count] = row
        rises = (beta[row] < upper[row]) & (residual[row] >= low)
        count += rises | ((beta[row] > lower[row]) & (residual[row] <= high))
    return rows[:count]
