"""The one place where preprocessing, reduction and training are joined. It sees training rows only."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import reduce
from ..arrays import Floats
from ..classify import Classifier, Predictor, Svm
from ..classify.base import check_learnable
from ..data import Dataset
from ..data.splits import folds
from ..errors import InputError
from ..preprocess import Pca, Rescale, Step, Transform
from ..progress import part, stage
from ..reduce import Reducer, Reduction, Task
from ..timing import stopwatch
from .calibration import Calibration

if TYPE_CHECKING:
    from ..tolerance import Profile

_ENOUGH_TO_CALIBRATE = 15_000
_TOO_FEW_TO_MEMORISE = 0.05
"""The share of the rows kept up to which a model is better calibrated directly than through copies."""


@dataclass(frozen=True)
class Recipe:
    classifier: Classifier = field(default_factory=Svm)
    reducers: tuple[Reducer, ...] = ()
    steps: tuple[Step, ...] = ()
    seed: int = 1

    def __post_init__(self) -> None:
        raw = [reducer.reads_raw_values for reducer in self.reducers]
        if raw != sorted(raw, reverse=True):
            raise InputError("tolerance compares the values as measured, so it must come before other reducers.")

    @property
    def reduction_name(self) -> str:
        return " then ".join(reducer.description for reducer in self.reducers)

    @property
    def profiles(self) -> list[Profile]:
        """The tolerances that its reducers use."""
        return [reducer.profile for reducer in self.reducers if isinstance(reducer, reduce.ToleranceReducer)]


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A fitted recipe."""

    transforms: tuple[Transform, ...]
    predictor: Predictor
    calibration: Calibration | None
    """None if the scores are not probabilities and nobody asked for any."""

    def scores(self, data: Dataset) -> Floats:
        return self.predictor.scores(_transformed(data, self.transforms))


class Prepared(NamedTuple):
    transforms: tuple[Transform, ...]
    task: Task
    """All the training rows after the steps, with the classifier as tuned."""
    reduction: Reduction
    reduce_seconds: float
    other_seconds: float


class Trained(NamedTuple):
    pipeline: Pipeline
    kept_rows: int
    reduce_seconds: float
    train_seconds: float
    notes: tuple[str, ...]


def _transformed(data: Dataset, transforms: tuple[Transform, ...]) -> Dataset:
    for transform in transforms:
        data = transform.apply(data)
    return data


def _classifier_after_steps(recipe: Recipe) -> Classifier:
    """Components come from standardised numbers. Standardising each again would make the faintest, noise, as loud."""
    classifier, scalings = recipe.classifier, [step for step in recipe.steps if isinstance(step, Pca | Rescale)]
    if scalings and isinstance(scalings[-1], Pca) and isinstance(classifier, Svm) and classifier.scale == "standard":
        return classifier.but(scale="none")
    return classifier


def prepare(data: Dataset, recipe: Recipe) -> Prepared:
    """Everything up to training. The reduction's rows are exactly what a classifier is then given."""
    raw, lap = data.labelled(), stopwatch()
    check_learnable(raw)
    stepped, transforms = raw, []
    for step in recipe.steps:
        transforms.append(step.fit(stepped))
        stepped = transforms[-1].apply(stepped)
    untuned = _classifier_after_steps(recipe)
    task = Task.of(stepped, untuned.tuned(stepped, recipe.seed), recipe.seed)
    notes = (f"Tuning chose {task.classifier.spec}.",) if task.classifier is not untuned else ()
    other_seconds = lap()

    reduction, count = Reduction(stepped, np.arange(len(raw)), notes), len(recipe.reducers)
    for number, reducer in enumerate(recipe.reducers):
        with part(reducer.title, number, count):
            latest = reducer.reduce(replace(task, data=raw if reducer.reads_raw_values else reduction.data))
        if reducer.reads_raw_values:
            raw, latest = latest.data, replace(latest, data=_transformed(latest.data, tuple(transforms)))
        stand_ins = np.append(latest.stand_ins, -1)[reduction.stand_ins]
        reduction = replace(latest, stand_ins=stand_ins, notes=reduction.notes + latest.notes)
    if recipe.reducers and not isinstance(task.classifier, Svm) and not recipe.reducers[-1].keeps_distribution:
        reduction = reduction.noting(
            f"{recipe.reducers[-1].title} does not preserve the distribution that {task.classifier.title} "
            "learns from. A random sample or DGSOT leaves suit it better."
        )
    return Prepared(tuple(transforms), task, reduction, lap() if recipe.reducers else 0.0, other_seconds)


def train(data: Dataset, recipe: Recipe, calibrate: bool = False) -> Trained:
    data, reduced_at = data.labelled(), 0.6 * bool(recipe.reducers)
    with stage("Reducing" if recipe.reducers else "Preparing", 0, reduced_at):
        transforms, task, reduction, reduce_seconds, other_seconds = prepare(data, recipe)
    lap, kept = stopwatch(), len(reduction.data)
    with stage("Training", reduced_at, 0.8 if calibrate else 1):
        predictor, notes = task.classifier.fit(reduction.data, task.population, recipe.seed)
    train_seconds = other_seconds + lap()

    as_is = task.classifier.gives_probabilities and kept == len(data)
    pipeline = Pipeline(transforms, predictor, Calibration() if as_is and not data.reduced_by else None)
    if calibrate and not as_is and not data.reduced_by:
        with stage("Calibrating probabilities", 0.8, 1):
            settled = replace(recipe, classifier=task.classifier)
            pipeline = replace(pipeline, calibration=_calibration(data, settled, pipeline, kept))
    return Trained(pipeline, kept, reduce_seconds, train_seconds, reduction.notes + notes)


def _calibration(data: Dataset, recipe: Recipe, pipeline: Pipeline, kept: int) -> Calibration | None:
    """Fitted on unreduced training rows, scored by a model that cannot have learned them by heart."""
    random = np.random.default_rng(recipe.seed)
    if kept <= _TOO_FEW_TO_MEMORISE * len(data):
        sample = data.take(random.permutation(len(data))[: 2 * _ENOUGH_TO_CALIBRATE])
        return Calibration.fit(pipeline.scores(sample), sample.classes, sample.weights)
    try:
        splits = folds(data, 3, random)[: 1 if len(data) > _ENOUGH_TO_CALIBRATE else 3]
        scores = [train(data.take(fit), recipe).pipeline.scores(data.take(held)) for fit, held in splits]
    except InputError:  # Too few rows to spare any. Scores are then reported as scores, never as risks.
        return None
    rows = np.concatenate([held for _, held in splits])
    return Calibration.fit(np.vstack(scores), data.classes[rows], data.weights[rows])
