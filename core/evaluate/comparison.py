"""Means and differences over resampled splits, with Nadeau and Bengio's correction.

Splits share training rows, so their scores are not independent. The variance of a mean over J splits is
taken as (1/J + test rows / training rows) × the scores' sample variance.
"""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from ..arrays import Floats

Verdict = Literal["acceptable", "worse", "inconclusive"]


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float
    """With `low`, the 95% interval. NaN after a single split."""
    p_value: float
    """Two-sided, against a mean of 0."""

    @classmethod
    def of(cls, scores: Floats, test_to_training: float) -> "Estimate":
        mean, count = float(np.mean(scores)), len(scores)
        if count < 2:
            return cls(mean, math.nan, math.nan, math.nan)
        error = math.sqrt((1 / count + test_to_training) * np.var(scores, ddof=1))
        reach = float(stdtrit(count - 1, 0.975)) * error
        p_value = 2 * float(stdtr(count - 1, -abs(mean) / error)) if error else float(mean == 0)
        return cls(mean, mean - reach, mean + reach, p_value)

    def verdict(self, acceptable_loss: float) -> Verdict:
        """For a difference from the baseline: is its whole interval on one side of the acceptable loss?"""
        if self.low >= -acceptable_loss:
            return "acceptable"
        return "worse" if self.high < -acceptable_loss else "inconclusive"
