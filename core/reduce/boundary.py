"""Real rows from along the SVM's margin, weighted so that they alone give nearly the same boundary.

Most support vectors of noisy data are label noise, which no small subset can average out. So a guide
does the averaging, and the subset is chosen to reproduce the guide: only rows that it gets right.
"""

from dataclasses import dataclass

import numpy as np

from ..classify.base import accuracy_of
from ..progress import stage
from .base import Reduction, Task
from .dgsot import Dgsot
from .margin_selection import Selection
from .random_sample import RandomSample
from .sized import SizedReducer

_CROWDING = 2.5
"""The whole margin is worth trying while it holds at most this many rows for each one allowed."""
_VALIDATION_ROWS = 10_000
_AS_GOOD = 0.0005
_POOR = 0.02


class _Contest:
    """Scores candidates on training rows, and holds the best so far."""

    def __init__(self, task: Task, selection: Selection, sample: Reduction) -> None:
        # The random sample's own rows would flatter it.
        rows = np.sort(task.random().permutation(np.flatnonzero(sample.stand_ins < 0))[:_VALIDATION_ROWS])
        self._task, self._held_out, self._balanced = task, task.data.take(rows), task.svm.class_weight == "balanced"
        self._guide = selection.accuracy(rows, self._balanced)
        self.best, self.shortfall = sample, np.inf

    def enter(self, candidate: Reduction, instead: str = "") -> None:
        """`instead` names a candidate that is not boundary rows."""
        task, held_out = self._task, self._held_out
        predicted = task.classifier.fit(candidate.data, task.population, task.seed).predictor.scores(held_out)
        shortfall = self._guide - accuracy_of(predicted.argmax(axis=1), held_out, self._balanced)
        if shortfall < self.shortfall:
            note = f"At this size, {instead} did better in validation than boundary rows, and was kept instead."
            self.best, self.shortfall = candidate.noting(note) if instead else candidate, shortfall


@dataclass(kw_only=True)
class Boundary(SizedReducer):
    """Keeps the real rows that mark out the border between classes. The best choice for an SVM."""

    name = "boundary"
    title = "Boundary"

    def _shrink(self, task: Task, budget: int) -> Reduction:
        with stage("Finding the boundary", 0, 0.6):
            selection = Selection(task)
        classes = int(selection.classes.max()) + 1
        margin_may_fit = self.weights and task.classifier is task.svm
        if margin_may_fit and selection.inside(surely=True) + classes <= budget:
            selection.cover_margin(budget)
            return selection.reduction(weighted=True)

        sample = RandomSample()._shrink(task, budget)
        contest = _Contest(task, selection, sample)
        with stage("Choosing rows", 0.6, 0.9):
            if margin_may_fit and budget >= 2 * classes and selection.inside() <= _CROWDING * (budget - classes):
                selection.cover_margin(budget)
                contest.enter(selection.reduction(weighted=True))
                selection.clear()
            if contest.shortfall > _AS_GOOD:
                selection.cover_band(max(classes, budget // 2), budget)
                for left in range(int(np.clip(4000 // budget, 2, 7)), 0, -1):  # A small budget needs more rounds.
                    selection.correct((budget - len(selection.kept)) // left, self.weights)
                contest.enter(selection.reduction(self.weights))
        with stage("Validating", 0.9, 1):
            if contest.shortfall > _AS_GOOD or task.classifier is not task.svm:
                contest.enter(sample, "a random sample")
            if contest.shortfall > _POOR:
                cover = Dgsot(representative="nearest", weights=self.weights)._shrink(task, budget)
                contest.enter(cover, "a cover of each class")
        return contest.best
