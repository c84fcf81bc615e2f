"""Reducers that work to a budget of rows, which they can also choose for themselves."""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from ..algorithm import option
from ..errors import InputError
from .automatic_size import automatic_size
from .base import Reducer, Reduction, Task
from .budget import AUTO, Keep


@dataclass(kw_only=True)
class SizedReducer(Reducer):
    """A reducer with a `keep` option. A subclass implements `_shrink`, which is given a number of rows."""

    keep: Keep = option("4%", "Keep", "A percentage, a number of rows, or auto for the fewest that will do.")
    loss: float = option(
        0.5, "Acceptable loss", "Points of AUC and of balanced accuracy that keep=auto may give up.",
        least=0, most=100, when=("keep", (AUTO,)),
    )  # fmt: skip
    weights: bool = option(True, "Weight the rows", "Each kept row weighs as much as those that it stands for.")

    def __post_init__(self) -> None:
        if not isinstance(self.keep, str):  # From Python, keep=500 is as natural as keep="500".
            object.__setattr__(self, "keep", str(self.keep))
        super().__post_init__()

    @property
    def consults_classifier(self) -> bool:
        return self.keep == AUTO

    def _reduce(self, task: Task) -> Reduction:
        if self.keep == AUTO:
            return self._reduce_to_fit_loss(task)
        budget = self.keep.rows(len(task.data))
        classes = task.data.classes_present()
        if budget < classes:
            raise InputError(
                f"keep={self.keep} allows {budget} of {len(task.data):,} training rows, fewer than their "
                f"{classes} classes. Keep at least {classes} rows."
            )
        return self._within(task, budget)

    def _within(self, task: Task, budget: int) -> Reduction:
        """All the rows if they fit the budget, or else a reduction that does."""
        if budget >= len(task.data):
            return Reduction(task.data, np.arange(len(task.data)))
        return self._shrink(task, budget)

    @abstractmethod
    def _shrink(self, task: Task, budget: int) -> Reduction:
        """At most `budget` rows, among them every class. The budget is below the number of rows."""

    def _reduce_to_fit_loss(self, task: Task) -> Reduction:
        size, reason = automatic_size(task, self._within, self.loss)
        # `loss` means nothing at a fixed size. At its default, it stays out of the spec that users see.
        sized = self.replace(keep=size, loss=self.parameters()["loss"].default)
        reduction = sized._reduce(task)
        return replace(reduction, chosen_by=reduction.chosen_by or sized).noting(reason)
