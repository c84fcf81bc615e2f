"""Choosing among a classifier's settings by validation inside the training rows."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from ..arrays import Ints
from ..data import Dataset
from ..progress import part
from ..scoring import HeldOut, Scorecard, Statistic
from ..scoring.held_out import patients_of
from .base import Classifier, Population
from .validation import can_hold_out, thinned, validation_splits

Candidate = TypeVar("Candidate", bound=Classifier)

_FOLDS = 3
_LEAST_ROWS = 30
_ENOUGH_HELD_OUT = 600
_TRIAL_ROWS = (3000, 10_000)
"""A trial trains on a quarter of the rows, within these bounds, and is tested on twice as many at most."""
_PATIENCE = 2
"""The search ends after this many candidates in a row that are clearly worse than the best."""


def can_tune(data: Dataset) -> bool:
    return len(data) >= _LEAST_ROWS and can_hold_out(data, _FOLDS)


def best_candidate(
    candidates: Sequence[Candidate], extremes: Sequence[Candidate], population: Population, seed: int
) -> Candidate:
    """The candidates run from the smoothest to the most flexible. The extremes go further still.

    A later candidate has to win by a standard error, since the best of many noisy scores is mostly luck. An
    extreme is tried only if the one before it won.
    """
    trials = _Trials(population, candidates[0].balances_classes, seed)
    ladder = [*candidates, *extremes]
    best = ladder[0]
    best_merit = trials.merit(best)
    setbacks = 0
    for number, candidate in enumerate(ladder[1:], 1):
        if setbacks == _PATIENCE or (number >= len(candidates) and best is not ladder[number - 1]):
            break
        with part("Tuning", number, len(ladder)):
            merit = trials.merit(candidate)
        change = merit.change_from(best_merit)
        setbacks = setbacks + 1 if change.value < -2 * change.error else 0
        if change.value > change.error:
            best = candidate
            best_merit = merit
    return best


class _Trials:
    """The splits on which all candidates are trained and tested."""

    def __init__(self, population: Population, balanced: bool, seed: int) -> None:
        data = population.data
        random = np.random.default_rng(seed)
        size = int(np.clip(len(data) // 4, *_TRIAL_ROWS))
        self._population = population
        self._balanced = balanced
        self._seed = seed
        self._splits: list[tuple[Dataset, Dataset]] = []
        tested = []
        for training, test in validation_splits(data, _FOLDS, _ENOUGH_HELD_OUT, random):
            tested.append(thinned(data, test, 2 * size, balanced, random))
            sample = _with_whole_patients_weights(data, thinned(data, training, size, balanced, random))
            self._splits.append((sample, data.take(tested[-1])))
        self._held_out = HeldOut.of(data, [np.concatenate(tested)])

    def merit(self, candidate: Classifier) -> Statistic:
        scores = [
            candidate.fit(training, self._population, self._seed).predictor.scores(test)
            for training, test in self._splits
        ]
        return Scorecard.of_scores(self._held_out, np.vstack(scores)).merit(self._balanced)


def _with_whole_patients_weights(data: Dataset, rows: Ints) -> Dataset:
    """The rows, weighted so that each patient among them pulls as hard as with all of his or her visits."""
    if not data.roles.patient:
        return data.take(rows)
    cells = np.unique(patients_of(data) * len(data.outcome.labels) + data.classes, return_inverse=True)[1]
    whole = np.bincount(cells, data.weights)[cells[rows]]
    drawn = np.bincount(cells[rows], data.weights[rows])[cells[rows]]
    return data.take(rows, data.weights[rows] * whole / drawn)
