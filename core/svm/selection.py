"""Which rows to optimise next.

The worst violators tend to be near copies of each other: a few steps satisfy them all, and the round is
wasted. So while rows are still flying to their bounds, a working set is a random draw from all the
violators. As free rows come to dominate, the draw narrows to the worst.
"""

import numpy as np

from ..arrays import Ints
from ..compiled import compiled, scramble
from .dual import Dual

_LEVELS = 250
_NARROWEST = 0.2
"""The smallest share of the violators to draw from."""


@compiled
def _draw(urgency: Ints, violating: int, share: float, start: int, taken: Ints, working: Ints, size: int) -> int:
    """Fill `working` from place `size` with urgent rows, the most urgent one included."""
    counts = np.zeros(_LEVELS + 2, np.int64)
    for level in urgency:
        counts[level] += 1
    wanted = 0.0
    for level in range(violating + 1, len(counts)):
        wanted += share * counts[level]
    threshold, pool = _LEVELS + 1, 0
    while threshold > 1 and pool < max(wanted, len(working) - size):
        threshold -= 1
        pool += counts[threshold]
    for row, level in enumerate(urgency):
        if level > _LEVELS:
            working[size] = row
            size += 1 - taken[row]
            taken[row] = 1
            break
    for offset in range(start, start + len(urgency)):
        if size == len(working):
            break
        row = offset if offset < len(urgency) else offset - len(urgency)
        chosen = (urgency[row] >= threshold) & (taken[row] == 0)
        working[size] = row
        taken[row] |= chosen
        size += chosen
    return size


@compiled
def choose_working_set(dual: Dual, previous: Ints, capacity: int, top: float, bottom: float) -> Ints:
    beta, residual, lower, upper = dual
    count = len(beta)
    if count <= capacity:
        return np.arange(count)
    working, taken = np.empty(capacity, np.int64), np.zeros(count, np.uint8)

    # The newest free rows stay on, since dropping them makes the descent zigzag. They also tell the
    # intercept, which decides who is a violator.
    size, free, total, start = 0, 0, 0.0, np.uint64(0)
    for row in previous[::-1]:
        start = scramble(start, row)
        if lower[row] < beta[row] < upper[row]:
            free, total = free + 1, total + residual[row]
            if size < capacity // 2:
                working[size], taken[row] = row, 1
                size += 1
    bias = total / free if free else (top + bottom) / 2
    share = max(_NARROWEST, 1 - 2 * free / max(1, len(previous)))

    # Urgency runs from 1 to _LEVELS across the gap. It is 0 for a row that cannot move that way, and
    # _LEVELS + 1 for one that defines the gap.
    urgency, per_unit = np.empty(count, np.uint8), (_LEVELS - 1) / (top - bottom)
    for sign, origin, worst, bound in ((1.0, bottom, top, upper), (-1.0, top, bottom, lower)):
        for row in range(count):
            level = max(0.0, 1 + sign * (residual[row] - origin) * per_unit)
            level = _LEVELS + 1 if residual[row] == worst else level
            urgency[row] = np.int32(level if beta[row] != bound[row] else 0.0)
        violating = int(1 + sign * (bias - origin) * per_unit)
        room = working[: (size + capacity) // 2] if sign > 0 else working
        size = _draw(urgency, violating, share, int(start >> np.uint64(1)) % count, taken, room, size)
    return working[:size]
