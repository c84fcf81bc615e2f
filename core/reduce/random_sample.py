"""The baseline that every other reducer has to beat."""

from dataclasses import dataclass

import numpy as np

from ..algorithm import option
from .base import Reduction, Task
from .budget import share_out
from .representatives import numbered
from .sized import SizedReducer


@dataclass(kw_only=True)
class RandomSample(SizedReducer):
    """Keeps a random sample with the same class proportions."""

    name = "random"
    title = "Random sample"
    keeps_distribution = True

    weights: bool = option(False, "Weight the rows", "Scale the kept rows' weights up to their class's total.")

    def _shrink(self, task: Task, budget: int) -> Reduction:
        data, random = task.data, task.random()
        counts = data.class_counts()
        shares = share_out(budget, counts.astype(np.float64), counts)
        drawn = [
            random.choice(np.flatnonzero(data.classes == own), share, replace=False) for own, share in enumerate(shares)
        ]
        rows = np.sort(np.concatenate(drawn))
        kept = data.take(rows)
        if self.weights:
            kept = data.take(
                rows, kept.weights * data.class_weights()[kept.classes] / kept.class_weights()[kept.classes]
            )
        return Reduction(kept, numbered(np.arange(len(data)), rows))
