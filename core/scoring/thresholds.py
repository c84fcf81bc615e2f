"""Rules that choose a threshold from the training rows, so that the test rows judge it fairly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError, quoted
from .curves import called_from_each_level

TOO_FEW_CASES = "A threshold cannot be chosen: the training rows have too few positive patients to hold any out."

_STEPS = 200
"""A target sensitivity is rounded up to a multiple of 1 / this."""
_ROUNDING = 1e-9


@dataclass(frozen=True)
class ThresholdRule:
    """How to choose the probability from which a row is called positive.

    The rule is applied to patients held out of each model's own training rows, never to the test rows.

    Parameters
    ----------
    sensitivity : float, optional
        Take the highest threshold that finds at least this share of the positive rows. By default, take the one
        with the greatest Youden's index, sensitivity + specificity − 1.

    Examples
    --------
    >>> print(ThresholdRule(), ThresholdRule(0.9))
    youden sensitivity=0.9
    """

    sensitivity: float | None = None

    def __post_init__(self) -> None:
        if self.sensitivity is not None and not 0 < self.sensitivity <= 1:
            raise InputError(f"A target sensitivity is above 0 and at most 1 (or 100%), not {self.sensitivity:g}.")

    def __str__(self) -> str:
        return "youden" if self.sensitivity is None else f"sensitivity={self.sensitivity:g}"

    def in_words(self) -> str:
        return "by Youden's index" if self.sensitivity is None else f"for a sensitivity of {100 * self.sensitivity:g}%"


Threshold = float | ThresholdRule
"""A probability, or a rule that chooses one."""


def parse_threshold(text: str) -> Threshold:
    """From such as 0.2, 20%, youden or sensitivity=90%."""
    if text.lower() == "youden":
        return ThresholdRule()
    name, _, number = text.rpartition("=")
    try:
        share = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        share = math.nan
    if name == "sensitivity" and not math.isnan(share):
        return ThresholdRule(share)
    if name or not 0 <= share <= 1:
        raise InputError(f"it must be from 0 to 1, youden, or such as sensitivity=0.9, not {quoted(text)}")
    return share


@dataclass(frozen=True, eq=False)
class Cutoffs:
    """The threshold that every rule would choose, so that a result can change its rule without being run again.

    Both arrays have a line for each class of one model or, once `gathered`, for each split's model. A class that
    was not held out has NaN.
    """

    youden: Floats
    by_sensitivity: Floats
    """A column for each target, from 1 / `_STEPS` to 1."""

    @classmethod
    def of(cls, log_probabilities: Floats, classes: Ints, weights: Floats) -> Cutoffs:
        """From predictions for rows that the model was not fitted on."""
        count = log_probabilities.shape[1]
        youden = np.full(count, np.nan)
        by_sensitivity = np.full((count, _STEPS), np.nan)
        targets = np.arange(1, _STEPS + 1) / _STEPS - _ROUNDING
        for own in range(count):
            levels, hits, false_alarms = called_from_each_level(
                np.exp(log_probabilities[:, own]), classes == own, weights
            )
            if hits[-1] and false_alarms[-1]:
                sensitivities = hits / hits[-1]
                youden[own] = levels[np.argmax(sensitivities - false_alarms / false_alarms[-1])]
                by_sensitivity[own] = levels[np.searchsorted(sensitivities, targets)]
        return cls(youden, by_sensitivity)

    @classmethod
    def gathered(cls, by_split: Sequence[Cutoffs], positive: int) -> Cutoffs:
        """The positive class's, with a line for each split."""
        youden = np.array([each.youden[positive] for each in by_split])
        return cls(youden, np.array([each.by_sensitivity[positive] for each in by_split]))

    def chosen(self, rule: ThresholdRule) -> Floats:
        """The rule's threshold on each line."""
        if rule.sensitivity is None:
            return self.youden
        return self.by_sensitivity[:, max(0, math.ceil(rule.sensitivity * _STEPS - _ROUNDING) - 1)]
