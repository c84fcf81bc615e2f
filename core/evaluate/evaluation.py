"""Testing a recipe, beside all rows and a random sample on the same folds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .. import reduce
from ..arrays import Floats, Ints
from ..classify.base import check_learnable
from ..data import Dataset
from ..data.conversion import as_labels
from ..data.matching import match, positions_in
from ..data.statistics import positive_class
from ..errors import InputError, quoted
from ..parallel import parallel_map
from ..progress import stage
from ..timing import stopwatch
from .calibration import Calibration
from .metrics import Z_95, Confusion
from .pipeline import Recipe, Trained, train
from .protocols import CrossValidation, OnTraining, Protocol, Resampling

REDUCED, ALL_ROWS, RANDOM = "Reduced", "All rows", "Random sample"

NOT_VALID = (
    "NOT VALID: these rows were chosen by a reducer, so they are no sample of the population, and a score on "
    "them says nothing about new cases. Test on a separate, unreduced file."
)

_PARALLEL_FOLDS = range(20_000, 2_000_000)
"""Cells. Below, threads queue for the interpreter; above, each fit already uses all cores."""


@dataclass(frozen=True, eq=False)
class Arm:
    """One way of training. `predicted` and `evidence` have a line per test; the rest an entry per split."""

    name: str
    predicted: Ints
    evidence: Floats
    """Log-probabilities if `calibrated`; otherwise good only for ranking rows."""
    calibrated: bool
    own_threshold: float
    kept_rows: Ints
    reduce_seconds: Floats
    train_seconds: Floats
    predict_seconds: Floats

    @property
    def seconds(self) -> float:
        """What it took to get the models, reduction included."""
        return float(self.reduce_seconds.sum() + self.train_seconds.sum())


@dataclass(frozen=True, eq=False)
class Evaluation:
    recipe: Recipe
    protocol: Protocol
    labels: tuple[str, ...]
    positive: int
    rows: Ints
    """For each test, its row among those with an outcome."""
    truth: Ints
    weights: Floats
    split_of: Ints
    training_rows: Ints
    majority: Ints
    """For each split, the commonest class of its training rows."""
    arms: tuple[Arm, ...]
    """The recipe's own first."""
    notes: tuple[str, ...]
    valid: bool

    def arm(self, name: str) -> Arm | None:
        return next((arm for arm in self.arms if arm.name == name), None)

    def counted(self) -> Floats:
        """Weights by which a row counts once in all, however often it was tested."""
        return self.weights / np.bincount(self.rows)[self.rows]

    def confusion(self, predicted: Ints) -> Confusion:
        return Confusion.of(self.truth, predicted, self.counted(), len(self.labels))

    def by_split(self, arm: Arm) -> list[Confusion]:
        edges = np.flatnonzero(np.diff(self.split_of)) + 1
        parts = zip(*(np.split(array, edges) for array in (self.truth, arm.predicted, self.weights)), strict=True)
        return [Confusion.of(truth, predicted, weights, len(self.labels)) for truth, predicted, weights in parts]

    def change(self, arm: Arm, baseline: Arm) -> tuple[float, float]:
        """The difference in accuracy, and the half-width of its 95% interval from the paired rows."""
        weights = np.bincount(self.rows, self.counted())
        better = (arm.predicted == self.truth) * 1.0 - (baseline.predicted == self.truth)
        by_row = np.bincount(self.rows, self.counted() * better)[weights > 0] / weights[weights > 0]
        mean = float(np.average(by_row, weights=weights[weights > 0]))
        variance = np.average(np.square(by_row - mean), weights=weights[weights > 0])
        return mean, Z_95 * float(np.sqrt(variance / weights.sum()))

    def gains(self, arm: Arm) -> tuple[float, float] | None:
        """Awad's performance gain (PG) and generalisation loss (GL) against all rows."""
        full = self.arm(ALL_ROWS)
        if full is None or arm is full:
            return None
        ours, theirs = (self.confusion(each.predicted).accuracy for each in (arm, full))
        return gains(arm.seconds, ours, full.seconds, theirs)


def gains(seconds: float, accuracy: float, full_seconds: float, full_accuracy: float) -> tuple[float, float]:
    return 1 - seconds / full_seconds, accuracy / full_accuracy - 1 if full_accuracy else np.nan


class _Run(NamedTuple):
    trained: Trained
    scores: Floats
    predict_seconds: float


def evaluate(
    data: Dataset,
    recipe: Recipe,
    protocol: Protocol,
    test: Dataset | None = None,
    *,
    baselines: bool = False,
    calibrate: bool = False,
) -> Evaluation:
    """`test` goes with `SeparateFile`. With `calibrate`, the recipe's own arm gives probabilities."""
    notes = unused_rows(data)
    data = data.labelled()
    check_learnable(data)
    positive = positive_class(data)
    pairs: list[Callable[[], tuple[Dataset, Dataset]]]
    if isinstance(protocol, Resampling):
        test, splits = data, protocol.splits(data, recipe.seed)
        tested = [rows for _, rows in splits]
        pairs = [lambda a=a, b=b: (data.take(a), data.take(b)) for a, b in splits]  # type: ignore[misc]
    else:
        if test is None and not isinstance(protocol, OnTraining):
            raise InputError("Choose the file to test on.")
        data, test = (data, data) if test is None else _in_common_terms(data, test, notes)
        tested, pairs = [np.arange(len(test))], [lambda: (data, test)]
    notes += _cautions(data, test, protocol)

    def run(number: int) -> tuple[int, int, dict[str, _Run]]:
        training, held_out = pairs[number]()
        title = f"Fold {number + 1} of {len(pairs)}" if len(pairs) > 1 else "Evaluating"
        with stage(title, number / len(pairs), (number + 1) / len(pairs)):
            runs = _run_arms(training, held_out, recipe, baselines, calibrate)
        return len(training), int(training.class_weights().argmax()), runs

    side_by_side = len(pairs) > 3 and data.storage.size in _PARALLEL_FOLDS
    results = parallel_map(run, range(len(pairs))) if side_by_side else list(map(run, range(len(pairs))))
    sizes, majority, runs = zip(*results, strict=True)
    arms = tuple(_arm(name, [each[name] for each in runs], positive) for name in runs[0])
    said = [note for each in runs for one in each.values() for note in one.trained.notes]
    rows = np.concatenate(tested)
    return Evaluation(
        recipe, protocol, data.outcome.labels, positive, rows, test.classes[rows], test.weights[rows],
        np.repeat(np.arange(len(tested)), list(map(len, tested))), np.array(sizes), np.array(majority), arms,
        (*notes, *_condensed(said)), valid=not test.reduced_by,
    )  # fmt: skip


def _run_arms(training: Dataset, test: Dataset, recipe: Recipe, baselines: bool, calibrate: bool) -> dict[str, _Run]:
    def run(recipe: Recipe, calibrate: bool = False) -> _Run:
        trained, lap = train(training, recipe, calibrate), stopwatch()
        return _Run(trained, trained.pipeline.scores(test), lap())

    if not (baselines and recipe.reducers):
        return {REDUCED if recipe.reducers else ALL_ROWS: run(recipe, calibrate)}
    with stage(REDUCED, 0, 0.4):
        reduced = run(recipe, calibrate)
    with stage(ALL_ROWS, 0.4, 0.95):
        full = run(replace(recipe, reducers=()))
    size = max(reduced.trained.kept_rows, training.classes_present())
    with stage(RANDOM, 0.95, 1):
        return {
            REDUCED: reduced,
            ALL_ROWS: full,
            RANDOM: run(replace(recipe, reducers=(reduce.RandomSample().but(keep=size),))),
        }


def _arm(name: str, runs: list[_Run], positive: int) -> Arm:
    calibrations = [run.trained.pipeline.calibration or Calibration() for run in runs]
    evidence = [each.log_probabilities(run.scores) for each, run in zip(calibrations, runs, strict=True)]
    return Arm(
        name,
        np.concatenate([run.scores.argmax(axis=1) for run in runs]).astype(np.int16),
        np.vstack(evidence),
        all(run.trained.pipeline.calibration for run in runs),
        float(np.mean([each.own_threshold(positive) for each in calibrations])),
        np.array([run.trained.kept_rows for run in runs]),
        *np.array([(run.trained.reduce_seconds, run.trained.train_seconds, run.predict_seconds) for run in runs]).T,
    )


def _in_common_terms(data: Dataset, test: Dataset, notes: list[str]) -> tuple[Dataset, Dataset]:
    """Match the test file to the training data. A class that only it has stays, and counts as wrong."""
    outcome, names = data.outcome, list(test.positions)
    if (at := positions_in(names, [outcome.name])[0]) is not None:
        labels, codes = as_labels(test.attributes[at], test.storage.column(at))
        used = [labels[int(code)] for code in np.unique(codes[~np.isnan(codes)])]
        new = [label for label, p in zip(used, positions_in(outcome.labels, used), strict=True) if p is None]
        if new and len(new) == len(used):
            raise InputError(f"The test file's classes, such as {quoted(new[0])}, are not those of the training data.")
        notes += [f"The test file's class {quoted(label)} is absent from the training data." for label in new]
        wider = replace(outcome, labels=(*outcome.labels, *new))
        data = replace(data, attributes=tuple(wider if a is outcome else a for a in data.attributes))
    if (name := data.roles.patient) and name in test.positions:
        theirs = as_labels(test.attribute(name), test.column(name))[0]
        if shared := len(set(as_labels(data.attribute(name), data.column(name))[0]) & set(theirs)):
            notes.append(f"{shared:,} patient ids are in both files, which makes the scores optimistic.")
    if len(test) == len(data) and all(
        np.array_equal(*pair, equal_nan=True)
        for pair in zip(test.storage.contents(), data.storage.contents(), strict=False)
    ):
        notes.append("The test file holds the training rows themselves, so the scores are optimistic.")
    matched = match(test, [*data.predictors, data.outcome])
    test = replace(matched.data, roles=replace(data.roles, patient=None, ignored=()))
    notes += [*matched.notes(), *unused_rows(test, "test ")]
    if not len(test := test.labelled()):
        raise InputError("The test file has no rows with an outcome.")
    return data, test


def unused_rows(data: Dataset, kind: str = "") -> list[str]:
    unused = len(data) - int(np.count_nonzero((data.classes >= 0) & (data.weights > 0)))
    return [f"{unused:,} {kind}rows have no outcome or no weight, and are left out."] if unused else []


def _cautions(data: Dataset, test: Dataset, protocol: Protocol) -> list[str]:
    notes = [NOT_VALID] if test.reduced_by else []
    if isinstance(protocol, OnTraining):
        notes.append("Scores on the training rows are optimistic.")
    counts = data.class_counts()
    rarest = int(np.where(counts > 0, counts, len(data)).argmin())
    if isinstance(protocol, CrossValidation) and counts[rarest] < protocol.folds:
        advice = f" {counts[rarest]} folds would test it in each." if counts[rarest] > 1 else ""
        notes.append(
            f"The class {quoted(data.outcome.labels[rarest])} has fewer rows ({counts[rarest]}) than there are "
            f"folds ({protocol.folds}), so some folds test none of it.{advice}"
        )
    return notes


def _condensed(notes: list[str]) -> list[str]:
    """Of notes that differ only in their numbers from fold to fold, the first."""
    kinds: dict[str, list[str]] = {}
    for note in notes:
        kinds.setdefault("".join(filter(str.isalpha, note)), []).append(note)
    return [same[0] + (" Other folds differ." if len(set(same)) > 1 else "") for same in kinds.values()]
