"""From a solution within the tolerance to the optimum itself.

Two solvers stop at different points within the tolerance, so `kernel="linear"` and the same kernel as a function would
agree in about three digits. On a small example, which a person may check by hand, that looks like a fault. But once it
is known which rows are free (see `dual.py`), their β and the intercept b solve a linear system:

    K·β + b = y  on the free rows,    Σβ = 0.
"""

from itertools import combinations

import numpy as np

from ..arrays import Floats, Ints
from .dual import Dual, extreme_gradients
from .machine import OneAgainstOne

_MOST_ROWS = 200
_MOST_CLASSES = 4
"""Beyond these, the step would add noticeably to a fit's time."""
_GAP_AT_OPTIMUM = 1e-9


def is_small(row_count: int, class_count: int) -> bool:
    """Whether a problem is worth solving exactly."""
    return row_count <= _MOST_ROWS and class_count <= _MOST_CLASSES


def optimum(
    machine: OneAgainstOne, support: Ints, gram: Floats, classes: Ints, costs: Floats
) -> tuple[Floats, Floats] | None:
    """The exact coefficients and intercepts, or None if the machine's free rows are not those of the optimum."""
    coefficients = np.zeros((len(machine.coefficients), len(classes)))
    coefficients[:, support] = machine.coefficients
    intercepts = machine.intercepts.copy()
    for number, (first, second) in enumerate(combinations(range(len(machine.counts)), 2)):
        is_first = classes == first
        is_second = classes == second
        signs = 1.0 * is_first - is_second  # It is 0 for the other classes, which fixes their β at 0.
        beta = coefficients[second - 1] * is_first + coefficients[first] * is_second
        intercept = _solve_pair(gram, signs, costs, beta)
        if intercept is None:
            return None
        intercepts[number] = intercept
        np.copyto(coefficients[second - 1], beta, where=is_first)
        np.copyto(coefficients[first], beta, where=is_second)
    return coefficients[:, support], intercepts


def _solve_pair(gram: Floats, signs: Floats, costs: Floats, beta: Floats) -> float | None:
    """Move `beta` in place. The intercept, if that is then the optimum."""
    free = np.flatnonzero((beta != 0) & (np.abs(beta) < costs))
    system = np.ones((len(free) + 1, len(free) + 1))
    system[:-1, :-1] = gram[free][:, free]
    system[-1, -1] = 0
    try:  # Solving for the change in β leaves one that is exact already as it is.
        solution = np.linalg.solve(system, np.append(signs[free] - gram[free] @ beta, 0))
    except np.linalg.LinAlgError:
        return None
    beta[free] += solution[:-1]

    bounds = signs * costs
    dual = Dual(beta, signs - gram @ beta, np.minimum(bounds, 0), np.maximum(bounds, 0))
    max_up, min_down = extreme_gradients(dual)
    is_feasible = ((dual.lower <= beta) & (beta <= dual.upper)).all()
    return float(solution[-1]) if is_feasible and max_up - min_down <= _GAP_AT_OPTIMUM else None
