"""Testing a recipe, beside all rows and a random sample on the same splits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..classify.base import check_learnable
from ..data import Dataset
from ..data.outcomes import positive_class
from ..errors import InputError
from ..progress import part, stage
from ..runtime.parallel import parallel_map
from ..runtime.timing import stopwatch
from ..scoring import HeldOut
from ..scoring.calibration import Calibration
from ..training.implied_steps import model_inputs
from ..training.pipeline import Trainer, TrainingRun
from ..training.recipe import Recipe
from .cautions import cautions, condensed, unused_rows
from .estimate import about, training_seconds
from .protocols import OnTraining, Protocol, Resampling
from .result import ALL_ROWS, RANDOM, REDUCED, Arm, Evaluation
from .separate_file import in_common_terms

_PARALLEL_FOLDS = range(20_000, 2_000_000)
"""Cells. Below, threads queue for the interpreter; above, each fit already uses all cores."""
_LONG_WAIT = 3.0
"""In seconds."""


class _Test(NamedTuple):
    """One arm on one split."""

    run: TrainingRun
    scores: Floats
    predict_seconds: float


class _SplitResult(NamedTuple):
    training_rows: int
    majority: int
    tests: dict[str, _Test]
    unreduced: Recipe
    """With the classifier's automatic settings as they were decided on this split."""
    preparing_seconds: float


class Preview(NamedTuple):
    """A result that still lacks its baselines."""

    evaluation: Evaluation
    seconds: float
    """An estimate of how long they will take."""

    @property
    def promise(self) -> str:
        return f"The comparison with all rows follows in {about(self.seconds)}."


def evaluate(
    data: Dataset,
    recipe: Recipe,
    protocol: Protocol,
    test: Dataset | None = None,
    *,
    baselines: bool = False,
    calibrate: bool = False,
    on_preview: Callable[[Preview], None] | None = None,
) -> Evaluation:
    """Test a recipe on rows that it was not fitted on.

    Steps, tuning, reduction and calibration all see each split's training rows only.

    Parameters
    ----------
    data : Dataset
    recipe : Recipe
    protocol : CrossValidation, PercentageSplit, SeparateFile or OnTraining
        How to choose the test rows. No split parts one patient's rows.
    test : Dataset, optional
        The test rows, for `SeparateFile`. Columns and labels are matched by name.
    baselines : bool, default=False
        With a reducer, also test all rows and an equally small random sample.
    calibrate : bool, default=False
        Turn scores into probabilities, which a Brier score and a threshold need.
    on_preview : callable, optional
        Given the result without its baselines, and the seconds that they may take, if that is long.

    Returns
    -------
    Evaluation
        Pass it to `parelab.core.report.results.Findings` for words, tables and JSON.

    Raises
    ------
    InputError
        If nothing can be learned from the data, or it has too few rows for the protocol.

    Examples
    --------
    >>> from parelab.core.data.loading import Source, load
    >>> from parelab.core.evaluate import CrossValidation
    >>> data = load(Source("sample:breast-cancer")).data
    >>> evaluate(data, Recipe(), CrossValidation(5)).scorecard.auc.value > 0.98
    True
    """
    notes = unused_rows(data)
    data = data.labelled()
    check_learnable(data)
    positive = positive_class(data)
    splits = protocol.splits(data, recipe.seed) if isinstance(protocol, Resampling) else []
    if splits or (test is None and isinstance(protocol, OnTraining)):
        test = data
    elif test is None:
        raise InputError("Choose the file to test on.")
    else:
        data, test = in_common_terms(data, test, model_inputs(data, recipe.steps), notes)
    notes += cautions(data, test, protocol)
    tested = [rows for _, rows in splits] or [np.arange(len(test))]

    with_baselines = baselines and bool(recipe.reducers)

    def each_split(task: Callable[[int, Dataset, Dataset], _SplitResult]) -> list[_SplitResult]:
        def run(number: int) -> _SplitResult:
            training, held_out = map(data.take, splits[number]) if splits else (data, test)
            with part(f"Fold {number + 1} of {len(tested)}" if len(tested) > 1 else "Evaluating", number, len(tested)):
                return task(number, training, held_out)

        side_by_side = len(tested) > 3 and data.storage.size in _PARALLEL_FOLDS
        return parallel_map(run, range(len(tested))) if side_by_side else list(map(run, range(len(tested))))

    def evaluation_of(results: list[_SplitResult], arms: Sequence[str]) -> Evaluation:
        by_arm = {name: [result.tests[name] for result in results] for name in arms}
        run_notes = condensed([[note for name in arms for note in result.tests[name].run.notes] for result in results])
        settled = [each.run.used.classifier for each in by_arm[arms[0]]]
        rows = HeldOut.of(test, tested)
        return Evaluation(
            recipe=recipe,
            protocol=protocol,
            outcome=data.outcome.name,
            labels=data.outcome.labels,
            positive=positive,
            rows=rows.rows,
            patients=rows.patients,
            truth=rows.truth,
            weights=rows.weights,
            split_of=rows.split_of,
            training_rows=np.array([result.training_rows for result in results]),
            majority=np.array([result.majority for result in results]),
            arms=tuple(_arm(name, tests, positive) for name, tests in by_arm.items()),
            notes=(*notes, *run_notes),
            choices=tuple(recipe.classifier.choices_made(settled, data)),
            valid=not test.reduced_by,
        )

    # All rows can take far longer than the rest, so they come last, when there is already something to show.
    with stage("Testing", 0, 0.5) if with_baselines else nullcontext():
        first = each_split(lambda _, rows, held_out: _test_recipe(rows, held_out, recipe, with_baselines, calibrate))
    if not with_baselines:
        return evaluation_of(first, list(first[0].tests))

    title = ALL_ROWS
    if on_preview:
        training = data.take(splits[0][0]) if splits else data
        seconds = len(tested) * training_seconds(training, first[0].unreduced, calibrate)
        if seconds > _LONG_WAIT:
            on_preview(Preview(evaluation_of(first, [REDUCED]), seconds))
            title = f"{ALL_ROWS} ({about(seconds)})"
    with stage(title, 0.5, 1):
        results = each_split(lambda number, rows, held_out: _with_all_rows(rows, held_out, first[number], calibrate))
    return evaluation_of(results, [REDUCED, ALL_ROWS, RANDOM])


def _test_recipe(training: Dataset, test: Dataset, recipe: Recipe, with_random: bool, calibrate: bool) -> _SplitResult:
    with stage("Preparing", 0, 0.2):
        trainer = Trainer(training, recipe)
    name = REDUCED if recipe.reducers else ALL_ROWS
    with stage(name, 0.2, 0.9 if with_random else 1):
        tests = {name: _test(trainer.train(recipe.reducers, calibrate), test)}
    if with_random:
        from ..reduce.random_sample import RandomSample  # Not before it is needed, since it brings in numba.

        size = max(tests[name].run.kept_rows, training.classes_present())
        with stage(RANDOM, 0.9, 1):
            tests[RANDOM] = _test(trainer.train((RandomSample.baseline(str(size)),), calibrate), test)
    unreduced = replace(tests[name].run.used, reducers=())
    return _SplitResult(len(training), int(training.class_weights().argmax()), tests, unreduced, trainer.seconds)


def _with_all_rows(training: Dataset, test: Dataset, result: _SplitResult, calibrate: bool) -> _SplitResult:
    trainer = Trainer(training, result.unreduced)
    trainer.seconds = result.preparing_seconds  # Every arm's time includes the tuning, which is not repeated.
    return result._replace(tests=result.tests | {ALL_ROWS: _test(trainer.train((), calibrate), test)})


def _test(run: TrainingRun, test: Dataset) -> _Test:
    lap = stopwatch()
    return _Test(run, run.pipeline.scores(test), lap())


def _arm(name: str, tests: list[_Test], positive: int) -> Arm:
    runs = [test.run for test in tests]
    calibrations = [run.pipeline.calibration or Calibration() for run in runs]
    log_probabilities = [each.log_probabilities(test.scores) for each, test in zip(calibrations, tests, strict=True)]
    return Arm(
        name=name,
        predicted=np.concatenate([test.scores.argmax(axis=1) for test in tests]).astype(np.int16),
        log_probabilities=np.vstack(log_probabilities),
        calibrated=all(run.pipeline.calibration for run in runs),
        own_threshold=float(np.mean([each.own_threshold(positive) for each in calibrations])),
        kept_rows=np.array([run.kept_rows for run in runs]),
        reduce_seconds=np.array([run.reduce_seconds for run in runs]),
        train_seconds=np.array([run.train_seconds for run in runs]),
        predict_seconds=np.array([test.predict_seconds for test in tests]),
        classifiers=tuple(run.used.classifier.spec for run in runs),
        reducers=tuple(run.used.reduction_name for run in runs),
    )
