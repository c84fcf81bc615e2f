"""A number with its interval, for what is not a share: ratios, slopes and pooled values."""

import math
from typing import NamedTuple

import numpy as np

Z_95 = 1.959963984540054


class Estimate(NamedTuple):
    """A value and the ends of its 95% interval. What is undefined is NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def normal(cls, value: float, error: float) -> Estimate:
        """Wald's interval, from a standard error."""
        return cls(float(value), float(value - Z_95 * error), float(value + Z_95 * error))

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high

    def exp(self) -> Estimate:
        """The ratio whose logarithm this is."""
        with np.errstate(over="ignore"):
            return Estimate(*np.exp(self).tolist())
