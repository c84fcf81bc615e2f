"""Choosing the working set: the rows to optimise next.

The rows that violate their optimality conditions worst tend to be near copies of each other: a few steps satisfy
them all, and the round is wasted. So while most steps send a row straight to its bound, a working set is a random
draw from all the violators. As free rows come to dominate, the draw narrows to the worst.

To avoid a sort, each row's violation is graded into a *level* of one byte, and the levels are counted.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..runtime.compiled import compiled, inlined, scramble
from .dual import Dual

_LEVELS = 250
"""Levels run from 1 to this across the gap. Level 0 is for a row that cannot usefully move in the direction."""
_WORST = _LEVELS + 1
"""The level of a row that defines the gap."""
_MIN_SHARE = 0.2
"""The smallest share of the violators to draw from."""


@inlined
def _level(gradient: float, best: float, worst: float) -> float:
    """1 at the `best` end of the gap, and `_LEVELS` at the `worst`."""
    return 1 + (gradient - best) * ((_LEVELS - 1) / (worst - best))


@compiled
def _grade(beta: Floats, gradient: Floats, bound: Floats, best: float, worst: float) -> Ints:
    """Each row's level, for moving towards its `bound`."""
    levels = np.empty(len(beta), np.uint8)
    for row in range(len(beta)):
        level = max(0.0, _level(gradient[row], best, worst))
        if gradient[row] == worst:
            level = _WORST
        if beta[row] == bound[row]:
            level = 0.0
        levels[row] = np.int32(level)
    return levels


@compiled
def _lowest_level(levels: Ints, bias_level: int, share: float, places: int) -> int:
    """The level from which up there is this share of the violators, and at least enough rows to fill the places."""
    counts = np.zeros(_WORST + 1, np.int64)
    for level in levels:
        counts[level] += 1
    wanted = 0.0
    for level in range(bias_level + 1, len(counts)):  # A violator's gradient lies beyond the intercept.
        wanted += share * counts[level]
    lowest = _WORST
    candidates = 0
    while lowest > 1 and candidates < max(wanted, places):
        lowest -= 1
        candidates += counts[lowest]
    return lowest


@compiled
def _draw(levels: Ints, bias_level: int, share: float, start: int, taken: Ints, working: Ints, size: int) -> int:
    """Fill `working` from place `size` with rows of high level that are not yet `taken`. Returns the new size."""
    lowest = _lowest_level(levels, bias_level, share, len(working) - size)
    # With the worst row in the set, the round is sure to make progress.
    for row, level in enumerate(levels):
        if level == _WORST:
            if not taken[row]:
                working[size] = row
                taken[row] = 1
                size += 1
            break
    # The rows are already shuffled, so reading on from a random start, and wrapping round, is a random draw.
    for position in range(start, start + len(levels)):
        if size == len(working):
            break
        row = position if position < len(levels) else position - len(levels)
        # Every row is written, and the next overwrites one that is not drawn: a jump would often be mispredicted.
        is_drawn = (levels[row] >= lowest) & (taken[row] == 0)
        working[size] = row
        taken[row] |= is_drawn
        if is_drawn:
            size += 1
    return size


@compiled
def choose_working_set(dual: Dual, previous: Ints, capacity: int, max_up: float, min_down: float) -> Ints:
    """At most `capacity` rows, given the `previous` working set and the dual's `extreme_gradients`."""
    beta, gradient, lower, upper = dual
    count = len(beta)
    if count <= capacity:
        return np.arange(count)
    working = np.empty(capacity, np.int64)
    taken = np.zeros(count, np.uint8)

    # The newest free rows stay on, since dropping them makes the descent zigzag. Their mean gradient also
    # estimates the intercept, which decides who is a violator.
    size = 0
    free_count = 0
    free_total = 0.0
    random_bits = np.uint64(0)  # A hash of the previous set, so that the solver needs no seed.
    for row in previous[::-1]:
        random_bits = scramble(random_bits, row)
        if lower[row] < beta[row] < upper[row]:
            free_count += 1
            free_total += gradient[row]
            if size < capacity // 2:
                working[size] = row
                taken[row] = 1
                size += 1
    bias = free_total / free_count if free_count else (max_up + min_down) / 2
    share = max(_MIN_SHARE, 1 - 2 * free_count / max(1, len(previous)))
    start = int(random_bits >> np.uint64(1)) % count

    # Half of the remaining places go to rows that should rise, and the rest to rows that should fall.
    levels = _grade(beta, gradient, upper, min_down, max_up)
    bias_level = int(_level(bias, min_down, max_up))
    size = _draw(levels, bias_level, share, start, taken, working[: (size + capacity) // 2], size)

    levels = _grade(beta, gradient, lower, max_up, min_down)
    bias_level = int(_level(bias, max_up, min_down))
    size = _draw(levels, bias_level, share, start, taken, working, size)
    return working[:size]
