"""Handing rows to leaves, and summing up what each leaf then holds."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled
from .learning import squared_distance

_BATCH = 64
_MOST_CANDIDATES = 32


class Grouping(NamedTuple):
    """Items sorted by key: those of key k are `items[starts[k] : starts[k + 1]]`."""

    items: Ints
    starts: Ints


class Nodes(NamedTuple):
    """A tree's nodes, one array per property. An inner node keeps the figures it had when divided."""

    vector: Floats
    parent: Ints
    depth: Ints
    weight: Floats
    error: Floats
    """Weighted sum of squared distances from the rows to the vector."""
    distortion: Floats
    """Weighted mean distance."""
    nearest: Ints
    farthest: Ints


@compiled
def group_by(keys: Ints, count: int) -> Grouping:
    starts = np.zeros(count + 2, np.int64)
    for key in keys:
        starts[key + 2] += 1
    for key in range(count):
        starts[key + 2] += starts[key + 1]
    items = np.empty(len(keys), np.int64)
    for item, key in enumerate(keys):
        items[starts[key + 1]] = item
        starts[key + 1] += 1
    return Grouping(items, starts[:-1])


@compiled
def _candidates(nodes: Nodes, family: Grouping, alive: Ints, divided: int, k_level: int) -> Ints:
    """The divided leaf's children, and the leaves nearest to it under its ancestor `k_level` levels up."""
    ancestor = divided
    for _ in range(k_level):
        ancestor = nodes.parent[ancestor] if nodes.parent[ancestor] >= 0 else ancestor
    room = _MOST_CANDIDATES + family.starts[divided + 2] - family.starts[divided + 1]
    found, distances, size = np.empty(room, np.int64), np.empty(room), 0
    waiting, pending = np.empty(len(alive), np.int64), 1
    waiting[0] = ancestor
    while pending:
        pending -= 1
        node = waiting[pending]
        for child in family.items[family.starts[node + 1] : family.starts[node + 2]]:
            waiting[pending] = child
            pending += 1
        if alive[node]:
            own = nodes.parent[node] == divided
            distance = -1.0 if own else squared_distance(nodes.vector, node, nodes.vector, divided)
            slot = size
            if size == room:
                slot = 0
                for other in range(room):
                    slot = other if distances[other] > distances[slot] else slot
            if size < room or distance < distances[slot]:
                found[slot], distances[slot], size = node, distance, min(size + 1, room)
    return found[:size]


@compiled
def distribute(
    matrix: Floats, nodes: Nodes, family: Grouping, alive: Ints, members: Grouping, divided: Ints,
    k_level: int, leaf_of: Ints,
) -> None:  # fmt: skip
    """Send each row of the divided leaves to its nearest candidate. `family` groups nodes by parent + 1."""
    # Rows are turned on their side a batch at a time, so that the inner loops run across rows.
    batch = np.zeros((matrix.shape[1], _BATCH), np.float32)
    distances, best = np.empty(_BATCH, np.float32), np.empty(_BATCH, np.float32)
    winners = np.zeros(_BATCH, np.int32)
    for node in divided:
        candidates = _candidates(nodes, family, alive, node, k_level)
        for start in range(members.starts[node], members.starts[node + 1], _BATCH):
            rows = members.items[start : min(start + _BATCH, members.starts[node + 1])]
            for k, row in enumerate(rows):
                best[k], winners[k] = np.inf, candidates[0]
                for column in range(matrix.shape[1]):
                    batch[column, k] = matrix[row, column]
            for candidate in candidates:
                for k in range(_BATCH):
                    distances[k] = 0
                for column in range(matrix.shape[1]):
                    value = nodes.vector[candidate, column]
                    for k in range(_BATCH):
                        distances[k] += (batch[column, k] - value) * (batch[column, k] - value)
                for k in range(_BATCH):
                    winners[k] = candidate if distances[k] < best[k] else winners[k]
                    best[k] = min(best[k], distances[k])
            for k, row in enumerate(rows):
                leaf_of[row] = winners[k]


@compiled
def summarise(matrix: Floats, weights: Floats, members: Grouping, leaves: Ints, nodes: Nodes) -> None:
    """Move each leaf's vector to the centroid of its rows, and measure their spread."""
    centroid = np.empty(matrix.shape[1])
    for leaf in leaves:
        rows = members.items[members.starts[leaf] : members.starts[leaf + 1]]
        weight = error = distortion = 0.0
        for column in range(len(centroid)):
            centroid[column] = 0.0
        for row in rows:
            weight += weights[row]
            for column in range(len(centroid)):
                centroid[column] += weights[row] * matrix[row, column]
        for column in range(len(centroid)):
            nodes.vector[leaf, column] = centroid[column] / weight
        least, most = np.inf, -1.0
        for row in rows:
            distance = squared_distance(matrix, row, nodes.vector, leaf)
            error += weights[row] * distance
            distortion += weights[row] * np.sqrt(distance)
            if distance < least:
                least, nodes.nearest[leaf] = distance, row
            if distance > most:
                most, nodes.farthest[leaf] = distance, row
        nodes.weight[leaf], nodes.error[leaf], nodes.distortion[leaf] = weight, error, distortion / weight
