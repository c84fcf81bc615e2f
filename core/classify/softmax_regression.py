"""Ridge logistic regression, by Newton's method with conjugate gradients.

An RBF network's classes are nearly separable, and its ridge tiny. With many classes, scikit-learn's L-BFGS then
stops short, and its undamped Newton solver takes ten times as long.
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
_SUFFICIENT_DECREASE = 1e-4
"""Armijo's condition: a step must lower the loss by this share of what the gradient promises."""
_DAMPING = 0.1
"""Added to the Hessian's diagonal, in units of the gradient's norm."""
_INNER_TOLERANCE = 0.05
"""Conjugate gradients stop once the squared residual has fallen to this share of its first value."""


class Regression(NamedTuple):
    weights: Floats
    """A row per feature and a column per class."""
    intercepts: Floats
    converged: bool


class _Batch:
    """Some rows' share of the mean loss.

    Its arrays have a column per row of the data, which keeps sums over classes quick. Coefficients have a row per
    class, and the intercept in their last column.
    """

    def __init__(self, features: Floats, classes: Ints, shares: Floats) -> None:
        self._inputs = np.vstack([features.T, np.ones(len(features))])
        self._shares = shares
        self._true_class_cells = (classes, np.arange(len(classes)))

    def move_to(self, coefficients: Floats) -> float:
        """The loss at these coefficients. `gradient` and `hessian_times` then refer to the same point."""
        log_probabilities = log_softmax(coefficients @ self._inputs, axis=0)
        self._probabilities = np.exp(log_probabilities)
        return -float(self._shares @ log_probabilities[self._true_class_cells])

    def gradient(self) -> Floats:
        residuals = self._probabilities * self._shares
        residuals[self._true_class_cells] -= self._shares
        return np.asarray(residuals @ self._inputs.T)

    def hessian_times(self, direction: Floats) -> Floats:
        # For each row, with v the change in its logits: share · (diag(p) − p pᵀ) v.
        change = direction @ self._inputs
        change -= np.einsum("cr,cr->r", self._probabilities, change)
        change *= self._probabilities
        change *= self._shares
        return change @ self._inputs.T


def fit_logistic(features: Floats, classes: Ints, weights: Floats, ridge: float) -> Regression:
    """Minimise Σ weight · −log p(class) + ridge · |w|², w being the weights of the standardised features.

    Every class from 0 to the largest must have rows.
    """
    centre = features.mean(axis=0)
    spread = np.maximum(features.std(axis=0), 1e-6)
    total_weight = weights.sum()
    batches = [
        _Batch((features[rows] - centre) / spread, classes[rows], weights[rows] / total_weight)
        for rows in cache_sized(*features.shape)
    ]
    class_count = classes.max() + 1
    # The second derivative of ridge · |w|² is 2 · ridge. Two classes hold +w/2 and −w/2, whose squares sum to
    # only half of |w|², so theirs is doubled.
    factor = 4 if class_count == 2 else 2
    penalty = np.full(len(spread) + 1, factor * ridge / total_weight)
    penalty[-1] = 0  # The intercept is free.

    coefficients, converged = _minimise(batches, penalty, class_count)
    unscaled_weights = (coefficients[:, :-1] / spread).T
    intercepts = coefficients[:, -1] - centre @ unscaled_weights
    return Regression(unscaled_weights, intercepts, converged)


def _minimise(batches: list[_Batch], penalty: Floats, class_count: int) -> tuple[Floats, bool]:
    """Newton's method with backtracking. Returns the coefficients, and whether they converged."""

    def move_to(trial: Floats) -> float:
        losses = parallel_map(lambda batch: batch.move_to(trial), batches)
        return sum(losses, start=float((penalty * trial**2).sum() / 2))

    def hessian_times(direction: Floats) -> Floats:
        products = parallel_map(lambda batch: batch.hessian_times(direction), batches)
        return sum(products, start=penalty * direction)

    coefficients = np.zeros((class_count, len(penalty)))
    loss = move_to(coefficients)
    for _ in range(_MOST_STEPS):
        gradient = sum(parallel_map(_Batch.gradient, batches), start=penalty * coefficients)
        if np.abs(gradient).max() <= _TOLERANCE:
            return coefficients, True
        step = _conjugate_gradients(hessian_times, -gradient)
        new_loss = move_to(coefficients + step)
        while new_loss > loss + _SUFFICIENT_DECREASE * (gradient * step).sum():
            step /= 2
            new_loss = move_to(coefficients + step)
        coefficients = coefficients + step
        loss = new_loss
    return coefficients, False


def _conjugate_gradients(multiply: Callable[[Floats], Floats], target: Floats) -> Floats:
    """A rough x with multiply(x) = target. Damping keeps it short along directions that are nearly flat."""
    solution = np.zeros_like(target)
    residual = target
    direction = target
    first_squared_residual = np.square(target).sum()
    squared_residual = first_squared_residual
    damping = _DAMPING * np.sqrt(first_squared_residual)
    for _ in range(_MOST_INNER_STEPS):
        product = multiply(direction) + damping * direction
        step_length = squared_residual / (direction * product).sum()
        solution = solution + step_length * direction
        residual = residual - step_length * product
        previous_squared_residual = squared_residual
        squared_residual = np.square(residual).sum()
        if squared_residual < _INNER_TOLERANCE * first_squared_residual:
            break
        direction = residual + squared_residual / previous_squared_residual * direction
    return solution
