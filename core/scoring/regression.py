"""Logistic regression of one yes-or-no outcome, solved exactly, with standard errors.

Odds ratios and the calibration slope and intercept all come from here. Neither scipy nor scikit-learn gives the
standard errors, takes an offset, or tells which coefficients have no finite estimate.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..runtime.parallel import serial_blas

_MOST_STEPS = 50
_TOLERANCE = 1e-11
"""Newton's method stops at a step that promises to lower the mean loss by less than this."""
_STILL_MOVING = 0.05
"""In log-odds. A coefficient that heads for infinity moves by about 1 at every step, however flat the loss."""
_JITTER = 1e-12
"""Keeps the Hessian invertible where separation has flattened the loss."""
_ALIASED = 1e-9
"""A column adds nothing if the columns before it explain all but this share of its sum of squares."""
_BLOCK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class BinaryFit:
    """The coefficients that minimise Σ weight · −log p(outcome) + ½ Σ penalty · coefficient²."""

    design: Floats
    """A line per row and a column per coefficient. An intercept is a column of ones."""
    weights: Floats
    coefficients: Floats
    residuals: Floats
    """Each row's outcome less its fitted probability."""
    hessian: Floats
    diverging: Mask
    """The coefficients that have no finite best value, because their columns separate the outcomes."""

    @classmethod
    def of(
        cls, design: Floats, is_case: Mask, weights: Floats, penalty: Floats | float = 0.0, offset: Floats | float = 0.0
    ) -> BinaryFit:
        """By Newton's method with step halving. `offset` is added to each row's log-odds."""
        width = design.shape[1]
        penalties = np.zeros(width) + penalty
        signs = np.where(is_case, 1.0, -1.0)

        def row_losses(coefficients: Floats) -> tuple[Floats, float]:
            losses = np.logaddexp(0, -signs * (design @ coefficients + offset))
            return losses, float(weights @ losses + penalties @ np.square(coefficients) / 2)

        coefficients = np.zeros(width)
        with serial_blas():
            losses, loss = row_losses(coefficients)
            for _ in range(_MOST_STEPS):
                misses = -np.expm1(-losses)  # The probability given to the other outcome.
                gradient = (weights * signs * misses) @ design - penalties * coefficients
                hessian = _gram(design, weights * misses * (1 - misses)) + np.diag(penalties + _JITTER * weights.mean())
                step = np.linalg.solve(hessian, gradient)
                if gradient @ step < _TOLERANCE * weights.sum():
                    coefficients = coefficients + step
                    break
                trial = step
                losses, new_loss = row_losses(coefficients + trial)
                while new_loss > loss:
                    trial = trial / 2
                    losses, new_loss = row_losses(coefficients + trial)
                coefficients = coefficients + trial
                loss = new_loss
        extent = np.maximum(design.max(axis=0), -design.min(axis=0))
        return cls(design, weights, coefficients, signs * misses, hessian, np.abs(step) * extent > _STILL_MOVING)

    def standard_errors(self, patients: Ints) -> Floats:
        """Wald's for independent rows of equal weight. Otherwise the sandwich estimate, clustered by patient."""
        patient_of = np.unique(patients, return_inverse=True)[1]
        count = int(patient_of.max()) + 1
        with serial_blas():
            bread = np.linalg.inv(self.hessian)
            if needs_sandwich(patient_of, self.weights):
                pulls = self.weights * self.residuals
                scores = np.column_stack([np.bincount(patient_of, pulls * column) for column in self.design.T])
                correction = count / (count - 1) if count > 1 else np.nan
                return np.asarray(np.sqrt(np.square(scores @ bread).sum(axis=0) * correction))
        return np.asarray(np.sqrt(np.abs(bread.diagonal()) * self.weights[0]))


def needs_sandwich(patients: Ints, weights: Floats) -> bool:
    """Whether rows share patients or differ in weight, so that the model's own standard errors do not hold."""
    return bool(np.bincount(patients).max() > 1 or np.ptp(weights) > 0)


def independent_columns(design: Floats) -> Mask:
    """Which columns are no linear combination of those before them, by Gaussian elimination on their products."""
    with serial_blas():
        remaining = _gram(design, np.ones(len(design)))
    least = _ALIASED * remaining.diagonal()
    independent = np.zeros(len(least), bool)
    for at in range(len(least)):
        line = remaining[at, at:]
        if line[0] > least[at]:
            independent[at] = True
            remaining[at:, at:] -= np.outer(line, line / line[0])
    return independent


def _gram(design: Floats, weights: Floats) -> Floats:
    """Xᵀ diag(weights) X, without a weighted copy of all of X."""
    total = np.zeros((design.shape[1], design.shape[1]))
    for start in range(0, len(design), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        block = design[rows] * np.sqrt(weights[rows, None])
        total += block.T @ block
    return total
