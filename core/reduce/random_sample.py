"""The baseline that every other reducer has to beat."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from ..algorithm import option
from .base import Reduction, Task
from .budget import Keep, share_out
from .contest import Contest
from .representatives import class_totalled, numbered
from .sized import SizedReducer


@dataclass(kw_only=True)
class RandomSample(SizedReducer):
    """Keeps a random sample with the same class proportions."""

    name = "random"
    title = "Random sample"
    keeps_distribution = True

    weights: bool | Literal["auto"] = option(  # type: ignore[assignment]
        False, "Weight the rows", "Scale the kept rows' weights up to their class's total. auto does so if it helps."
    )

    @classmethod
    def baseline(cls, keep: str = "4%") -> Self:
        """The sample to compare with. Weights amount to a larger C, which must not pass for a better choice of rows."""
        return cls(keep=Keep.parse(keep), weights="auto")

    @property
    def consults_classifier(self) -> bool:
        return self.weights == "auto" or super().consults_classifier

    def _shrink(self, task: Task, budget: int) -> Reduction:
        plain, weighted = self.samples(task, budget)
        if self.weights != "auto":
            return weighted if self.weights else plain
        contest = Contest(task, plain)
        contest.enter(plain)
        contest.enter(weighted)
        return contest.best

    def samples(self, task: Task, budget: int) -> tuple[Reduction, Reduction]:
        """One draw of rows: with their own weights, and weighted up to their class's total."""
        data = task.data
        random = task.random()
        counts = data.class_counts()
        shares = share_out(budget, counts.astype(np.float64), counts)
        drawn = [
            random.choice(np.flatnonzero(data.classes == own), share, replace=False) for own, share in enumerate(shares)
        ]
        rows = np.sort(np.concatenate(drawn))
        stand_ins = numbered(np.arange(len(data)), rows)
        plain = data.take(rows)
        weights = class_totalled(plain.weights, plain.classes, data.class_weights())
        return (
            Reduction(plain, stand_ins, chosen_by=self.replace(weights=False), kept=rows),
            Reduction(data.take(rows, weights), stand_ins, chosen_by=self.replace(weights=True), kept=rows),
        )
