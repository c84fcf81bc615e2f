"""TCT with a distance test (Awad, Khan, Bastani and Yen, section 5.2)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..algorithm import option
from ..arrays import Floats, Ints
from ..dgsot import Tree
from ..runtime.parallel import parallel_map, serial_blas
from .base import Epoch
from .tct import Tct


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
        near = distances <= distances.mean() * (1 + 1e-6)
        stays = np.ones(len(near), bool)
        if self.distant == "drop":
            stays = near | ~epoch.marked
            for own in np.setdiff1d(epoch.classes, epoch.classes[stays]):
                stays[np.where(epoch.classes == own, distances, np.inf).argmin()] = True
        return Epoch(epoch.nodes[stays], epoch.classes[stays], (epoch.marked & near)[stays]), epoch.nodes[~stays]


def _distances_to_other_classes(vectors: Floats, classes: Ints) -> Floats:
    vectors = vectors.astype(np.float64)
    squares, nearest = np.square(vectors).sum(axis=1), np.empty(len(vectors))
    for own in np.unique(classes):
        rows, others, norms = np.flatnonzero(classes == own), -2 * vectors[classes != own].T, squares[classes != own]

        def measure(piece: Ints, others: Floats = others, norms: Floats = norms) -> None:
            nearest[piece] = (vectors[piece] @ others + norms).min(axis=1) + squares[piece]

        with serial_blas():
            parallel_map(measure, np.split(rows, range(128, len(rows), 128)))
    return np.sqrt(np.maximum(nearest, 0))
