"""What the methods that select rows by their nearest neighbours share."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...dgsot.space import Space
from ...errors import listed
from ..base import Reducer, Reduction, Task
from ..representatives import numbered
from .forecast import announce_or_refuse, max_minutes_option


def points_of(task: Task) -> Floats:
    """The rows between which distances are taken: the classifier's, projected if they are very wide."""
    return Space.of(task.matrix).coordinates(task.matrix)


@dataclass(kw_only=True)
class NeighbourReducer(Reducer):
    """Keeps as many real rows as its rule decides, with their own weights. A subclass implements `_select`."""

    max_minutes: float = max_minutes_option()

    def _reduce(self, task: Task) -> Reduction:
        data = task.data
        points = points_of(task)

        def select(rows: Ints | slice) -> Mask:
            return self._select(points[rows], data.classes[rows], task.random())

        announce_or_refuse(self.name, select, len(data), self.max_minutes)
        is_kept = select(slice(None))
        # Editing can wipe out a rare class, which no classifier could then predict.
        lost = np.setdiff1d(data.classes, data.classes[is_kept])
        rows = np.flatnonzero(is_kept | np.isin(data.classes, lost))
        reduction = Reduction(data.take(rows), numbered(np.arange(len(data)), rows), kept=rows)
        if not len(lost):
            return reduction
        labels = listed([data.outcome.labels[code] for code in lost])
        return reduction.noting(f"{self.title} would have removed every row of {labels}, so these were all kept.")

    @abstractmethod
    def _select(self, points: Floats, classes: Ints, random: np.random.Generator) -> Mask:
        """Which rows to keep."""
