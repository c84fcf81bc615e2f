"""TCT with a distance test (Awad, Khan, Bastani and Yen, section 5.2)."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from ..algorithm import option
from ..arrays import Floats, Ints
from ..dgsot import Tree
from ..runtime.parallel import parallel_map, serial_blas
from .base import Epoch
from .tct import Tct

_ROWS_PER_BATCH = 128


@dataclass(kw_only=True)
class Tctd(Tct):
    """Like TCT, but grows only the support vectors that lie close to another class."""

    name = "tctd"
    title = "TCTD"
    _mark = "support-vector node near another class"

    distant: Literal["keep", "drop"] = option(
        "keep", "Distant nodes", "Whether support vectors far from other classes stay in the training set."
    )

    def _review(self, tree: Tree, epoch: Epoch) -> tuple[Epoch, Ints]:
        distances = _distances_to_other_classes(tree.nodes.vector[epoch.nodes], epoch.classes)
        near = distances <= distances.mean() * (1 + 1e-6)  # If all are equal, rounding must not make them all distant.
        stays = np.ones(len(near), bool)
        if self.distant == "drop":
            stays = near | ~epoch.marked
            # A class that would lose every node keeps its nearest one.
            for class_index in np.setdiff1d(epoch.classes, epoch.classes[stays]):
                class_distances = np.where(epoch.classes == class_index, distances, np.inf)
                stays[class_distances.argmin()] = True
        marked = epoch.marked & near
        reviewed = Epoch(nodes=epoch.nodes[stays], classes=epoch.classes[stays], marked=marked[stays])
        return reviewed, epoch.nodes[~stays]


def _distances_to_other_classes(vectors: Floats, classes: Ints) -> Floats:
    """From each vector to the nearest of another class, by |a − b|² = |a|² − 2 a·b + |b|²."""
    vectors = vectors.astype(np.float64)
    squared_norms = np.square(vectors).sum(axis=1)
    squared_distances = np.empty(len(vectors))

    def measure(minus_twice_others: Floats, other_squared_norms: Floats, rows: Ints) -> None:
        nearest = (vectors[rows] @ minus_twice_others + other_squared_norms).min(axis=1)
        squared_distances[rows] = nearest + squared_norms[rows]

    for class_index in np.unique(classes):
        is_other = classes != class_index
        rows = np.flatnonzero(~is_other)
        batches = np.split(rows, range(_ROWS_PER_BATCH, len(rows), _ROWS_PER_BATCH))
        with serial_blas():
            parallel_map(partial(measure, -2 * vectors[is_other].T, squared_norms[is_other]), batches)
    return np.sqrt(np.maximum(squared_distances, 0))
