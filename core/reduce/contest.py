"""Choosing between reductions by what the classifier learns from each."""

import numpy as np

from ..arrays import Floats
from ..classify.validation import thinned
from ..scoring import HeldOut, Scorecard
from .base import Reduction, Task

_VALIDATION_ROWS = 10_000


class Contest:
    """Scores candidates on training rows, by AUC and accuracy, and holds the best so far."""

    best: Reduction

    def __init__(self, task: Task, sample: Reduction | None = None) -> None:
        """The rows of a random `sample` are not scored on, since they would flatter it."""
        self._task = task
        others = np.flatnonzero(sample.stand_ins < 0) if sample else np.arange(len(task.data))
        self.rows = thinned(task.data, others, _VALIDATION_ROWS, task.classifier.balances_classes, task.random())
        self._data = task.data.take(self.rows)
        self._held_out = HeldOut.of(task.data, [self.rows])
        self.best_card: Scorecard | None = None

    def scorecard(self, scores: Floats) -> Scorecard:
        return Scorecard.of_scores(self._held_out, scores)

    def _merit(self, card: Scorecard) -> float:
        return card.merit(self._task.classifier.balances_classes).value

    def enter(self, candidate: Reduction, lead: float = 0.0) -> bool:
        """Whether it is the best so far. To displace an earlier one, it has to win by more than `lead`."""
        task = self._task
        predictor = task.classifier.fit(candidate.data, task.population, task.seed).predictor
        card = self.scorecard(predictor.scores(self._data))
        wins = self.best_card is None or self._merit(card) > self._merit(self.best_card) + lead
        if wins:
            self.best = candidate
            self.best_card = card
        return wins
