"""Ridge logistic regression, by Newton's method with conjugate gradients.

scikit-learn's gives the same model, but takes longer to import than a network takes to train on 50,000 rows.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from ..arrays import Floats, Ints
from ..runtime.parallel import cache_sized, parallel_map

_MOST_STEPS = 100
_MOST_INNER_STEPS = 50
_TOLERANCE = 1e-4
"""On the largest entry of the mean loss's gradient."""


class Regression(NamedTuple):
    weights: Floats
    """A row per feature and a column per class."""
    intercepts: Floats
    converged: bool


class _Piece:
    """Some rows' share of the mean loss. Here a column is a row of the data, which keeps sums over classes quick."""

    def __init__(self, features: Floats, classes: Ints, shares: Floats) -> None:
        self._inputs, self._shares = np.vstack([features.T, np.ones(len(features))]), shares
        self._targets = classes, np.arange(len(classes))

    def move_to(self, solution: Floats) -> float:
        """The loss there."""
        logs = log_softmax(solution @ self._inputs, axis=0)
        self._probabilities = np.exp(logs)
        return -float(self._shares @ logs[self._targets])

    def gradient(self) -> Floats:
        excess = self._probabilities * self._shares
        excess[self._targets] -= self._shares
        return np.asarray(excess @ self._inputs.T)

    def hessian_times(self, direction: Floats) -> Floats:
        moved = direction @ self._inputs
        moved -= np.einsum("cr,cr->r", self._probabilities, moved)
        moved *= self._probabilities
        moved *= self._shares
        return moved @ self._inputs.T


def fit_logistic(features: Floats, classes: Ints, weights: Floats, ridge: float) -> Regression:
    """Minimise Σ weight · −log p(class) + ridge · |w|², w being the weights of the standardised features.

    Every class from 0 to the largest must have rows.
    """
    centre, spread, total = features.mean(axis=0), np.maximum(features.std(axis=0), 1e-6), weights.sum()
    pieces = [
        _Piece((features[rows] - centre) / spread, classes[rows], weights[rows] / total)
        for rows in cache_sized(*features.shape)
    ]
    # Two classes share one vector between them, half each, and its length is what is penalised.
    penalty = np.append(np.full(len(spread), (4 if classes.max() == 1 else 2) * ridge / total), 0)

    def move_to(trial: Floats) -> float:
        return sum(parallel_map(lambda piece: piece.move_to(trial), pieces), float((penalty * trial**2).sum() / 2))

    def hessian_times(direction: Floats) -> Floats:
        return sum(parallel_map(lambda piece: piece.hessian_times(direction), pieces), penalty * direction)

    solution = np.zeros((classes.max() + 1, len(penalty)))
    loss = move_to(solution)
    for _ in range(_MOST_STEPS):
        gradient = sum(parallel_map(_Piece.gradient, pieces), penalty * solution)
        if converged := bool(np.abs(gradient).max() <= _TOLERANCE):
            break
        step = _conjugate_gradients(hessian_times, -gradient)
        while (reached := move_to(solution + step)) > loss + 1e-4 * (gradient * step).sum():
            step /= 2
        solution, loss = solution + step, reached
    unscaled = (solution[:, :-1] / spread).T
    return Regression(unscaled, solution[:, -1] - centre @ unscaled, converged)


def _conjugate_gradients(apply: Callable[[Floats], Floats], target: Floats) -> Floats:
    """A rough x with apply(x) = target. Damping keeps it short along directions that are nearly flat."""
    solution, residual, direction = np.zeros_like(target), target, target
    size = first = np.square(target).sum()
    damping = 0.1 * np.sqrt(first)
    for _ in range(_MOST_INNER_STEPS):
        applied = apply(direction) + damping * direction
        length = size / (direction * applied).sum()
        solution, residual = solution + length * direction, residual - length * applied
        before, size = size, np.square(residual).sum()
        if size < 0.05 * first:
            break
        direction = residual + size / before * direction
    return solution
