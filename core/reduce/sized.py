"""Reducers that work to a budget of rows, which they can also choose for themselves."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from ..algorithm import option
from ..arrays import Array
from ..classify.base import accuracy_of
from ..data import Dataset
from ..data.splits import folds
from ..errors import InputError
from ..progress import stage
from .base import Reduction, Task
from .budget import AUTO, Keep
from .sampler import Sampler

AUTO_SHARES = (0.0025, 0.005, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64)
_ENOUGH_HELD_OUT = 5000


@dataclass(kw_only=True)
class SizedReducer(Sampler):
    keep: Keep = option("4%", "Keep", "A percentage, a number of rows, or auto for the fewest that will do.")
    loss: float = option(
        0.5, "Acceptable loss", "Points of balanced accuracy that keep=auto may give up.",
        least=0, most=100, when=("keep", (AUTO,)),
    )  # fmt: skip
    weights: bool = option(True, "Weight the rows", "Each kept row weighs as much as those that it stands for.")

    def __post_init__(self) -> None:
        if not isinstance(self.keep, str):
            self.keep = str(self.keep)
        super().__post_init__()

    def _reduce(self, task: Task) -> Reduction:
        if self.keep == AUTO:
            return self._reduce_to_fit_loss(task)
        budget, classes = self.keep.rows(len(task.data)), task.data.classes_present()
        if budget < classes:
            raise InputError(
                f"keep={self.keep} allows {budget} of {len(task.data):,} training rows, fewer than their "
                f"{classes} classes. Keep at least {classes} rows."
            )
        return self._within(task, budget)

    def _within(self, task: Task, budget: int) -> Reduction:
        if budget >= len(task.data):
            return Reduction(task.data, np.arange(len(task.data)))
        return self._shrink(task, budget)

    @abstractmethod
    def _shrink(self, task: Task, budget: int) -> Reduction:
        """At most `budget` rows, among them every class. The budget is below the number of rows."""

    def _reduce_to_fit_loss(self, task: Task) -> Reduction:
        data, classes = task.data, task.data.classes_present()
        if np.sort(data.class_counts())[-2] < 4 or (
            data.roles.patient and len(set(data.column(data.roles.patient))) < 8
        ):
            raise InputError("keep=auto needs more rows or patients of each class, to hold some out. Give a size.")
        # One fold is enough of a large set; a small one needs all four to tell a loss from luck.
        splits = folds(data, 4, task.random())[: -(-4 * _ENOUGH_HELD_OUT // len(data))]
        trials = [(Task.of(data.take(train), task.classifier, task.seed), data.take(test)) for train, test in splits]
        held_out = data.take(np.concatenate([test for _, test in splits]))

        def score(share: float) -> float:
            predicted = [
                self._predict(trial, max(classes, int(share * len(trial.data))), test) for trial, test in trials
            ]
            return 100 * accuracy_of(np.concatenate(predicted), held_out, balanced=True)

        with stage("Measuring all rows", 0, 0.3):
            reference = score(1)
        shares = [share for share in AUTO_SHARES if share * len(data) >= 2 * classes]
        for number, share in enumerate(shares):
            with stage(f"Trying {100 * share:g}%", 0.3 + 0.07 * number, 0.37 + 0.07 * number):
                lost = reference - score(share)
            if lost <= self.loss:
                return self._within(task, int(share * len(data))).noting(
                    f"keep=auto chose {100 * share:g}%, the smallest size within {self.loss:g} points of "
                    f"balanced accuracy on held-out training rows (measured change: {-lost:+.2f})."
                )
        return self._within(task, len(data)).noting(
            f"No size up to {AUTO_SHARES[-1]:.0%} stays within {self.loss:g} points of balanced accuracy, "
            "so all rows are kept."
        )

    def _predict(self, task: Task, budget: int, test: Dataset) -> Array:
        fitted = task.classifier.fit(self._within(task, budget).data, task.population, task.seed)
        return np.asarray(fitted.predictor.scores(test).argmax(axis=1))
