"""Methods that keep the rows which a nearest-neighbour rule needs.

imbalanced-learn has no DROP3, and its condensed nearest neighbour is a variant that keeps all of the rarest class.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Mask
from .base import NeighbourReducer
from .editing import neighbours_option, wilson_editing
from .loops import condense, drop_unneeded


@dataclass(kw_only=True)
class Cnn(NeighbourReducer):
    """Adds each row that the nearest kept row misclassifies, until there is none (Hart's condensing)."""

    name = "cnn"
    title = "Condensed nearest neighbour"

    def _select(self, points: Floats, classes: Ints, random: np.random.Generator) -> Mask:
        return condense(_by_column(points), classes.astype(np.int64), random.permutation(len(points)))


@dataclass(kw_only=True)
class Drop3(NeighbourReducer):
    """Removes noisy rows, and then each row that its neighbours can do without (Wilson and Martinez's DROP3)."""

    name = "drop3"
    title = "DROP3"

    neighbours: int = neighbours_option()

    def _select(self, points: Floats, classes: Ints, random: np.random.Generator) -> Mask:
        is_kept = wilson_editing(points, classes, self.neighbours)
        clean = np.flatnonzero(is_kept)
        if len(clean) > self.neighbours + 2:
            is_kept[clean] = drop_unneeded(_by_column(points[clean]), classes[clean].astype(np.int64), self.neighbours)
        return is_kept


def _by_column(points: Floats) -> Floats:
    return np.ascontiguousarray(points.T)
