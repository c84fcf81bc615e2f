"""Choosing among a classifier's settings by validation inside the training rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..data import Dataset
from ..data.splits import Split
from ..progress import part
from ..scoring import Change, HeldOut, Scorecard, Statistic
from ..scoring.held_out import patients_of
from .base import Classifier, Population
from .validation import can_hold_out, thinned, validation_splits

_FOLDS = 3
_LEAST_ROWS = 30
_ENOUGH_HELD_OUT = 600
_TRIAL_WORK = 1e10
"""A trial's rows squared, times their width. It is tested on at most twice as many rows as it trains on."""
_WIDTH_OF_ANY_ROW = 30
"""A kernel value takes as long as this many attributes, even with none."""
_LEAST_TRIAL_ROWS = 3000
_PATIENCE = 2
"""The search ends after this many candidates in a row that are clearly worse than the best."""


class Aim(NamedTuple):
    """What a good classifier is."""

    balanced: bool
    """Whether every class counts equally."""
    class_factors: Floats | None = None
    """The user's own weight for each class."""
    retrieval: bool = False
    """Whether the job is to find the documents of a topic. Among so many others, a specificity of 95% can mean that
    most finds are false, which balanced accuracy would not notice. So the rarer class's F1 takes its place."""

    def merit(self, tested: HeldOut, scores: Floats) -> Statistic:
        if self.class_factors is not None:
            weighted = replace(tested, weights=tested.weights * self.class_factors[tested.truth])
            return Scorecard.of_scores(weighted, scores).merit(self.balanced)
        card = Scorecard.of_scores(tested, scores)
        if not (self.retrieval and len(tested.classes) == 2):
            return card.merit(self.balanced)
        rarer = min(tested.classes, key=lambda own: tested.weights[tested.truth == own].sum())
        return Statistic.mean([card.mean_auc, replace(card, positive=rarer).f1])


def can_tune(data: Dataset) -> bool:
    return len(data) >= _LEAST_ROWS and can_hold_out(data, _FOLDS)


def best_candidate[Candidate: Classifier](
    candidates: Sequence[Candidate], extremes: Sequence[Candidate], population: Population, aim: Aim, seed: int
) -> Candidate:
    """The candidates run from the smoothest to the most flexible. The extremes go further still.

    A later candidate has to win by a standard error, since the best of many noisy scores is mostly luck. An
    extreme is tried only if the one before it won.
    """
    ladder = [*candidates, *extremes]
    race = Race(ladder[0], population, _trial_splits(population.data, aim.balanced, seed), seed, aim)
    setbacks = 0
    for number, candidate in enumerate(ladder[1:], 1):
        if setbacks == _PATIENCE or (number >= len(candidates) and race.best is not ladder[number - 1]):
            break
        with part("Tuning", number, len(ladder)):
            change = race.enter(candidate)
        setbacks = setbacks + 1 if change.value < -2 * change.error else 0
    return race.best


def what_tuning_chose(noun: str, names: Sequence[str], settled: Sequence[Classifier], data: Dataset) -> list[str]:
    """A sentence on the tuned parameters' values over the splits, if there are any. `noun` names the classifier."""
    chosen = " and ".join(f"{name} = {_span([getattr(each, name) for each in settled])}" for name in names)
    if not chosen:
        return []
    if not can_tune(data):
        return [f"There are too few rows to tune {noun}, so it has {chosen}."]
    return [f"Tuning inside the training rows chose {chosen}."]


def _span(values: Sequence[float | str]) -> str:
    """A setting's value, or its range over the splits."""
    numbers = sorted({value for value in values if not isinstance(value, str)})
    if not numbers:
        return str(values[0])
    return f"{numbers[0]:g}" if len(numbers) == 1 else f"{numbers[0]:g} to {numbers[-1]:g}"


class Race[Candidate: Classifier]:
    """Trains and tests candidates on the same splits, one split after another, and drops one that falls behind."""

    def __init__(
        self, first: Candidate, population: Population, splits: Sequence[Split], seed: int, aim: Aim | None = None
    ) -> None:
        data = population.data
        self._population = population
        self._aim = aim or Aim(first.balances_classes)
        self._seed = seed
        self._splits = [(_with_whole_patients_weights(data, training), data.take(test)) for training, test in splits]
        tests = [test for _, test in splits]
        self._tested_so_far = [HeldOut.of(data, [np.concatenate(tests[: done + 1])]) for done in range(len(tests))]
        self.best = first
        self._best_merits = list(self._merits(first))

    def enter(self, candidate: Candidate) -> Change:
        """Its change in merit from the best so far, which it replaces if that is over a standard error."""
        merits = []
        for merit, best_merit in zip(self._merits(candidate), self._best_merits, strict=True):
            merits.append(merit)
            change = merit.change_from(best_merit)
            if change.value < -change.error:  # It is now most unlikely to end a standard error ahead.
                return change
        if change.value > change.error:
            self.best = candidate
            self._best_merits = merits
        return change

    def _merits(self, candidate: Classifier) -> Iterator[Statistic]:
        """On the first split, on the first two, and so on."""
        scores = []
        for (training, test), tested in zip(self._splits, self._tested_so_far, strict=True):
            scores.append(candidate.rough_fit(training, self._population, self._seed).scores(test))
            yield self._aim.merit(tested, np.vstack(scores))


def _trial_splits(data: Dataset, balanced: bool, seed: int) -> list[Split]:
    """Folds, thinned to as many rows as a trial has time for."""
    width = data.storage.size / len(data) + _WIDTH_OF_ANY_ROW  # The size of sparse storage leaves out the zeros.
    size = max(_LEAST_TRIAL_ROWS, int(math.sqrt(_TRIAL_WORK / width)))
    random = np.random.default_rng(seed)
    return [
        (thinned(data, training, size, balanced, random), thinned(data, test, 2 * size, balanced, random))
        for training, test in validation_splits(data, _FOLDS, _ENOUGH_HELD_OUT, random)
    ]


def _with_whole_patients_weights(data: Dataset, rows: Ints) -> Dataset:
    """The rows, weighted so that each patient among them pulls as hard as with all of his or her visits."""
    if not data.roles.patient:
        return data.take(rows)
    cells = np.unique(patients_of(data) * len(data.outcome.labels) + data.classes, return_inverse=True)[1]
    whole = np.bincount(cells, data.weights)[cells[rows]]
    drawn = np.bincount(cells[rows], data.weights[rows])[cells[rows]]
    return data.take(rows, data.weights[rows] * whole / drawn)
