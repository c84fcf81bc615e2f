"""A greedy cover: each row joins a kept row within its tolerances, or is kept itself."""

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled, inlined

_MOST_VISITS = 128
"""The search for a stand-in gives up after this many kept rows. That keeps a row which might have gone,
never the reverse, and holds the time linear when many attributes are compared."""

ROUNDING = 1e-15
"""0.4 − 0.1 exceeds 0.3 in binary, though not to the person who typed them."""


@inlined
def _allowed(value: float, other: float, absolute: float, share: float) -> float:
    return max(absolute, share * min(abs(value), abs(other))) + ROUNDING * (abs(value) + abs(other))


@compiled
def cover(values: Floats, blocks: Ints, absolute: Floats, share: Floats) -> Ints:
    """Each row's stand-in. Rows arrive sorted by block, and only rows of one block may be merged.

    A block's kept rows form a k-d tree. A node divides its children on the attribute in which its first
    child differs from it most.
    """
    count, width = values.shape
    stand_ins, waiting = np.arange(count), np.empty(2 * _MOST_VISITS + 2, np.int32)
    points, thresholds = np.empty_like(values), np.empty(count)
    links = np.full((count, 4), -1, np.int32)  # Lower child, upper child, attribute divided on, row.
    size = root = 0
    for row in range(count):
        if row == 0 or blocks[row] != blocks[row - 1]:
            root = size
        waiting[0], pending, visits = root, int(root < size), 0
        while pending and visits < _MOST_VISITS:
            pending, visits = pending - 1, visits + 1
            node, outside = waiting[pending], 0
            for k in range(width):
                a, b = values[row, k], points[node, k]
                outside += abs(a - b) > _allowed(a, b, absolute[k], share[k])
            if not outside:
                stand_ins[row] = links[node, 3]
                break
            k = links[node, 2]
            if k >= 0:
                value = values[row, k]
                side = int(value >= thresholds[node])
                if links[node, 1 - side] >= 0 and abs(value - thresholds[node]) <= _allowed(
                    value, value, absolute[k], share[k]
                ):
                    waiting[pending], pending = links[node, 1 - side], pending + 1
                if links[node, side] >= 0:
                    waiting[pending], pending = links[node, side], pending + 1
        if stand_ins[row] == row:
            links[size, 3] = row
            for k in range(width):
                points[size, k] = values[row, k]
            if root < size:
                _attach(points, links, thresholds, absolute, share, root, size)
            size += 1
    return stand_ins


@inlined
def _attach(
    points: Floats, links: Ints, thresholds: Floats, absolute: Floats, share: Floats, node: int, new: int
) -> None:
    while True:
        if links[node, 2] < 0:
            widest = -1.0
            for k in range(points.shape[1]):
                a, b = points[new, k], points[node, k]
                apart = abs(a - b) / max(_allowed(a, b, absolute[k], share[k]), 1e-300)
                if apart > widest:
                    widest, links[node, 2], thresholds[node] = apart, k, a / 2 + b / 2
        side = int(points[new, links[node, 2]] >= thresholds[node])
        if links[node, side] < 0:
            links[node, side] = new
            return
        node = links[node, side]


@compiled
def bins(ascending: Floats, absolute: float, share: float) -> Ints:
    """Li and Yang's bins: each starts at the smallest value left, and takes all within twice the tolerance."""
    numbers, number, end = np.empty(len(ascending), np.int64), -1, -np.inf
    for position, value in enumerate(ascending):
        if not value <= end:
            number, end = number + 1, value + 2 * _allowed(value, value, absolute, share) + ROUNDING * absolute
        numbers[position] = number
    return numbers
