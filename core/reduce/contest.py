"""Choosing between reductions by what the classifier learns from each."""

import numpy as np

from ..arrays import Floats
from ..classify.validation import thinned
from ..scoring import HeldOut, Scorecard
from .base import Reduction, Task

_VALIDATION_ROWS = 10_000


class Contest:
    """Scores candidates on training rows, by AUC and accuracy, and holds the best so far."""

    def __init__(self, task: Task, sample: Reduction) -> None:
        """The rows of the random `sample` are not scored on, since they would flatter it."""
        self._task = task
        others = np.flatnonzero(sample.stand_ins < 0)
        self.rows = thinned(task.data, others, _VALIDATION_ROWS, task.classifier.balances_classes, task.random())
        self._data = task.data.take(self.rows)
        self._held_out = HeldOut.of(task.data, [self.rows])
        self.best = sample
        self.best_card: Scorecard | None = None

    def scorecard(self, scores: Floats) -> Scorecard:
        return Scorecard.of_scores(self._held_out, scores)

    def _merit(self, card: Scorecard) -> float:
        return card.merit(self._task.classifier.balances_classes).value

    def enter(self, candidate: Reduction) -> None:
        """Of equals, the earlier stays."""
        task = self._task
        predictor = task.classifier.fit(candidate.data, task.population, task.seed).predictor
        card = self.scorecard(predictor.scores(self._data))
        if self.best_card is None or self._merit(card) > self._merit(self.best_card):
            self.best = candidate
            self.best_card = card
