"""The points of the ROC, precision-recall, calibration and decision curves."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from .scorecard import Scorecard
from .statistic import Statistic


def called_from_each_level(scores: Floats, is_case: Mask, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The distinct scores, highest first, and the weight of the cases and of the others that reach each."""
    levels, level_of = np.unique(-scores, return_inverse=True)
    cases = np.cumsum(np.bincount(level_of, weights * is_case), dtype=np.float64)
    others = np.cumsum(np.bincount(level_of, weights * ~is_case), dtype=np.float64)
    return -levels, cases, others


class Curve(NamedTuple):
    """Rates for the positive class, as the threshold falls through each distinct score."""

    false_positive_rate: Floats
    sensitivity: Floats
    precision: Floats

    @classmethod
    def of(cls, card: Scorecard) -> Curve:
        _, cases, others = called_from_each_level(card.ranking(card.positive), card.is_case, card.held_out.counted)
        true_positives = np.append(0, cases)
        false_positives = np.append(0, others)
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


def net_benefit(card: Scorecard, thresholds: Floats) -> Floats:
    """Of treating those whose risk reaches each threshold, after Vickers and Elkin.

    It is in true positives per patient. A false positive counts against them at the threshold's odds.
    """
    weights = card.held_out.counted
    levels, cases, others = called_from_each_level(card.probabilities, card.is_case, weights / weights.sum())
    reached = np.searchsorted(-levels, -thresholds, side="right")
    return _net(np.append(0, cases)[reached], np.append(0, others)[reached], thresholds)


def net_benefit_of_treating_all(card: Scorecard, thresholds: Floats) -> Floats:
    return _net(card.prevalence.value, 1 - card.prevalence.value, thresholds)


def _net(true_positives: Floats | float, false_positives: Floats | float, thresholds: Floats) -> Floats:
    return true_positives - false_positives * thresholds / (1 - thresholds)


def highest_useful_threshold(card: Scorecard) -> float:
    """Where a decision curve ends: past the prevalence, and past nearly all the predicted risks."""
    highest = max(float(np.quantile(card.probabilities, 0.99)), 2 * card.prevalence.value, 1e-4)
    return min(highest, 0.95)


def round_thresholds(card: Scorecard) -> Floats:
    """A few round probabilities that span the decision curve."""
    highest = highest_useful_threshold(card)
    steps = np.outer(10.0 ** np.arange(-5, 0), [1, 2, 5]).ravel()
    step = steps[steps >= highest / 10][0]
    return np.arange(1, int(highest / step) + 1) * float(step)
