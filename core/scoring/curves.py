"""The points of the ROC, precision-recall and calibration curves."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .scorecard import Scorecard
from .statistic import Statistic


class Curve(NamedTuple):
    """Rates for the positive class, as the threshold falls through each distinct score."""

    false_positive_rate: Floats
    sensitivity: Floats
    precision: Floats

    @classmethod
    def of(cls, card: Scorecard) -> Curve:
        level_of = np.unique(-card.ranking(card.positive), return_inverse=True)[1]
        weights = card.held_out.counted
        true_positives = np.append(0, np.cumsum(np.bincount(level_of, weights * card.is_case)))
        false_positives = np.append(0, np.cumsum(np.bincount(level_of, weights * ~card.is_case)))
        with np.errstate(invalid="ignore"):
            return cls(
                false_positives / false_positives[-1],
                true_positives / true_positives[-1],
                true_positives / (true_positives + false_positives),
            )


def reliability(card: Scorecard) -> list[tuple[float, Statistic]]:
    """For each tenth of the tests by predicted probability: its mean, and the share that was positive."""
    probabilities = card.probabilities
    tenth_of = np.searchsorted(np.unique(np.percentile(probabilities, range(10, 100, 10))), probabilities)
    points = []
    for tenth in np.flatnonzero(np.bincount(tenth_of)):
        inside = tenth_of == tenth
        predicted = float(np.average(probabilities[inside], weights=card.held_out.counted[inside]))
        points.append((predicted, card.held_out.ratio(inside & card.is_case, inside)))
    return points
