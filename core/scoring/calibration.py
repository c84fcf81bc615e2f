"""Turning scores into probabilities."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Ints
from ..runtime.parallel import serial_blas
from ..runtime.timing import one_off

_LARGEST_SCORE = 1e4
_SLOPE_PRIOR = 2.0
"""The weight, in patients, of a prior that keeps slopes away from 0. With few patients, held-out scores look
worse than the model is: whatever luck the training part had, the held-out part lacks."""


@dataclass(frozen=True)
class Calibration:
    """A rising, piecewise linear map from scores to log-odds, and an offset for each class.

    With one piece and two classes it is Platt's sigmoid. Enough patients afford more pieces. The default
    takes the scores for log-probabilities as they stand.
    """

    slopes: tuple[float, ...] = (1.0,)
    knots: tuple[float, ...] = ()
    offsets: tuple[float, ...] = ()
    """They restore the classes' true shares, which a classifier that balances them does not see."""
    correction: Calibration | None = None
    """A second map, which takes this one's log-probabilities as its scores."""

    @classmethod
    def fit(cls, scores: Floats, classes: Ints, weights: Floats, patients: Ints, straight: bool = False) -> Calibration:
        """`scores` has a line per row and a column per class. It is −inf for a class that cannot be predicted.

        A `straight` map has one piece, however many patients there are.
        """
        count = scores.shape[1]
        relative = _relative(scores)
        is_possible = np.isfinite(scores.T)
        class_patients = np.array([len(np.unique(patients[classes == own])) for own in range(count)])
        minority_patients = class_patients.sum() - class_patients.max()
        knots = () if straight else _knots(relative[is_possible & (relative != 0)], minority_patients)

        # As Platt advises, aim a little short of certainty, so that separable scores give a finite slope.
        doubt = 0.5 / (class_patients[classes] + 1)
        targets = np.tile(doubt / (count - 1), (count, 1))
        targets[classes, np.arange(len(classes))] = 1 - doubt
        targets *= is_possible * weights
        prior = _SLOPE_PRIOR / class_patients.sum()
        slopes, offsets = _likeliest(_pieces(relative, knots), targets, prior)
        return cls(tuple(slopes.tolist()), knots, tuple(offsets.tolist()))

    def log_probabilities(self, scores: Floats) -> Floats:
        pieces = _pieces(_relative(scores), self.knots)
        logs = _log_probabilities(pieces, np.array(self.slopes), np.array(self.offsets or [0.0])).T
        logs = np.where(np.isneginf(scores), -np.inf, logs)
        return self.correction.log_probabilities(logs) if self.correction else logs

    def own_threshold(self, positive: int) -> float:
        """Of two classes: the positive one's probability at which the classifier's own answer changes."""
        tied = np.zeros((1, len(self.offsets) or 2))
        return float(np.exp(self.log_probabilities(tied)[0, min(positive, tied.shape[1] - 1)]))


# Below, arrays have a line per class and a column per row, which keeps sums over the classes quick.


def _relative(scores: Floats) -> Floats:
    """Of two classes, the scores less the first; of more, less the best."""
    by_class = np.ascontiguousarray(scores.T)
    reference = by_class[0] if len(by_class) == 2 else by_class.max(axis=0)
    return np.asarray(np.clip(by_class - reference, -_LARGEST_SCORE, _LARGEST_SCORE))


def _knots(scores: Floats, patients: int) -> tuple[float, ...]:
    """`patients` leaves out the commonest class. The outer knots let a few wild scores have a slope of their own."""
    if patients < 150 or not len(scores):
        return ()
    count = min(5, 2 + patients // 1000)
    return tuple(np.unique(np.quantile(scores, np.linspace(0.1, 0.9, count))).tolist())


def _pieces(relative: Floats, knots: tuple[float, ...]) -> Floats:
    """For each two knots, how much of the way from 0 to each score lies between them."""
    spans = pairwise((-np.inf, *knots, np.inf))
    return np.array([np.clip(relative, low, high) - np.clip(0, low, high) for low, high in spans])


def _log_probabilities(pieces: Floats, slopes: Floats, offsets: Floats) -> Floats:
    with one_off:
        from scipy.special import log_softmax
    return np.asarray(log_softmax(np.einsum("pcr,p->cr", pieces, slopes) + offsets[:, None], axis=0))


def _likeliest(pieces: Floats, targets: Floats, prior: float) -> tuple[Floats, Floats]:
    """The slopes and offsets that minimise the cross-entropy to the targets, less `prior` × the mean log-slope."""
    with one_off:
        from scipy.optimize import minimize

    # The search is quickest, and surest, if each slope is about 1, whatever the scale of the scores.
    targets = targets / targets.sum()
    row_weights = targets.sum(axis=0)
    units = np.sqrt(np.einsum("pcr,cr->p", np.square(pieces), (targets > 0) * row_weights))
    units[units == 0] = 1
    pieces = pieces / units[:, None, None]

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        slopes, offsets = np.split(parameters, [len(pieces)])
        logs = _log_probabilities(pieces, slopes, offsets)
        excess = np.exp(logs) * row_weights - targets
        loss = -float((targets * logs).sum())
        slope_gradient = np.einsum("pcr,cr->p", pieces, excess)
        loss -= prior * float(np.log(slopes).mean())
        slope_gradient -= prior / len(slopes) / slopes
        return loss, np.append(slope_gradient, excess.sum(axis=1))

    start = np.append(np.ones(len(pieces)), np.zeros(len(targets)))
    # Scores that are all alike would let the prior raise a slope without end.
    bounds = [(1e-4, 1e3)] * len(pieces) + [(-np.inf, np.inf)] * len(targets)
    with serial_blas():
        best = minimize(loss_and_gradient, start, jac=True, bounds=bounds, options={"ftol": 1e-8}).x
    return best[: len(pieces)] / units, best[len(pieces) :]
