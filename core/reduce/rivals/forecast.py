"""Foreseeing how long a method will take, since these compare every row with every other."""

import math
from collections.abc import Callable
from time import thread_time
from typing import Any

import numpy as np

from ...algorithm import option
from ...arrays import Ints
from ...errors import InputError, counted
from ...progress import report
from ...runtime.timing import one_off, repetitions

LONG_WAIT = "Comparing rows (about "
"""How the report of a long wait begins."""

_WARM_UP_ROWS = 200
_FIRST_TRIAL_ROWS = 1000
_LEAST_TRIAL_SECONDS = 0.5
"""A trial this long is steady enough to extrapolate from, so no larger one is made."""
_MOST_TRIAL_SHARE = 1 / 8
"""Of the rows. It keeps the trials cheap beside the work itself."""


def max_minutes_option() -> Any:
    return option(
        30.0, "Longest wait", "Minutes that it may be expected to take over all folds. Beyond them, it does not start.",
        least=0,
    )  # fmt: skip


def expected_seconds(trial: Callable[[Ints], object], row_count: int) -> float:
    """The time of `trial` on all the rows, from its growth over samples that double in size. 0 for few rows."""
    if row_count * _MOST_TRIAL_SHARE < 2 * _FIRST_TRIAL_ROWS:
        return 0.0
    order = np.random.default_rng(0).permutation(row_count)
    trial(order[:_WARM_UP_ROWS])  # Importing and compiling are no part of the growth.
    seconds: list[float] = []
    size = _FIRST_TRIAL_ROWS
    while size <= row_count * _MOST_TRIAL_SHARE:
        started = thread_time()
        trial(order[:size])
        seconds.append(thread_time() - started)
        if len(seconds) > 1 and seconds[-1] > _LEAST_TRIAL_SECONDS:
            break
        size *= 2
    largest = _FIRST_TRIAL_ROWS * 2 ** (len(seconds) - 1)
    # The time of every method here grows between linearly and quadratically.
    exponent = math.log2(np.clip(seconds[-1] / max(seconds[-2], 1e-9), 2, 4))
    return float(seconds[-1] * (row_count / largest) ** exponent)


def announce_or_refuse(name: str, trial: Callable[[Ints], object], row_count: int, max_minutes: float) -> None:
    """Report a long wait, or raise an error if it is beyond `max_minutes`. `trial` runs the method on some rows."""
    splits = repetitions.get()
    with one_off:  # The forecast is PareLab's own addition, and must not count against the method.
        minutes = splits * expected_seconds(trial, row_count) / 60
    wait = counted(round(minutes / 60), "hour") if minutes > 90 else counted(math.ceil(minutes), "minute")
    if splits > 1:
        wait += f" for {splits} splits"
    if minutes > max_minutes:
        raise InputError(
            f"{name} would take about {wait} on these {row_count:,} rows. Use fewer rows or another reducer, "
            f"such as boundary or edited. To wait for it, set max_minutes={math.ceil(2 * minutes)}."
        )
    report(f"{LONG_WAIT}{wait})" if minutes > 1 else "Comparing rows")
