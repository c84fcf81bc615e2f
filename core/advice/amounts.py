"""Tolerances as a laboratory would write them: round, no finer than the measurement, and relative where it is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats
from ..check.values import looks_like_codes
from ..data import Attribute, Dataset, Kind
from ..tolerance import Tolerance
from ..tolerance.grouping import unit_of

_ROUND_DIGITS = np.array([1, 2, 3, 5, 10])
_ROUND_PERCENTAGES = np.array([1, 2, 3, 5, 10, 15, 20, 25, 30, 40, 50])
_MOST_DECIMALS = 6
_FEW_LEVELS = 5
"""A number with no more distinct values than this is a grade or a code, of which every step matters."""
_SKEWED = 1.0
_WIDE_RANGE = 4
"""The least ratio of high values to low ones for which a percentage suits. Adults' ages do not reach it."""
_STEPS_FOR_A_PERCENTAGE = 8
"""A percentage means little unless a typical value is at least this many steps of the measurement."""


@dataclass(frozen=True)
class Spread:
    """How much an attribute varies, in the terms in which its tolerance is best written."""

    name: str
    deviation: float = 0.0
    """In the tolerance's unit; of the logarithms, if `is_relative`. It is 0 where values must be equal."""
    is_relative: bool = False
    step: float = 0.0
    """The precision to which values are recorded."""

    @classmethod
    def of(cls, data: Dataset, attribute: Attribute) -> Self:
        values = data.column(attribute.name) / unit_of(attribute)
        values = values[~np.isnan(values)]
        distinct = np.unique(values)
        if attribute.is_coded or len(distinct) <= _FEW_LEVELS:
            return cls(attribute.name)
        may_be_codes = attribute.kind is Kind.NUMERIC and attribute.name not in data.roles.confirmed
        if may_be_codes and looks_like_codes(data, attribute, distinct, np.arange(len(data))):
            return cls(attribute.name)
        step = _step(values)
        if attribute.kind is Kind.NUMERIC and _varies_in_proportion(values, step):
            return cls(attribute.name, float(_winsorised(np.log(values[values > 0])).std()), is_relative=True)
        return cls(attribute.name, float(_winsorised(values).std()), step=step)

    def tolerance(self, width: float) -> Tolerance:
        """The round tolerance that is nearest to `width` standard deviations."""
        amount = width * self.deviation
        if self.is_relative:
            return Tolerance(self.name, percent=_nearest(100 * np.expm1(amount), _ROUND_PERCENTAGES))
        if amount <= self.step / 2:
            return Tolerance(self.name)
        power = 10.0 ** np.floor(np.log10(amount))
        rounded = max(self.step, _nearest(amount, power * _ROUND_DIGITS))
        return Tolerance(self.name, absolute=float(f"{rounded:.1g}"))  # As text, 3 × 0.1 becomes 0.3 exactly.


def _nearest(amount: float, choices: Floats) -> float:
    """By ratio."""
    return float(choices[np.maximum(choices / amount, amount / choices).argmin()]) if amount else 0.0


def _step(values: Floats) -> float:
    """1 for whole numbers, 0.1 for one decimal, and so on. A few filled-in means do not count."""
    for decimals in range(_MOST_DECIMALS + 1):
        if np.mean(np.isclose(values, values.round(decimals), rtol=1e-9, atol=0)) >= 0.9:
            return 10.0**-decimals
    return 0.0


def _varies_in_proportion(values: Floats, step: float) -> bool:
    """Whether the values are positive, with a long tail that the logarithm shortens, as most concentrations are."""
    if values.min() < 0 or np.mean(values > 0) < 0.9 or np.median(values) < _STEPS_FOR_A_PERCENTAGE * step:
        return False
    positive = values[values > 0]
    low, high = np.percentile(positive, [5, 95])
    return high >= _WIDE_RANGE * low and _skewness(positive) > max(_SKEWED, abs(_skewness(np.log(positive))))


def _skewness(values: Floats) -> float:
    from scipy.stats import skew  # Slow to import, and few attributes get this far.

    return float(skew(_winsorised(values, 1)))


def _winsorised(values: Floats, percent: float = 5) -> Floats:
    """With the extremes at each end pulled in, so that a few outliers do not count."""
    return np.clip(values, *np.percentile(values, [percent, 100 - percent]))
