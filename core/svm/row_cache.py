"""Solving for wide rows, whose kernel values are dearer to compute than to read back.

The aim is to compute a row of the kernel matrix once, and only for a row that will be a support vector. So the
worst violators are *admitted* a batch at a time, and their kernel rows stored. SMO then runs over all the rows, of
which only the admitted may move, and so knows at once who is the worst violator next.

When the memory is used up, rows that rest at a bound are evicted. If the others still fill it, `solver.py` carries on
by decomposition.
"""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints
from ..runtime.compiled import compiled
from ..runtime.parallel import parallel_ranges
from .dual import Dual, extreme_gradients, intercept, possible_violators
from .layout import ALIGNMENT_SLACK, aligned, lane_count, tile_count
from .points import Points
from .smo import solve_working_set
from .sparse import SparsePoints

_DEAR_COLUMNS = 256
_LEAST_SHARE = 0.25
"""Of the kernel matrix. A smaller cache would soon be full of support vectors."""
_TWO_WORKING_SETS = 2048
_ABSENT = -1
_BATCH = 96
"""Fewer rows would not repay reading all the points from memory."""
_BATCH_SHARE = 0.05
"""Of the rows admitted so far, if that is more."""
_FEW_ROWS = 600
"""Up to this many, or if their values are not dear, all rows are admitted at once."""
_GAP_SHARE = 0.3
"""Between batches, the gap among the admitted rows is narrowed to this share of the whole gap."""
_WORTH_EVICTING = 0.05
"""The share of the cache that must come free, beyond the next batch."""
_STEPS_PER_ROUND = 50_000
_WORK_TO_READ = 4
"""In multiply-adds that take as long as reading a value from memory."""


def cache_pays(points: Points, room: float, rows_moved: int) -> bool:
    """Whether to turn to a cache of `room` bytes, once decomposition has moved this many rows."""
    share_that_fits = room / (len(points) * _line_length(points) * points.rows.itemsize)
    if _is_dear(points) and share_that_fits >= _LEAST_SHARE:
        return True
    # Each round computes the values of the rows that moved anew. Past a quarter of the matrix, it pays to keep them.
    return share_that_fits >= 1 and len(points) <= _TWO_WORKING_SETS + 4 * rows_moved


def _line_length(points: Points) -> int:
    return tile_count(points.rows, len(points)) * lane_count(points.rows)


def _is_dear(points: Points) -> bool:
    return isinstance(points, SparsePoints) or points.rows.shape[1] >= _DEAR_COLUMNS


class RowCache:
    """The kernel between the admitted rows and all the points, in at most `room` bytes."""

    def __init__(self, points: Points, room: float) -> None:
        self._points = points
        length = _line_length(points)
        count = min(len(points), int(room / (length * points.rows.itemsize)))
        self._values = aligned(np.empty(count * length + ALIGNMENT_SLACK, points.rows.dtype)).reshape(count, length)
        self._slots = np.full(len(points), _ABSENT)
        self._used = 0

    def improve(
        self, dual: Dual, target_gap: Callable[[], float], max_steps: int, report: Callable[[float], None]
    ) -> int:
        """Improve `dual` in place, until its gap is within the target or the cache is full. Returns the steps taken."""
        points = self._points
        tiles = points.tiles()
        everyone = np.arange(len(points))
        precise = dual.take(everyone)
        steps = 0
        while True:
            max_up, min_down = extreme_gradients(dual)
            gap = max_up - min_down
            target = target_gap()
            if gap <= target and self._correct(dual, precise):
                continue
            if gap <= target or not math.isfinite(gap) or steps >= max_steps:
                break
            report(gap)
            batch = self._next_batch(dual, target)
            if self._used + len(batch) > len(self._values):
                self._correct(dual, precise)
                if self._evict_settled(dual) < len(batch) + _WORTH_EVICTING * len(self._values):
                    break
            if len(batch):
                points.block(batch, tiles, self._values[self._used :].reshape(-1))
                self._slots[batch] = self._used + np.arange(len(batch))
                self._used += len(batch)

            is_absent = self._slots == _ABSENT
            pinned = dual._replace(
                lower=np.where(is_absent, dual.beta, dual.lower), upper=np.where(is_absent, dual.beta, dual.upper)
            )
            aim = max(0.9 * target, _GAP_SHARE * gap if is_absent.any() else 0.0)
            dual.beta[:], dual.gradient[:], taken = solve_working_set(
                points.rows, points.form, pinned, everyone, (max_up + min_down) / 2, aim,
                min(max_steps - steps, _STEPS_PER_ROUND), self._values.reshape(-1), self._slots,
            )  # fmt: skip
            steps += taken
            if not taken and not len(batch):
                break
        self._correct(dual, precise)
        return steps

    def _next_batch(self, dual: Dual, target_gap: float) -> Ints:
        """The absent rows that violate their conditions worst: half that should rise, and half that should fall."""
        absent = np.flatnonzero(self._slots == _ABSENT)
        if len(self._slots) <= _FEW_ROWS or not _is_dear(self._points):
            return absent
        beta, gradient, lower, upper = dual.take(absent)
        excess = gradient - intercept(dual)
        half = max(_BATCH, int(_BATCH_SHARE * self._used)) // 2
        batch = []
        for violation in (np.where(beta < upper, excess, 0), np.where(beta > lower, -excess, 0)):
            violators = np.flatnonzero(violation > 0.01 * target_gap)
            if len(violators) > half:
                violators = violators[np.argpartition(-violation[violators], half)[:half]]
            batch.append(absent[violators])
        return np.concatenate(batch)

    def _evict_settled(self, dual: Dual) -> int:
        """Drop the rows that rest at a bound, and close the gaps. Returns the number of free slots."""
        bias = intercept(dual)
        staying = possible_violators(dual, bias, bias)  # A free row is always among these.
        staying = staying[self._slots[staying] != _ABSENT]
        slots = self._slots[staying]
        self._used = len(staying)
        holes = np.setdiff1d(np.arange(self._used), slots)
        for hole, late in zip(holes, np.flatnonzero(slots >= self._used), strict=True):
            self._values[hole] = self._values[slots[late]]
            slots[late] = hole
        self._slots[:] = _ABSENT
        self._slots[staying] = slots
        return len(self._values) - self._used

    def _correct(self, dual: Dual, precise: Dual) -> bool:
        """Rid the gradient of the rounding that SMO's steps have left. False if there have been none.

        `precise` is the state at the last correction, and is brought up to date.
        """
        moved = np.flatnonzero(dual.beta != precise.beta)
        slots = self._slots[moved]
        decreases = precise.beta[moved] - dual.beta[moved]
        parallel_ranges(
            lambda start, stop: _add_rows(self._values, slots, decreases, start, precise.gradient[start:stop]),
            len(dual.beta),
            work=_WORK_TO_READ * len(moved) * len(dual.beta),
        )
        precise.beta[:] = dual.beta
        dual.gradient[:] = precise.gradient
        return len(moved) > 0


@compiled
def _add_rows(values: Floats, slots: Ints, weights: Floats, start: int, sums: Floats) -> None:
    for position, slot in enumerate(slots):
        for target in range(len(sums)):
            sums[target] += weights[position] * values[slot, np.uint64(start + target)]
