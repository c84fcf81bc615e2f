"""Measures of a classifier. What is undefined is NaN, never 0."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask

Z_95 = 1.959963984540054


class Proportion(NamedTuple):
    hits: float
    total: float

    @property
    def value(self) -> float:
        return self.hits / self.total if self.total > 0 else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% score interval."""
        if not self.total > 0:
            return math.nan, math.nan
        centre, total = self.hits + Z_95**2 / 2, self.total + Z_95**2
        spread = Z_95 * math.sqrt(max(0, self.hits * (1 - self.value)) + Z_95**2 / 4)
        return max(0.0, (centre - spread) / total), min(1.0, (centre + spread) / total)


class Clinical(NamedTuple):
    """One class against all the others."""

    sensitivity: Proportion
    specificity: Proportion
    ppv: Proportion
    npv: Proportion

    @property
    def f_measure(self) -> float:
        return Proportion(2 * self.ppv.hits, self.ppv.total + self.sensitivity.total).value


@dataclass(frozen=True, eq=False)
class Confusion:
    counts: Floats
    """Summed weights, with a row per true class and a column per predicted class."""

    @classmethod
    def of(cls, truth: Ints, predicted: Ints, weights: Floats, classes: int) -> Confusion:
        counts = np.bincount(truth * classes + predicted, weights, classes**2).reshape(classes, classes)
        return cls(counts.astype(np.float64))

    @property
    def correct(self) -> Proportion:
        return Proportion(float(self.counts.trace()), float(self.counts.sum()))

    @property
    def accuracy(self) -> float:
        return self.correct.value

    @property
    def balanced_accuracy(self) -> float:
        """The mean sensitivity over the classes that were tested."""
        totals = self.counts.sum(axis=1)
        return float((self.counts.diagonal()[totals > 0] / totals[totals > 0]).mean())

    @property
    def kappa(self) -> float:
        chance = float((self.counts.sum(axis=0) * self.counts.sum(axis=1)).sum() / self.counts.sum() ** 2)
        return (self.accuracy - chance) / (1 - chance) if chance < 1 else math.nan

    def clinical(self, positive: int) -> Clinical:
        others = np.arange(len(self.counts)) != positive
        hits, rejections = float(self.counts[positive, positive]), float(self.counts[others][:, others].sum())
        misses, alarms = float(self.counts[positive, others].sum()), float(self.counts[others, positive].sum())
        return Clinical(
            Proportion(hits, hits + misses),
            Proportion(rejections, rejections + alarms),
            Proportion(hits, hits + alarms),
            Proportion(rejections, rejections + misses),
        )


class Curve(NamedTuple):
    """Rates as the threshold falls through each distinct score."""

    false_positive_rate: Floats
    sensitivity: Floats
    precision: Floats

    @classmethod
    def of(cls, is_positive: Mask, evidence: Floats, weights: Floats) -> Curve:
        order = np.argsort(-evidence)
        ends = np.append(np.flatnonzero(evidence[order][1:] != evidence[order][:-1]), len(order) - 1)
        hits, alarms = (np.append(0, np.cumsum((weights * side)[order])[ends]) for side in (is_positive, ~is_positive))
        with np.errstate(invalid="ignore"):
            return cls(alarms / alarms[-1], hits / hits[-1], hits / (hits + alarms))

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.sensitivity, self.false_positive_rate))


def brier_score(is_positive: Mask, probabilities: Floats, weights: Floats) -> float:
    return float(np.average(np.square(probabilities - is_positive), weights=weights))


def reliability(is_positive: Mask, probabilities: Floats, weights: Floats) -> list[tuple[float, Proportion]]:
    """For each tenth of the rows by predicted probability: its mean, and the share that was positive."""
    tenths = np.searchsorted(np.unique(np.percentile(probabilities, range(10, 100, 10))), probabilities)
    totals, predicted, observed = (np.bincount(tenths, weights * each) for each in (1, probabilities, is_positive))
    return [(predicted[t] / totals[t], Proportion(observed[t], totals[t])) for t in np.flatnonzero(totals)]


def at_threshold(evidence: Floats, positive: int, threshold: float) -> Ints:
    """The positive class where its probability reaches the threshold; elsewhere the likeliest other."""
    others = evidence.copy()
    others[:, positive] = np.nan
    return np.where(
        np.exp(evidence[:, positive]) >= threshold, positive, np.nanargmax(np.maximum(others, -1e300), axis=1)
    )
