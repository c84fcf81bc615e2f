"""Measuring predictions on held-out rows, with intervals. It knows nothing of how they were made."""

from .estimate import Estimate
from .held_out import HeldOut
from .scorecard import Scorecard
from .statistic import Change, Statistic
from .thresholds import Threshold, ThresholdRule

__all__ = ["Change", "Estimate", "HeldOut", "Scorecard", "Statistic", "Threshold", "ThresholdRule"]
