"""A measure with its uncertainty. The intervals and p-values of shares and AUCs all come from here.

The variance of a measure has two parts:

1. Which patients were tested. Each test has an *influence*, its first-order share of the measure's error.
   Influences are summed within a patient and then squared (the cluster-robust, or sandwich, variance), which
   allows for repeated visits, row weights and repeated tests of one row alike.
2. The luck of training, which shows only where there are several splits. As in Nadeau and Bengio's correction,
   it is the variance between the splits times the ratio of test rows to training rows. A change from a baseline
   takes all of that, being mostly luck of training. A single measure takes half, with which it covers about
   95% in benchmarks/simulation.py.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Floats
from ..runtime.timing import one_off
from .estimate import Z_95, Estimate

Verdict = Literal["acceptable", "inconclusive", "worse"]


def wilson_interval(share: float, size: float) -> tuple[float, float]:
    """Wilson's 95% score interval for a share of `size` independent rows."""
    if not size > 0 or math.isnan(share):
        return math.nan, math.nan
    total = size + Z_95**2
    centre = (share * size + Z_95**2 / 2) / total
    half_width = Z_95 * math.sqrt(max(0, size * share * (1 - share)) + Z_95**2 / 4) / total
    return max(0.0, centre - half_width), min(1.0, centre + half_width)


def t_quantile(size: float) -> float:
    """Student's factor for a 95% interval from this many observations."""
    with one_off:
        from scipy.special import stdtrit
    return float(stdtrit(max(1.0, size - 1), 0.975))


class Change(NamedTuple):
    """The difference in a measure between two ways of training, tested on the same rows."""

    value: float
    error: float
    """Its standard error."""
    size: float
    """The number of independent observations behind the error."""

    @property
    def half_width(self) -> float:
        """Of the 95% interval."""
        return t_quantile(self.size) * self.error

    @property
    def interval(self) -> tuple[float, float]:
        return self.value - self.half_width, self.value + self.half_width

    @property
    def p_value(self) -> float:
        """Two-sided, against no difference."""
        from scipy.special import stdtr

        if self.error == 0:
            return float(self.value == 0)
        return 2 * float(stdtr(max(1.0, self.size - 1), -abs(self.value) / self.error))

    def in_points(self, digits: int = 2) -> str:
        """Such as "-0.25 ± 0.40"."""
        if math.isnan(self.value):
            return "undefined"
        half_width = "" if math.isnan(self.error) else f" ± {100 * self.half_width:.{digits}f}"
        return f"{100 * self.value:+z.{digits}f}{half_width}"

    def verdict(self, acceptable_loss: float) -> Verdict:
        """Whether the whole interval lies on one side of the acceptable loss."""
        low, high = self.interval
        if low >= -acceptable_loss:
            return "acceptable"
        return "worse" if high < -acceptable_loss else "inconclusive"


@dataclass(frozen=True, eq=False)
class Statistic:
    """A measure that lies between `lowest` and 1. It is NaN where undefined."""

    value: float
    influence: Floats
    """Summed within each group of whole patients."""
    by_split: Floats
    """The measure on each split's test rows alone."""
    patients: float
    rows: float
    """With `patients`, how many stand behind the measure. Unequal weights make for fewer."""
    is_count: bool
    """Whether it counts rows as right or wrong, and so moves in steps of one row."""
    test_to_training: float
    lowest: float = 0.0
    """−1 for kappa and Matthews' correlation."""

    def __post_init__(self) -> None:
        for name in ("influence", "by_split"):  # From JSON, they come as lists.
            object.__setattr__(self, name, np.asarray(getattr(self, name), np.float64))

    @classmethod
    def mean(cls, parts: Sequence[Statistic], weights: Sequence[float] | None = None) -> Statistic:
        """The mean of measures on the same rows."""
        shares = np.ones(len(parts)) if weights is None else np.array(weights)
        shares /= shares.sum()
        by_split = np.array([part.by_split for part in parts]).T
        defined = (~np.isnan(by_split) * shares).sum(axis=1)
        rows = 1 / sum(share**2 / part.rows for share, part in zip(shares, parts, strict=True))
        return replace(
            parts[0],
            value=float(np.average([part.value for part in parts], weights=shares)),
            influence=np.average([part.influence for part in parts], axis=0, weights=shares),
            by_split=np.nansum(by_split * shares, axis=1) / np.where(defined, defined, np.nan),
            patients=float(rows * min(part.patients / part.rows for part in parts)),
            rows=float(rows),
        )

    @property
    def variance(self) -> float:
        testing, training = self._variance_parts()
        return testing + training / 2

    def _variance_parts(self) -> tuple[float, float]:
        """From the choice of test patients, and from the luck of training."""
        scores = self.by_split[~np.isnan(self.by_split)]
        between_splits = float(scores.var(ddof=1)) if len(scores) > 1 else math.nan
        if not len(self.influence):  # Experiments stored in format 1 have only each split's score.
            return between_splits * (1 / len(self.by_split) + self.test_to_training), 0.0
        testing = float(np.square(self.influence).sum())
        if self.rows > self.patients > 1:  # The usual correction for few clusters.
            testing *= (1 - 1 / self.rows) / (1 - 1 / self.patients)
        if len(self.by_split) == 1:
            return testing, 0.0
        if math.isnan(between_splits):  # The splits are too small to measure on. As a rule, the two parts are alike.
            return testing, testing
        return testing, between_splits * self.test_to_training

    @property
    def effective_size(self) -> float:
        """The number of independent rows that would give a share this variance, after Korn and Graubard."""
        spread = (self.value - self.lowest) * (1 - self.value)
        if not (spread > 1e-12 and self.variance > 1e-24):  # Nothing shows how alike one patient's rows are.
            return self.patients
        testing, training = self._variance_parts()
        widening = t_quantile(self._observations(testing, training / 2)) / t_quantile(self.rows)
        size = spread / self.variance / widening**2
        return min(size, self.rows) if self.is_count else size

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval."""
        span = 1 - self.lowest
        low, high = wilson_interval((self.value - self.lowest) / span, self.effective_size)
        return self.lowest + span * low, self.lowest + span * high

    def complement(self) -> Statistic:
        """One less this share."""
        return replace(self, value=1 - self.value, influence=-self.influence, by_split=1 - self.by_split)

    def ratio_to(self, other: Statistic) -> Estimate:
        """This share over another of the same rows, by the delta method on the ratio's logarithm."""
        if self.value > 0 and other.value > 0:
            logarithm = replace(
                self,
                influence=self.influence / self.value - other.influence / other.value,
                by_split=self.by_split / self.value - other.by_split / other.value,
            )
            return Estimate.normal(math.log(self.value / other.value), math.sqrt(logarithm.variance)).exp()
        # A share of 0 has no logarithm, but the far ends of the two intervals still bound the ratio.
        if self.value == 0 and other.value > 0:
            return Estimate(0.0, 0.0, self.interval[1] / other.interval[0])
        if other.value == 0 and self.value > 0:
            return Estimate(math.inf, self.interval[0] / other.interval[1], math.inf)
        return Estimate()

    def change_from(self, baseline: Statistic) -> Change:
        paired = replace(
            self, influence=self.influence - baseline.influence, by_split=self.by_split - baseline.by_split
        )
        testing, training = paired._variance_parts()
        if self.is_count and self.rows > 0:
            # Agreement on every row tested is no proof of agreement on all: add half a disagreement each way.
            testing += 1 / self.rows**2
        size = self._observations(testing, training)
        return Change(self.value - baseline.value, math.sqrt(testing + training), size)

    def _observations(self, testing: float, training: float) -> float:
        """1 + Satterthwaite's degrees of freedom for the sum. A few splits tell their spread only roughly."""
        if not training > 0:
            return self.patients
        uncertainty = testing**2 / max(1.0, self.patients - 1) + training**2 / (len(self.by_split) - 1)
        return 1 + (testing + training) ** 2 / uncertainty
