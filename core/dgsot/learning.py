"""How one leaf finds its children: vertical growth, the learning process and horizontal growth.

Here `points` are a sample of the leaf's rows, and the first `count` lines of `children` are the vectors so far.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..runtime.compiled import compiled, inlined, scramble

_SIBLING_SHARE = 0.02
"""A sibling's learning rate as a share of the winner's, in the first epoch."""
_MAX_EPOCHS = 10
_MEMORY = 0.25
"""The share of its wins that a child carries into the next epoch. With all, its learning rate would die away."""
_SEED_TRIALS = 3
_POINTS_PER_CHILD = 3
"""Horizontal growth stops once the children have no more points than this each."""


class Growth(NamedTuple):
    """The settings of a tree."""

    max_children: int = 8
    """The most children that one division may give a leaf."""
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
    """|first[a] − second[b]|², without the cost of making views of the two rows."""
    total = np.float32(0.0)
    for column in range(first.shape[1]):
        difference = first[np.uint64(a), column] - second[np.uint64(b), column]
        total += difference * difference
    return total  # type: ignore[return-value]


@inlined
def _copy_row(source: Floats, source_row: int, target: Floats, target_row: int) -> None:
    """`target[target_row] = source[source_row]`, which takes numba far longer to compile."""
    for column in range(source.shape[1]):
        target[target_row, column] = source[source_row, column]


@inlined
def _uniform(seed: int, draw: int) -> float:
    """The `draw`-th number, from 0 up to 1, of a stream that depends on nothing but its seed.

    Threads share no generator, so the order in which leaves are divided cannot change the tree.
    """
    return float(scramble(np.int64(seed), np.int64(draw)) >> np.uint64(11)) / 2.0**53


@compiled
def _measure(points: Floats, weights: Floats, children: Floats, count: int, squares: Floats) -> float:
    """Put in `squares` each point's squared distance to its nearest child, and return the summed distortion."""
    distortion = 0.0
    for point in range(len(points)):
        best = np.inf
        for child in range(count):
            best = min(best, squared_distance(points, point, children, child))
        squares[point] = best
        distortion += weights[point] * np.sqrt(best)
    return distortion


@inlined
def _point_at(weights: Floats, squares: Floats, position: float) -> int:
    """The point at which the running total of the errors passes `position`."""
    found = 0
    for point in range(len(squares)):
        if position >= 0 and squares[point] > 0:
            position -= weights[point] * squares[point]
            found = point
    return found


@compiled
def _add_child(points: Floats, weights: Floats, squares: Floats, children: Floats, count: int, seed: int) -> bool:
    """Start a child at a point that is far from the others. False if every point already lies on a child.

    As in greedy k-means++, it is the best of a few points that are drawn in proportion to their error.
    """
    error = 0.0
    for point in range(len(points)):
        error += weights[point] * squares[point]
    if not error > 0:
        return False
    least_error = np.inf
    for trial in range(_SEED_TRIALS):
        draw = -1 - count * _SEED_TRIALS - trial  # Negative, because `_sample` has used the stream from 0 up.
        drawn = _point_at(weights, squares, error * _uniform(seed, draw))
        new_error = 0.0
        for point in range(len(points)):
            new_error += weights[point] * min(squares[point], squared_distance(points, point, points, drawn))
        if new_error < least_error:
            least_error = new_error
            _copy_row(points, drawn, children, count)
    return True


@inlined
def _move_towards(children: Floats, child: int, points: Floats, point: int, rate: float) -> None:
    step = np.float32(rate)
    for column in range(points.shape[1]):
        difference = points[point, column] - children[np.uint64(child), column]
        children[np.uint64(child), column] += step * difference


@compiled
def _learn(points: Floats, weights: Floats, children: Floats, count: int, convergence: float) -> None:
    """Each point draws its nearest child, the winner, towards it. In the first epoch it draws the siblings too."""
    weight_won = np.zeros(count)
    previous_error = np.inf
    for epoch in range(_MAX_EPOCHS):
        error = 0.0
        for point in range(len(points)):
            winner = 0
            best = np.inf
            for child in range(count):
                square = squared_distance(points, point, children, child)
                if square < best:
                    winner = child
                    best = square
            weight = weights[point]
            error += weight * best
            weight_won[winner] += weight
            # This rate makes a child the running mean of the points that it has won.
            _move_towards(children, winner, points, point, weight / weight_won[winner])
            if epoch == 0:
                for sibling in range(count):
                    if sibling != winner:
                        rate = _SIBLING_SHARE * weight / (weight_won[sibling] + weight) / count
                        _move_towards(children, sibling, points, point, rate)
        if error >= previous_error * (1 - convergence):
            return
        previous_error = error
        for child in range(count):
            weight_won[child] *= _MEMORY


@compiled
def _sample(
    matrix: Floats, weights: Floats, members: Ints, farthest: int, size: int, seed: int
) -> tuple[Floats, Floats]:
    """`size` of the members and their weights: one from each of `size` equal stretches, in shuffled order."""
    # Files are often sorted, and online learning would then favour whatever comes last.
    stretches = np.arange(size)
    for k in range(size):
        other = int(_uniform(seed, k) * (k + 1))
        stretches[k], stretches[other] = stretches[other], stretches[k]

    points = np.empty((size, matrix.shape[1]), np.float32)
    point_weights = np.empty(size)
    all_equal = True
    for k in range(size):
        start = stretches[k] * len(members) // size
        stop = (stretches[k] + 1) * len(members) // size
        row = members[start + int(_uniform(seed, size + k) * (stop - start))]
        _copy_row(matrix, row, points, k)
        point_weights[k] = weights[row]
        all_equal = all_equal and squared_distance(points, k, points, 0) == 0
    if all_equal and size > 1:  # The leaf has rows that differ, but the sample missed them, and could not be divided.
        _copy_row(matrix, farthest, points, size - 1)
        point_weights[size - 1] = weights[farthest]
    return points, point_weights


@compiled
def divide(
    matrix: Floats, weights: Floats, members: Ints, farthest: int, growth: Growth, seed: int, children: Floats
) -> int:
    """Put the vectors of a leaf's children in `children`, which caps their number, and return that number.

    `members` are the leaf's rows, and `farthest` is the one farthest from its vector.
    """
    size = min(len(members), growth.sample)
    points, point_weights = _sample(matrix, weights, members, farthest, size, seed)

    trial = np.empty_like(children)  # Learning moves all the children, and is undone if the new one does not stay.
    squares = np.empty(size)
    count = len(children[:1])  # This is 1, but for a literal numba would compile the helpers a second time.
    _copy_row(points, 0, trial, 0)
    distortion = _measure(points, point_weights, trial, count, squares)
    while count < len(children) and _add_child(points, point_weights, squares, trial, count, seed):
        _learn(points, point_weights, trial, count + 1, growth.convergence)
        new_distortion = _measure(points, point_weights, trial, count + 1, squares)
        if count >= 2:  # The first two children are vertical growth, and always stay.
            helps_little = new_distortion > distortion * (1 - growth.horizontal)
            if helps_little or _POINTS_PER_CHILD * count >= size:
                break
        count += 1
        distortion = new_distortion
        for child in range(count):
            _copy_row(trial, child, children, child)
    return count
