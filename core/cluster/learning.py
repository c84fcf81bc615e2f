"""How one leaf finds its children: vertical growth, the learning process and horizontal growth."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled, inlined, scramble

_SIBLING_SHARE = 0.02
"""A sibling's learning rate as a share of the winner's, in the first epoch."""
_MOST_EPOCHS = 10
_SEED_TRIALS = 3


class Growth(NamedTuple):
    """The settings of a tree."""

    max_children: int = 8
    horizontal: float = 0.05
    """A further child stays if it lowers the distortion by more than this share."""
    k_level: int = 1
    """Rows of a divided leaf may join any leaf under its ancestor this many levels up; 0 for none."""
    min_distortion: float = 0.0
    """Only a leaf whose rows lie further than this from its vector, on average, can be divided."""
    convergence: float = 0.01
    """Learning ends when an epoch lowers the error by less than this share."""
    sample: int = 256
    """A larger leaf learns from this many of its rows."""


@inlined
def squared_distance(first: Floats, a: int, second: Floats, b: int) -> float:
    total = np.float32(0.0)
    for column in range(first.shape[1]):
        difference = first[np.uint64(a), column] - second[np.uint64(b), column]
        total += difference * difference
    return total  # type: ignore[return-value]


@inlined
def _uniform(seed: int, draw: int) -> float:
    """The `draw`-th number of a stream that depends on nothing but its seed."""
    return float(scramble(seed, draw) >> np.uint64(11)) / 2.0**53


@compiled
def _measure(points: Floats, weights: Floats, children: Floats, count: int, nearest: Floats) -> float:
    """Fill in each point's squared distance to its nearest child, and return the distortion."""
    distortion = 0.0
    for point in range(len(points)):
        best = np.inf
        for child in range(count):
            best = min(best, squared_distance(points, point, children, child))
        nearest[point] = best
        distortion += weights[point] * np.sqrt(best)
    return distortion


@compiled
def _add_child(points: Floats, weights: Floats, nearest: Floats, children: Floats, count: int, seed: int) -> bool:
    """Start a child at a badly served point: the best of a few, drawn in proportion to their error."""
    error = 0.0
    for point in range(len(points)):
        error += weights[point] * nearest[point]
    least = np.inf
    for trial in range(_SEED_TRIALS if error > 0 else 0):
        left, drawn = error * _uniform(seed, -1 - count * _SEED_TRIALS - trial), 0
        for point in range(len(points)):
            if left >= 0 and nearest[point] > 0:
                left, drawn = left - weights[point] * nearest[point], point
        remaining = 0.0
        for point in range(len(points)):
            remaining += weights[point] * min(nearest[point], squared_distance(points, point, points, drawn))
        if remaining < least:
            least = remaining
            for column in range(points.shape[1]):
                children[count, column] = points[drawn, column]
    return error > 0


@compiled
def _learn(points: Floats, weights: Floats, children: Floats, count: int, convergence: float) -> None:
    """Each point draws its nearest child towards it, and that child's siblings by less."""
    won, previous = np.zeros(count), np.inf
    for epoch in range(_MOST_EPOCHS):
        error = 0.0
        for point in range(len(points)):
            winner, best = 0, np.inf
            for child in range(count):
                distance = squared_distance(points, point, children, child)
                winner, best = (child, distance) if distance < best else (winner, best)
            error += weights[point] * best
            won[winner] += weights[point]
            # This rate makes a child the running mean of what it has won.
            rate = weights[point] / won[winner]
            for child in range(count) if epoch == 0 else range(winner, winner + 1):
                share = _SIBLING_SHARE * weights[point] / (won[child] + weights[point]) / count
                step = np.float32(rate if child == winner else share)
                for column in range(points.shape[1]):
                    children[np.uint64(child), column] += step * (
                        points[point, column] - children[np.uint64(child), column]
                    )
        if error >= previous * (1 - convergence):
            return
        previous = error
        for child in range(count):
            won[child] *= 0.25  # Old wins fade, so that a child can still move.


@compiled
def divide(
    matrix: Floats, weights: Floats, members: Ints, farthest: int, growth: Growth, seed: int, children: Floats
) -> int:
    """Put the vectors of a leaf's children in `children`, which caps their number, and return that number."""
    size = min(len(members), growth.sample)
    points, masses = np.empty((size, matrix.shape[1]), np.float32), np.empty(size)
    slots = np.arange(size)
    for k in range(size):  # Files are often sorted, and online learning must not see them so.
        other = int(_uniform(seed, k) * (k + 1))
        slots[k], slots[other] = slots[other], slots[k]
    spread = 0.0
    for k in range(size):
        first, last = slots[k] * len(members) // size, (slots[k] + 1) * len(members) // size
        row = members[first + int(_uniform(seed, size + k) * (last - first))]
        if k == size - 1 and spread == 0 and squared_distance(matrix, row, points, 0) == 0 and size > 1:
            row = farthest  # The sample is one row many times over, though the leaf is not.
        for column in range(matrix.shape[1]):
            points[k, column] = matrix[row, column]
        masses[k] = weights[row]
        spread += squared_distance(points, k, points, 0)

    trial, nearest = np.empty_like(children), np.empty(size)
    for column in range(matrix.shape[1]):
        trial[0, column] = points[0, column]
    count = len(children[:1])  # A literal 1 would have numba compile the helpers twice.
    distortion = _measure(points, masses, trial, count, nearest)
    while count < len(children) and _add_child(points, masses, nearest, trial, count, seed):
        _learn(points, masses, trial, count + 1, growth.convergence)
        lowered = _measure(points, masses, trial, count + 1, nearest)
        # Vertical growth always gives two children. Any more must pay, and have rows to stand for.
        if count >= 2 and (lowered > distortion * (1 - growth.horizontal) or 3 * count >= size):
            break
        count, distortion = count + 1, lowered
        for child in range(count):
            for column in range(matrix.shape[1]):
                children[child, column] = trial[child, column]
    return count
