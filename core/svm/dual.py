"""The dual problem's state, and its optimality conditions.

The dual is kept in signed form. With β = y·α for labels y of ±1,

    maximise y·β − ½ βᵀKβ    subject to    Σβ = 0  and  lower ≤ β ≤ upper,

where a row's bounds are 0 and y × its cost. The objective's *gradient* is y − Kβ.

To keep Σβ at 0, one β can rise only if another falls. That pays if the first has the larger gradient. So let
`max_up` be the largest gradient among rows whose β can rise, and `min_down` the smallest among rows whose β can
fall. Their difference is the *gap*, and a solution is optimal to a tolerance once the gap is within it. This is
LIBSVM's stopping rule. A row strictly between its bounds is *free*, and at the optimum its gradient is the intercept.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..runtime.compiled import compiled

MIN_CURVATURE = 1e-12
"""The least curvature assumed along a step, as in LIBSVM. Between two equal rows there is none to divide by."""


class Dual(NamedTuple):
    """One value per row in each array. The solver updates `beta` and `gradient` in place."""

    beta: Floats
    gradient: Floats
    lower: Floats
    upper: Floats

    def take(self, rows: Ints) -> Dual:
        """A copy of these rows' state."""
        return Dual(*(array[rows] for array in self))


@compiled
def extreme_gradients(dual: Dual) -> tuple[float, float]:
    """`max_up` and `min_down`, whose difference is the gap."""
    beta, gradient, lower, upper = dual
    max_up = -np.inf
    min_down = np.inf
    for row in range(len(beta)):
        value = gradient[row]
        up = value if beta[row] < upper[row] else -np.inf
        down = value if beta[row] > lower[row] else np.inf
        max_up = up if up > max_up else max_up
        min_down = down if down < min_down else min_down
    return max_up, min_down


@compiled
def intercept(dual: Dual) -> float:
    """As LIBSVM defines it: the mean gradient of the free rows or, if there are none, the middle of the gap."""
    total = 0.0
    count = 0
    for row, beta in enumerate(dual.beta):
        if dual.lower[row] < beta < dual.upper[row]:
            total += dual.gradient[row]
            count += 1
    if count:
        return total / count
    max_up, min_down = extreme_gradients(dual)
    return (max_up + min_down) / 2


@compiled
def possible_violators(dual: Dual, low: float, high: float) -> Ints:
    """The rows that would break their optimality condition for some intercept from `low` to `high`."""
    beta, gradient, lower, upper = dual
    rows = np.empty(len(beta), np.int64)
    count = 0
    for row in range(len(beta)):
        # Writing every row, and using & and | for `and` and `or`, compiles to no jump that could be mispredicted.
        rows[count] = row
        would_rise = (beta[row] < upper[row]) & (gradient[row] >= low)
        would_fall = (beta[row] > lower[row]) & (gradient[row] <= high)
        if would_rise | would_fall:
            count += 1
    return rows[:count]
