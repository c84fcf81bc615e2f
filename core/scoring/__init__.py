"""Measuring predictions on held-out rows, with intervals. It knows nothing of how they were made."""

from .held_out import HeldOut
from .scorecard import Scorecard
from .statistic import Change, Statistic

__all__ = ["Change", "HeldOut", "Scorecard", "Statistic"]
