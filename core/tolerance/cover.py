"""A greedy cover: each row joins a kept row within its tolerances, or is kept itself.

Each attribute has two tolerances: an `absolute` amount, and a `share` of the smaller of the two values. Two
values are within tolerance if they differ by no more than the larger of these.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..runtime.compiled import compiled, inlined

_MAX_VISITS = 128
"""The search for a stand-in gives up after this many kept rows. That keeps a row which might have gone,
never the reverse, and holds the time linear when many attributes are compared."""

ROUNDING = 1e-15
"""Relative slack on every tolerance. In binary 0.4 − 0.1 exceeds 0.3, which whoever typed them would not expect."""

_NONE = -1
# The columns of `_KdTree.links`.
_LOWER_CHILD = 0
_UPPER_CHILD = 1
_ATTRIBUTE = 2
_ROW = 3


class _KdTree(NamedTuple):
    """The kept rows, one to a node. Each block has its own root."""

    points: Floats
    """A copy of each node's row, so that the nodes lie close together in memory."""
    links: Ints
    """Each node's two children, the attribute that it splits on, and its row. One array, so one cache line."""
    thresholds: Floats
    """Values of the attribute from this up lie under the upper child."""


@inlined
def _allowed(value: float, other: float, absolute: float, share: float) -> float:
    """The most by which these two values may differ."""
    return max(absolute, share * min(abs(value), abs(other))) + ROUNDING * (abs(value) + abs(other))


@inlined
def _side(tree: _KdTree, node: int, value: float) -> int:
    return _UPPER_CHILD if value >= tree.thresholds[node] else _LOWER_CHILD


@inlined
def _covers(tree: _KdTree, node: int, values: Floats, row: int, absolute: Floats, share: Floats) -> bool:
    """Whether the row is within tolerance of the node in every attribute."""
    outside = 0
    for k in range(values.shape[1]):  # Counting them all is vectorised, and so quicker than stopping at the first.
        value = values[row, k]
        kept = tree.points[node, k]
        if abs(value - kept) > _allowed(value, kept, absolute[k], share[k]):
            outside += 1
    return outside == 0


@inlined
def _find_stand_in(
    tree: _KdTree, root: int, values: Floats, row: int, absolute: Floats, share: Floats, stack: Ints
) -> int:
    """A kept row that covers this row, by a depth-first search; the row itself if none is found."""
    stack[0] = root
    stack_size = 1
    visits = 0
    while stack_size > 0 and visits < _MAX_VISITS:
        visits += 1
        stack_size -= 1
        node = stack[stack_size]
        if _covers(tree, node, values, row, absolute, share):
            return int(tree.links[node, _ROW])
        k = tree.links[node, _ATTRIBUTE]
        if k == _NONE:
            continue
        value = values[row, k]
        side = _side(tree, node, value)
        near_child = tree.links[node, side]
        far_child = tree.links[node, 1 - side]
        # The far side can hold a match only if the threshold itself is within tolerance.
        if far_child != _NONE and abs(value - tree.thresholds[node]) <= _allowed(value, value, absolute[k], share[k]):
            stack[stack_size] = far_child
            stack_size += 1
        if near_child != _NONE:  # Pushed last, so that it is searched first.
            stack[stack_size] = near_child
            stack_size += 1
    return row


@inlined
def _choose_split(tree: _KdTree, node: int, child: int, absolute: Floats, share: Floats) -> None:
    """Split halfway between the node and its first child, in the attribute where they are most tolerances apart."""
    widest = -1.0
    for k in range(tree.points.shape[1]):
        own = tree.points[node, k]
        other = tree.points[child, k]
        tolerances_apart = abs(other - own) / max(_allowed(other, own, absolute[k], share[k]), 1e-300)
        if tolerances_apart > widest:
            widest = tolerances_apart
            tree.links[node, _ATTRIBUTE] = k
            tree.thresholds[node] = other / 2 + own / 2  # Halved first, so that the sum cannot overflow.


@inlined
def _attach(tree: _KdTree, root: int, new: int, absolute: Floats, share: Floats) -> None:
    """Walk down from the root, and hang the new node in the first empty place."""
    node = root
    while True:
        if tree.links[node, _ATTRIBUTE] == _NONE:
            _choose_split(tree, node, new, absolute, share)
        side = _side(tree, node, tree.points[new, tree.links[node, _ATTRIBUTE]])
        if tree.links[node, side] == _NONE:
            tree.links[node, side] = new
            return
        node = tree.links[node, side]


@compiled
def cover(values: Floats, blocks: Ints, absolute: Floats, share: Floats) -> Ints:
    """Each row's stand-in. Rows arrive sorted by block, and only rows of one block may be merged."""
    count, width = values.shape
    stand_ins = np.arange(count)
    tree = _KdTree(np.empty_like(values), np.full((count, 4), _NONE, np.int32), np.empty(count))
    stack = np.empty(2 * _MAX_VISITS + 2, np.int32)
    node_count = 0
    root = 0
    for row in range(count):
        starts_block = row == 0 or blocks[row] != blocks[row - 1]
        if starts_block:
            root = node_count
        else:
            stand_ins[row] = _find_stand_in(tree, root, values, row, absolute, share, stack)
        if stand_ins[row] == row:
            tree.links[node_count, _ROW] = row
            for k in range(width):
                tree.points[node_count, k] = values[row, k]
            if not starts_block:
                _attach(tree, root, node_count, absolute, share)
            node_count += 1
    return stand_ins


@compiled
def bins(ascending: Floats, absolute: float, share: float) -> Ints:
    """Each value's bin, by Li and Yang's rule.

    A bin starts at the smallest value left, and takes all within twice the tolerance of it.
    """
    numbers = np.empty(len(ascending), np.int64)
    number = -1
    bin_end = -np.inf
    for position, value in enumerate(ascending):
        if not value <= bin_end:  # Unlike `>`, this gives NaN a bin of its own.
            number += 1
            bin_end = value + 2 * _allowed(value, value, absolute, share) + ROUNDING * absolute
        numbers[position] = number
    return numbers
