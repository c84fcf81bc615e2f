"""Training and testing each arm on one split, and gathering an arm's splits."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..classify.svm_predictor import SvmPredictor
from ..data import Dataset
from ..progress import stage
from ..runtime.timing import stopwatch
from ..scoring.calibration import Calibration
from ..scoring.thresholds import Cutoffs
from ..training.pipeline import Trainer, TrainingRun, train
from ..training.recipe import Recipe
from .result import ALL_ROWS, COMPARATOR, RANDOM, REDUCED, Arm


class Trial(NamedTuple):
    """One arm on one split."""

    run: TrainingRun
    scores: Floats
    predict_seconds: float

    @classmethod
    def of(cls, run: TrainingRun, test: Dataset) -> Trial:
        lap = stopwatch()
        scores = run.pipeline.scores(test)
        # Trials are kept until all the splits are done, so none may hold on to its training rows.
        return cls(run._replace(kept=None, population=None), scores, lap())


class SplitResult(NamedTuple):
    training_rows: int
    majority: int
    trials: dict[str, Trial]
    """By the arm's name, the recipe's own first."""
    unreduced: Recipe
    """With the classifier's automatic settings as they were decided on this split."""
    preparing_seconds: float


def try_recipe(
    training: Dataset, test: Dataset, recipe: Recipe, comparator: Recipe | None, with_random: bool, calibrate: bool
) -> SplitResult:
    """The recipe, and those of its rivals that are quick."""
    with stage("Preparing", 0, 0.2):
        trainer = Trainer(training, recipe)
    name = REDUCED if recipe.reducers else ALL_ROWS
    with stage(name, 0.2, 0.9 if with_random or comparator else 1):
        trials = {name: Trial.of(trainer.train(recipe.reducers, calibrate), test)}
    if with_random:
        from ..reduce.random_sample import RandomSample  # Not before it is needed, since it brings in numba.

        size = max(trials[name].run.kept_rows, training.classes_present())
        with stage(RANDOM, 0.9, 0.95):
            trials[RANDOM] = Trial.of(trainer.train((RandomSample.baseline(str(size)),), calibrate), test)
    if comparator:
        with stage(COMPARATOR, 0.95, 1):
            trials[COMPARATOR] = Trial.of(train(training, comparator, calibrate), test)
    unreduced = replace(trials[name].run.used, reducers=())
    return SplitResult(len(training), int(training.class_weights().argmax()), trials, unreduced, trainer.seconds)


def with_all_rows(training: Dataset, test: Dataset, result: SplitResult, calibrate: bool) -> SplitResult:
    trainer = Trainer(training, result.unreduced)
    trainer.seconds = result.preparing_seconds  # Every arm's time includes the tuning, which is not repeated.
    return result._replace(trials=result.trials | {ALL_ROWS: Trial.of(trainer.train((), calibrate), test)})


def gathered(name: str, results: list[SplitResult], positive: int) -> Arm:
    """The arm of this name, from all the splits."""
    trials = [result.trials[name] for result in results]
    runs = [trial.run for trial in trials]
    calibrations = [run.pipeline.calibration or Calibration() for run in runs]
    log_probabilities = [each.log_probabilities(trial.scores) for each, trial in zip(calibrations, trials, strict=True)]
    cutoffs = [run.cutoffs for run in runs if run.cutoffs]
    predictors = [run.pipeline.predictor for run in runs]
    return Arm(
        name=name,
        predicted=np.concatenate([trial.scores.argmax(axis=1) for trial in trials]).astype(np.int16),
        log_probabilities=np.vstack(log_probabilities),
        calibrated=all(run.pipeline.calibration for run in runs),
        own_threshold=float(np.mean([each.own_threshold(positive) for each in calibrations])),
        kept_rows=np.array([run.kept_rows for run in runs]),
        reduce_seconds=np.array([run.reduce_seconds for run in runs]),
        train_seconds=np.array([run.train_seconds for run in runs]),
        predict_seconds=np.array([trial.predict_seconds for trial in trials]),
        classifiers=tuple(run.used.classifier.spec for run in runs),
        reducers=tuple(run.used.reduction_name for run in runs),
        cutoffs=Cutoffs.gathered(cutoffs, positive) if len(cutoffs) == len(runs) else None,
        support_vectors=tuple(len(each.machine.vectors) for each in predictors if isinstance(each, SvmPredictor)),
    )
