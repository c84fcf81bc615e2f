"""A sample that is spread like the whole: herding under the energy distance.

A sample S of m rows matches the weighted rows X as far as it lowers

    2 · mean |s − x|  −  mean |s − s'|

The first term draws it to where the rows are, and the second keeps its members apart. Unlike the centres of
clusters, such a sample has the spread of the whole and does not favour outliers. There is no bandwidth to choose.
"""

import numpy as np

from ...arrays import Floats, Ints
from ...runtime.parallel import serial_blas
from ..budget import share_out

_CELL_ROWS = 1500
"""The most rows whose distances to each other are held at once."""
_CANDIDATES_PER_ROW = 25
_SWEEPS = 3


def herded(points: Floats, weights: Floats, count: int, random: np.random.Generator) -> Ints:
    """`count` different rows which, unweighted, are spread like all the weighted rows. The work is linear in it."""
    if count >= len(points):
        return np.arange(len(points))
    rows, weights = _priority_sample(weights, max(_CELL_ROWS, _CANDIDATES_PER_ROW * count), random)
    points = points[rows]
    if len(rows) <= _CELL_ROWS:
        return rows[_herded_cell(points, weights, count)]
    widest = points.var(axis=0).argmax()
    halves = np.array_split(np.argsort(points[:, widest], kind="stable"), 2)
    claims = np.array([weights[half].sum() for half in halves])
    shares = share_out(count, claims, np.array([len(half) for half in halves]))
    chosen = [
        half[herded(points[half], weights[half], share, random)] for half, share in zip(halves, shares, strict=True)
    ]
    return rows[np.concatenate(chosen)]


def _priority_sample(weights: Floats, most: int, random: np.random.Generator) -> tuple[Ints, Floats]:
    """At most `most` rows, the heavy ones likelier, with weights that make up for the rows left out."""
    priorities = weights / (1 - random.random(len(weights)))
    order = np.argsort(-priorities)
    threshold = priorities[order[most]] if most < len(order) else 0.0
    return order[:most], np.maximum(weights[order[:most]], threshold)


def _herded_cell(points: Floats, weights: Floats, count: int) -> Ints:
    """Take the best row `count` times, and then offer each place in turn to a better row."""
    from sklearn.metrics import euclidean_distances

    with serial_blas():
        distances = euclidean_distances(points)
        mean_distances = distances @ (weights / weights.sum()).astype(distances.dtype)
    chosen = np.empty(count, np.intp)
    costs = np.zeros(len(points))  # What taking each row next would add to the energy distance, up to scale.
    barred = np.zeros(len(points))

    def fill(place: int) -> None:
        best = chosen[place] = (costs + barred).argmin()
        costs[:] -= distances[best]
        barred[best] = np.inf

    for place in range(count):
        costs += mean_distances
        fill(place)
    for _ in range(_SWEEPS):
        for place, row in enumerate(chosen):
            costs += distances[row]
            barred[row] = 0
            fill(place)
    return chosen
