"""Testing a recipe, beside all rows and a random sample on the same folds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import reduce
from ..arrays import Floats
from ..classify.base import check_learnable
from ..data import Dataset
from ..data.outcomes import positive_class
from ..errors import InputError
from ..parallel import parallel_map
from ..progress import part, stage
from ..timing import stopwatch
from .calibration import Calibration
from .cautions import cautions, condensed, unused_rows
from .pipeline import Recipe, Trained, train
from .protocols import OnTraining, Protocol, Resampling
from .result import ALL_ROWS, RANDOM, REDUCED, Arm, Evaluation
from .separate_file import in_common_terms

_PARALLEL_FOLDS = range(20_000, 2_000_000)
"""Cells. Below, threads queue for the interpreter; above, each fit already uses all cores."""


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
        data, test = (data, data) if test is None else in_common_terms(data, test, notes)
        tested, pairs = [np.arange(len(test))], [lambda: (data, test)]
    notes += cautions(data, test, protocol)

    def run(number: int) -> tuple[int, int, dict[str, _Run]]:
        training, held_out = pairs[number]()
        title = f"Fold {number + 1} of {len(pairs)}" if len(pairs) > 1 else "Evaluating"
        with part(title, number, len(pairs)):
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
        (*notes, *condensed(said)), valid=not test.reduced_by,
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
