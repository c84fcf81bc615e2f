"""Choosing between reductions by what the classifier learns from each."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..classify import Predictor
from ..classify.validation import thinned
from ..data import Dataset
from ..scoring import HeldOut, Scorecard
from .base import Reduction, Task

_VALIDATION_ROWS = 10_000
_OWN_ROWS = 1000
"""Of the sample, to tell whether they were memorised."""
_MEMORISED = 0.5
"""A classifier memorises if its error on the rows that it was trained on is below this share of that on others."""


@dataclass(frozen=True, eq=False)
class Entry:
    """A candidate, and what was learned from it."""

    candidate: Reduction
    predictor: Predictor
    validation: Dataset

    @cached_property
    def scores(self) -> Floats:
        return self.predictor.scores(self.validation)


class Contest:
    """Scores candidates on training rows, by AUC and accuracy, and holds the best so far."""

    leader: Entry

    def __init__(self, task: Task, sample: Reduction | None = None) -> None:
        """A random `sample` shows how far a candidate's own rows would flatter it. Its rows are never scored on."""
        self.task = task
        self.balanced = task.classifier.balances_classes
        self._sample = sample
        others = np.flatnonzero(sample.stand_ins < 0) if sample else np.arange(len(task.data))
        self.rows = self._thinned(others, _VALIDATION_ROWS)
        self._validation = task.data.take(self.rows)
        self.entries: list[Entry] = []

    def _thinned(self, rows: Ints, most: int) -> Ints:
        return thinned(self.task.data, rows, most, self.balanced, self.task.random())

    @property
    def best(self) -> Reduction:
        return self.leader.candidate

    def enter(self, candidate: Reduction, lead: float = 0.0) -> bool:
        """Whether it is the best so far. To displace an earlier one, it has to win by more than `lead`."""
        entry = self.sample_entry if candidate is self._sample else self.entry(candidate)
        wins = not self.entries or self.advantage(entry, self.leader) > lead
        self.entries.append(entry)
        if wins:
            self.leader = entry
        return wins

    def entry(self, candidate: Reduction) -> Entry:
        """The candidate ready to be compared, without entering it."""
        return Entry(candidate, self._learn(candidate.data), self._validation)

    def _learn(self, data: Dataset) -> Predictor:
        return self.task.classifier.fit(data, self.task.population, self.task.seed).predictor

    @cached_property
    def sample_entry(self) -> Entry:
        assert self._sample
        return self.entry(self._sample)

    @cached_property
    def memorises(self) -> bool:
        """Whether the classifier does far better on the sample's own rows than on others."""
        if not self._sample:
            return False
        own = self._thinned(np.flatnonzero(self._sample.stand_ins >= 0), _OWN_ROWS)
        own_scores = self.sample_entry.predictor.scores(self.task.data.take(own))
        own_error = 1 - self._card(own, own_scores).decision_measure(self.balanced).value
        error = 1 - self.scorecard(self.sample_entry.scores).decision_measure(self.balanced).value
        # Where errors are rare, a few rows may well hold none by luck.
        by_luck = 2 * math.sqrt(max(0, error * (1 - error)) / len(own))
        return own_error < min(_MEMORISED * error, error - by_luck)

    def scorecard(self, scores: Floats) -> Scorecard:
        """From scores for all the validation rows."""
        return self._card(self.rows, scores)

    def _card(self, rows: Ints, scores: Floats) -> Scorecard:
        return Scorecard.of_scores(HeldOut.of(self.task.data, [rows]), scores)

    def cards(self, *entries: Entry) -> list[Scorecard]:
        """Their scorecards on the same rows.

        Rows that any of them holds are left out only if they would be memorised. They are often the hardest that can
        be got right, so leaving them out has a bias of its own.
        """
        fair = np.ones(len(self.rows), bool)
        for entry in entries:
            if entry.candidate.kept is not None and self.memorises:
                fair &= ~np.isin(self.rows, entry.candidate.kept)
        if not fair.any():
            fair[:] = True
        return [self._card(self.rows[fair], entry.scores[fair]) for entry in entries]

    def advantage(self, entry: Entry, rival: Entry) -> float:
        """By how much its merit exceeds the rival's."""
        card, rival_card = self.cards(entry, rival)
        return self._merit(card) - self._merit(rival_card)

    def _merit(self, card: Scorecard) -> float:
        return card.merit(self.balanced).value
