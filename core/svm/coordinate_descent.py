"""A start for a linear kernel on sparse rows, by dual coordinate descent (Hsieh and others, 2008).

With the weight vector w = Σ β·x at hand, a row's gradient y − w·x takes only its own few entries, and so does
moving its β. No kernel value is needed, and a sweep over the rows takes time linear in the data.

Moving one β at a time breaks the constraint Σβ = 0. So that is enforced by the method of multipliers: the objective
gets a penalty of ½·r·(Σβ)², and after each sweep the bias, which is the multiplier, rises by a share of r·Σβ.
"""

import numpy as np

from ..arrays import Floats
from ..runtime.compiled import compiled, scramble
from .dual import MIN_CURVATURE, Dual
from .sparse import Compressed, SparsePoints

_MOST_SWEEPS = 2000
"""In full sweeps' worth of rows. By then the problem is ill-conditioned, and SMO does better."""
_PENALTY = 0.1
"""The r above, as a share of the rows' mean squared length."""
_BIAS_RATE = 0.5


def sparse_linear_start(points: SparsePoints, dual: Dual, tolerance: float) -> Floats:
    """Each row's alpha, usually optimal as it stands. `dual` is at 0, and is overwritten."""
    squares = np.square(points.rows[:, 0])
    penalty = max(_PENALTY * float(squares.mean()), MIN_CURVATURE)
    _descend(Compressed.of(points.tail), np.zeros(points.tail.shape[1]), squares, penalty, dual, 0.4 * tolerance)
    return np.abs(dual.beta)


@compiled
def _descend(rows: Compressed, normal: Floats, squares: Floats, penalty: float, dual: Dual, tolerance: float) -> None:
    beta, signs, lower, upper = dual  # At β = 0, the gradient is the signs.
    order = np.arange(len(beta))
    active = len(order)
    bias = 0.0
    total = 0.0
    last_worst = np.inf
    checked_at = np.inf
    visits = 0
    while visits < _MOST_SWEEPS * len(order):
        was_full = active == len(order)
        worst = 0.0
        position = 0
        while position < active:
            # Sweeping in a new random order each time converges far sooner than in a fixed one.
            drawn = position + np.int64(scramble(visits, position) % np.uint64(active - position))
            row = order[drawn]
            order[drawn] = order[position]
            order[position] = row
            visits += 1

            gradient = signs[row] - bias - penalty * total
            for entry in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
                gradient -= rows.values[entry] * normal[np.uint64(rows.indices[entry])]
            is_stuck = beta[row] == (upper[row] if gradient > 0 else lower[row])
            if is_stuck and abs(gradient) > last_worst:  # It is pressed firmly to its bound, so it is set aside.
                active -= 1
                order[position] = order[active]
                order[active] = row
                continue
            position += 1
            if not is_stuck:
                worst = max(worst, abs(gradient))
                moved = min(max(beta[row] + gradient / (squares[row] + penalty), lower[row]), upper[row])
                change = moved - beta[row]
                beta[row] = moved
                total += change
                for entry in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
                    normal[np.uint64(rows.indices[entry])] += change * rows.values[entry]

        bias += _BIAS_RATE * penalty * total
        # Removing what is left of Σβ will shift gradients by up to that times a row's squared length.
        last_worst = max(worst, abs(total) * penalty / _PENALTY)
        if was_full:
            if last_worst <= tolerance:
                return
            checked_at = last_worst
        if last_worst <= max(tolerance, 0.05 * checked_at):  # Rows that were set aside may be wanted again by now.
            active = len(order)
        visits += 1
