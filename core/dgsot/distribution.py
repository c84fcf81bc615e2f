"""Handing rows to leaves, and summing up what each leaf then holds."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..runtime.compiled import compiled, inlined
from .learning import squared_distance

_BATCH = 64
"""Rows that are compared with a candidate together."""
_MAX_NEIGHBOURS = 32
"""The most leaves, other than a divided leaf's own children, that its rows may move to."""


class Grouping(NamedTuple):
    """Items sorted by key: those of key k are `items[starts[k] : starts[k + 1]]`."""

    items: Ints
    starts: Ints


class Nodes(NamedTuple):
    """A tree's nodes, one array per property. An inner node keeps the figures it had when divided."""

    vector: Floats
    """The centroid of the node's rows, in the tree's `Space`."""
    parent: Ints
    """-1 for a root."""
    depth: Ints
    weight: Floats
    """The summed weight of the rows."""
    error: Floats
    """Weighted sum of squared distances from the rows to the vector."""
    distortion: Floats
    """Weighted mean distance from the rows to the vector; set to 0 for a leaf that cannot be divided."""
    nearest: Ints
    """The row nearest to the vector."""
    farthest: Ints
    """The row farthest from the vector."""


@compiled
def group_by(keys: Ints, key_count: int) -> Grouping:
    """The positions in `keys`, grouped by key: a stable counting sort."""
    starts = np.zeros(key_count + 1, np.int64)
    for key in keys:
        starts[key + 1] += 1
    for key in range(key_count):
        starts[key + 1] += starts[key]
    next_place = starts.copy()
    items = np.empty(len(keys), np.int64)
    for item, key in enumerate(keys):
        items[next_place[key]] = item
        next_place[key] += 1
    return Grouping(items, starts)


def children_by_parent(nodes: Nodes) -> Grouping:
    """Each node's children, under the node's own index as key."""
    # Keys cannot be negative, so the roots are grouped under 0 and their group is then left off.
    shifted = group_by(nodes.parent + 1, len(nodes.parent) + 1)
    return Grouping(shifted.items, shifted.starts[1:])


@compiled
def _group(grouping: Grouping, key: int) -> Ints:
    return grouping.items[grouping.starts[key] : grouping.starts[key + 1]]


@inlined
def _position_of_largest(values: Floats) -> int:
    """`np.argmax`, which takes numba far longer to compile."""
    largest = 0
    for position in range(len(values)):
        if values[position] > values[largest]:
            largest = position
    return largest


@compiled
def _candidates(nodes: Nodes, children: Grouping, is_leaf: Mask, divided: int, k_level: int) -> Ints:
    """The divided leaf's children, and the leaves nearest to it under its ancestor `k_level` levels up."""
    ancestor = divided
    for _ in range(k_level):
        if nodes.parent[ancestor] >= 0:
            ancestor = nodes.parent[ancestor]

    capacity = _MAX_NEIGHBOURS + len(_group(children, divided))
    found = np.empty(capacity, np.int64)
    distances = np.empty(capacity)
    size = 0
    stack = np.empty(len(is_leaf), np.int64)  # For a depth-first walk from the ancestor.
    stack[0] = ancestor
    stack_size = 1
    while stack_size > 0:
        stack_size -= 1
        node = stack[stack_size]
        for child in _group(children, node):
            stack[stack_size] = child
            stack_size += 1
        if not is_leaf[node]:
            continue
        # A distance below all real ones makes sure that the leaf's own children are never displaced.
        is_own = nodes.parent[node] == divided
        distance = -1.0 if is_own else squared_distance(nodes.vector, node, nodes.vector, divided)
        if size < capacity:
            slot = size
            size += 1
        else:
            slot = _position_of_largest(distances)
            if distance >= distances[slot]:
                continue
        found[slot] = node
        distances[slot] = distance
    return found[:size]


@compiled
def distribute(
    matrix: Floats, nodes: Nodes, children: Grouping, is_leaf: Mask, members: Grouping, divided: Ints,
    k_level: int, leaf_of: Ints,
) -> None:  # fmt: skip
    """Set `leaf_of` for each row of the divided leaves to its nearest candidate. `members` groups rows by old leaf."""
    # Rows are transposed a batch at a time, so that the inner loops run across rows and are vectorised however few
    # the columns are. Those loops always cover a whole batch; what they compute past its last row is ignored.
    width = matrix.shape[1]
    batch = np.zeros((width, _BATCH), np.float32)
    distances = np.empty(_BATCH, np.float32)
    best = np.empty(_BATCH, np.float32)
    winners = np.zeros(_BATCH, np.int32)
    for node in divided:
        candidates = _candidates(nodes, children, is_leaf, node, k_level)
        node_rows = _group(members, node)
        for start in range(0, len(node_rows), _BATCH):
            rows = node_rows[start : start + _BATCH]
            for k, row in enumerate(rows):
                best[k] = np.inf
                winners[k] = candidates[0]
                for column in range(width):
                    batch[column, k] = matrix[row, column]
            for candidate in candidates:
                for k in range(_BATCH):
                    distances[k] = 0
                for column in range(width):
                    value = nodes.vector[candidate, column]
                    for k in range(_BATCH):
                        difference = batch[column, k] - value
                        distances[k] += difference * difference
                for k in range(_BATCH):
                    winners[k] = candidate if distances[k] < best[k] else winners[k]
                    best[k] = min(best[k], distances[k])
            for k, row in enumerate(rows):
                leaf_of[row] = winners[k]


@compiled
def summarise(matrix: Floats, weights: Floats, members: Grouping, leaves: Ints, nodes: Nodes) -> None:
    """Move each leaf's vector to the centroid of its rows, and measure their spread."""
    weighted_sum = np.empty(matrix.shape[1])
    for leaf in leaves:
        rows = _group(members, leaf)
        weight = 0.0
        for column in range(len(weighted_sum)):
            weighted_sum[column] = 0.0
        for row in rows:
            weight += weights[row]
            for column in range(len(weighted_sum)):
                weighted_sum[column] += weights[row] * matrix[row, column]
        for column in range(len(weighted_sum)):
            nodes.vector[leaf, column] = weighted_sum[column] / weight

        error = 0.0
        total_distance = 0.0
        smallest = np.inf
        largest = -1.0
        for row in rows:
            square = squared_distance(matrix, row, nodes.vector, leaf)
            error += weights[row] * square
            total_distance += weights[row] * np.sqrt(square)
            if square < smallest:
                smallest = square
                nodes.nearest[leaf] = row
            if square > largest:
                largest = square
                nodes.farthest[leaf] = row
        nodes.weight[leaf] = weight
        nodes.error[leaf] = error
        nodes.distortion[leaf] = total_distance / weight
