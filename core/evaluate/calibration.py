"""Turning scores into probabilities."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_softmax

from ..arrays import Floats, Ints


@dataclass(frozen=True)
class Calibration:
    """Platt's sigmoid for two classes, and a temperature for more. Neither changes how rows are ranked."""

    slope: float = 1.0
    offset: float = 0.0
    """Added to the second of two classes' log-odds."""

    @classmethod
    def fit(cls, scores: Floats, classes: Ints, weights: Floats) -> Calibration:
        from scipy.optimize import minimize

        count, rows = scores.shape[1], np.arange(len(classes))
        scores = np.maximum(scores - scores.max(axis=1, keepdims=True), -1000)
        unit = float(-scores.mean()) or 1.0
        # As Platt advises, aim a little short of certainty, so that separable scores give a finite slope.
        doubt = 1 / (np.bincount(classes, minlength=count)[classes] + 2)
        targets = np.repeat(doubt[:, None] / (count - 1), count, axis=1)
        targets[rows, classes] = 1 - doubt
        targets *= (weights / weights.sum())[:, None]

        def loss(parameters: Floats) -> tuple[float, list[float]]:
            logs = cls(parameters[0] / unit, parameters[1]).log_probabilities(scores)
            excess = np.exp(logs) * targets.sum(axis=1, keepdims=True) - targets
            return float(-(targets * logs).sum()), [float((excess * scores).sum()) / unit, float(excess[:, -1].sum())]

        best = minimize(loss, [1.0, 0.0], jac=True, bounds=[(1e-4, None), (None, None) if count == 2 else (0, 0)]).x
        return cls(float(best[0] / unit), float(best[1]))

    def log_probabilities(self, scores: Floats) -> Floats:
        logits = self.slope * scores
        logits[:, -1] += self.offset
        return np.asarray(log_softmax(logits, axis=1))

    def own_threshold(self, positive: int) -> float:
        """Of two classes: the positive one's probability at which the classifier's own answer changes."""
        return float(expit(self.offset if positive else -self.offset))
