"""Testing a recipe, beside all rows and a random sample on the same splits."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..classify.base import check_learnable
from ..data import Dataset
from ..data.outcomes import positive_class
from ..errors import InputError
from ..progress import part, stage
from ..reduce import Reducer
from ..runtime.parallel import parallel_map
from ..runtime.timing import stopwatch
from ..scoring import HeldOut
from ..scoring.calibration import Calibration
from ..training.pipeline import Trainer, TrainingRun
from ..training.recipe import Recipe
from .cautions import cautions, condensed, unused_rows
from .protocols import OnTraining, Protocol, Resampling
from .result import ALL_ROWS, RANDOM, REDUCED, Arm, Evaluation
from .separate_file import in_common_terms

_PARALLEL_FOLDS = range(20_000, 2_000_000)
"""Cells. Below, threads queue for the interpreter; above, each fit already uses all cores."""


class _Test(NamedTuple):
    """One arm on one split."""

    run: TrainingRun
    scores: Floats
    predict_seconds: float


class _SplitResult(NamedTuple):
    training_rows: int
    majority: int
    tests: dict[str, _Test]


def evaluate(
    data: Dataset,
    recipe: Recipe,
    protocol: Protocol,
    test: Dataset | None = None,
    *,
    baselines: bool = False,
    calibrate: bool = False,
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
        data, test = in_common_terms(data, test, notes)
    notes += cautions(data, test, protocol)
    tested = [rows for _, rows in splits] or [np.arange(len(test))]

    def run_split(number: int) -> _SplitResult:
        training, held_out = map(data.take, splits[number]) if splits else (data, test)
        title = f"Fold {number + 1} of {len(tested)}" if len(tested) > 1 else "Evaluating"
        with part(title, number, len(tested)):
            tests = _test_arms(training, held_out, recipe, baselines, calibrate)
        return _SplitResult(len(training), int(training.class_weights().argmax()), tests)

    numbers = range(len(tested))
    side_by_side = len(tested) > 3 and data.storage.size in _PARALLEL_FOLDS
    results = parallel_map(run_split, numbers) if side_by_side else list(map(run_split, numbers))

    by_arm = {name: [result.tests[name] for result in results] for name in results[0].tests}
    own_tests = next(iter(by_arm.values()))
    notes += condensed([[note for each in result.tests.values() for note in each.run.notes] for result in results])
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
        notes=tuple(notes),
        choices=tuple(recipe.classifier.choices_made([each.run.used.classifier for each in own_tests], data)),
        valid=not test.reduced_by,
    )


def _test_arms(training: Dataset, test: Dataset, recipe: Recipe, baselines: bool, calibrate: bool) -> dict[str, _Test]:
    with stage("Preparing", 0, 0.2):
        trainer = Trainer(training, recipe)

    def test_arm(name: str, reducers: tuple[Reducer, ...], start: float, stop: float) -> _Test:
        with stage(name, start, stop):
            run = trainer.train(reducers, calibrate)
        lap = stopwatch()
        return _Test(run, run.pipeline.scores(test), lap())

    if not (baselines and recipe.reducers):
        name = REDUCED if recipe.reducers else ALL_ROWS
        return {name: test_arm(name, recipe.reducers, 0.2, 1)}
    reduced = test_arm(REDUCED, recipe.reducers, 0.2, 0.5)
    from ..reduce.random_sample import RandomSample  # Not before it is needed, since it brings in numba.

    size = max(reduced.run.kept_rows, training.classes_present())
    return {
        REDUCED: reduced,
        ALL_ROWS: test_arm(ALL_ROWS, (), 0.5, 0.95),
        RANDOM: test_arm(RANDOM, (RandomSample.baseline(str(size)),), 0.95, 1),
    }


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
