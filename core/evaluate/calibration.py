"""Turning scores into probabilities."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Ints
from ..classify.logistic import log_softmax

_ROWS_PER_PIECE = 1000
_MOST_PIECES = 6


def _relative(scores: Floats) -> Floats:
    """Of two classes, the scores less the first; of more, less the best."""
    reference = scores[:, :1] if scores.shape[1] == 2 else scores.max(axis=1, keepdims=True)
    return np.clip(scores - reference, -1e4, 1e4)


def _pieces(relative: Floats, knots: tuple[float, ...]) -> Floats:
    """How much of the way from 0 to each score lies between each two knots."""
    spans = pairwise((-np.inf, *knots, np.inf))
    return np.array([np.clip(relative, low, high) - np.clip(0, low, high) for low, high in spans])


@dataclass(frozen=True)
class Calibration:
    """A rising, piecewise linear map from scores to log-odds, which never changes the best class.

    With one piece it is Platt's sigmoid, or a temperature for many classes. Enough rows afford more pieces.
    """

    slopes: tuple[float, ...] = (1.0,)
    knots: tuple[float, ...] = ()
    offset: float = 0.0
    """Added to the second of two classes' log-odds."""

    @classmethod
    def fit(cls, scores: Floats, classes: Ints, weights: Floats) -> Calibration:
        from scipy.optimize import minimize

        relative, count = _relative(scores), scores.shape[1]
        spread = relative[(relative != 0) & np.isfinite(scores)]
        shares = np.linspace(0, 1, min(_MOST_PIECES, len(scores) // _ROWS_PER_PIECE) + 1)[1:-1]
        knots = tuple(np.unique(np.quantile(spread, shares)).tolist()) if len(spread) else ()
        unit = float(np.abs(spread).mean()) if len(spread) else 1.0
        pieces = _pieces(relative, knots) / unit
        # As Platt advises, aim a little short of certainty, so that separable scores give a finite slope.
        doubt = 1 / (np.bincount(classes, minlength=count)[classes] + 2)
        targets = np.repeat(doubt[:, None] / (count - 1), count, axis=1)
        targets[np.arange(len(classes)), classes] = 1 - doubt
        targets *= np.isfinite(scores) * (weights / weights.sum())[:, None]

        def loss(parameters: Floats) -> tuple[float, Floats]:
            logs = _normalised(pieces, parameters[:-1], parameters[-1])
            excess = np.exp(logs) * targets.sum(axis=1, keepdims=True) - targets
            return float(-(targets * logs).sum()), np.append(
                np.einsum("prc,rc->p", pieces, excess), excess[:, -1].sum()
            )

        bounds = [*[(1e-3, None)] * len(pieces), (None, None) if count == 2 else (0, 0)]
        best = minimize(loss, [*[1.0] * len(pieces), 0.0], jac=True, bounds=bounds).x
        return cls(tuple((best[:-1] / unit).tolist()), knots, float(best[-1]))

    def log_probabilities(self, scores: Floats) -> Floats:
        return _normalised(_pieces(_relative(scores), self.knots), np.array(self.slopes), self.offset)

    def own_threshold(self, positive: int) -> float:
        """Of two classes: the positive one's probability at which the classifier's own answer changes."""
        return float(np.exp(log_softmax(np.array([0, self.offset]), axis=0)[min(positive, 1)]))


def _normalised(pieces: Floats, slopes: Floats, offset: float) -> Floats:
    logits = np.einsum("prc,p->rc", pieces, slopes)
    logits[:, -1] += offset
    return log_softmax(logits)
