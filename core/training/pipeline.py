"""The one place where preprocessing, reduction and training are joined. It sees training rows only."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..classify import Classifier, Population, Predictor
from ..classify.base import check_learnable
from ..data import Dataset
from ..errors import InputError
from ..preprocess import Transform
from ..progress import part, stage
from ..reduce import Reducer, Reduction, Task
from ..runtime.timing import stopwatch
from ..scoring.calibration import Calibration
from ..scoring.thresholds import TOO_FEW_CASES, Cutoffs, Threshold, ThresholdRule
from .carried import CarriedSteps
from .implied_steps import with_implied_steps
from .probabilities import GivesRisks, calibrated
from .recipe import Recipe


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A fitted recipe."""

    transforms: tuple[Transform, ...]
    predictor: Predictor
    calibration: Calibration | None
    """None if nobody asked for probabilities, or no patients could be spared to calibrate them."""

    def scores(self, data: Dataset) -> Floats:
        return self.predictor.scores(_transformed(data, self.transforms))


class TrainingSet(NamedTuple):
    """The rows that a classifier is given, and how they came about."""

    reduction: Reduction
    task: Task
    """All the training rows after the steps."""
    reducers: tuple[Reducer, ...]
    """Those that really chose the rows, at the sizes that they really kept."""
    seconds: float
    """Spent on reducing."""
    choices: tuple[str, ...] = ()
    """What was decided automatically for the classifier that the rows were chosen to suit."""


class TrainingRun(NamedTuple):
    pipeline: Pipeline
    used: Recipe
    """With every automatic setting as it was decided."""
    kept_rows: int
    reduce_seconds: float
    train_seconds: float
    """Steps and tuning included."""
    notes: tuple[str, ...]
    cutoffs: Cutoffs | None = None
    """For each class, the thresholds that its training rows chose, if there are probabilities."""
    kept: Dataset | None = None
    """The rows that the classifier was given, if they were reduced."""
    population: Population | None = None

    def threshold_for(self, threshold: Threshold | None, positive: int) -> float | None:
        """The probability that a rule chose. A probability, or none, stands as it is."""
        if not isinstance(threshold, ThresholdRule):
            return threshold
        if self.cutoffs is None or np.isnan(chosen := self.cutoffs.chosen(threshold)[positive]):
            raise InputError(TOO_FEW_CASES)
        return float(chosen)


def prepare(data: Dataset, recipe: Recipe) -> TrainingSet:
    """Run a recipe's steps and reducers, and stop short of training.

    Parameters
    ----------
    data : Dataset
        The training rows. Those with no outcome or no weight are left out.
    recipe : Recipe

    Returns
    -------
    TrainingSet
        Its `reduction.data` holds exactly the rows that the classifier would be given, with `values`, `weights`
        and `row_ids`. They carry their steps, their scaling and the classifier's settings, so they train the same
        model on their own, or from an ARFF export.

    Raises
    ------
    InputError
        If nothing can be learned from the data, or a reducer's budget is below the number of classes.

    Examples
    --------
    >>> from parelab.core.data.loading import Source, load
    >>> from parelab.core.reduce import Boundary
    >>> data = load(Source("sample:waveform:1000")).data
    >>> len(prepare(data, Recipe(reducers=(Boundary(keep=100),))).reduction.data)
    100
    """
    trainer = Trainer(data, recipe)
    rows = trainer.reduce(recipe.reducers)
    reduction = replace(rows.reduction, data=trainer.self_contained(rows.reduction.data))
    choices = recipe.classifier.choices_made([trainer.classifier], rows.task.data)
    return rows._replace(reduction=reduction, choices=tuple(choices))


def train(data: Dataset, recipe: Recipe, calibrate: bool = False) -> TrainingRun:
    with stage("Preparing", 0, 0.2):
        trainer = Trainer(data, recipe)
    with stage("Training", 0.2, 1):
        return trainer.train(recipe.reducers, calibrate)


class Trainer:
    """Fits a recipe's steps and tunes its classifier once, and then trains with any reducers.

    Attributes
    ----------
    seconds : float
        What that took. It counts towards the time of each training.
    """

    def __init__(self, data: Dataset, recipe: Recipe) -> None:
        lap = stopwatch()
        self._raw = stepped = data.labelled()
        check_learnable(stepped)
        recipe, self._notes = with_implied_steps(stepped, recipe)
        self._recipe = recipe
        transforms = []
        for step in recipe.steps:
            transforms.append(step.fit(stepped))
            stepped = transforms[-1].apply(stepped)
        self._transforms = tuple(transforms)
        if any(step.scaling for step in recipe.steps):
            stepped = replace(stepped, frame="")  # It described the values before these steps.
        self._task = Task.of(stepped, recipe.classifier_after_steps, recipe.seed).settled()
        self.seconds = lap()

    @property
    def classifier(self) -> Classifier:
        return self._task.classifier

    @property
    def population(self) -> Population:
        """All the training rows, after the steps."""
        return self._task.population

    def self_contained(self, kept: Dataset) -> Dataset:
        """The kept rows, with all that is needed to train on them without the others."""
        steps = CarriedSteps.parse(self._raw.steps)
        columns = self._raw.take(np.arange(1))  # Only the attributes matter.
        for transform in self._transforms:
            steps = steps.then(transform, columns)
            columns = transform.apply(columns)
        population = self._task.population
        reduced_for = self.classifier.pinned(population).spec
        return replace(kept, reduced_for=reduced_for, frame=population.frame.text(kept), steps=steps.text)

    def reduce(self, reducers: tuple[Reducer, ...]) -> TrainingSet:
        lap = stopwatch()
        raw = self._raw
        reduction = Reduction(self._task.data, np.arange(len(raw)), tuple(self._notes))
        used = []
        for number, reducer in enumerate(reducers):
            task = replace(self._task, data=reduction.data)
            if reducer.reads_raw_values:
                task = replace(self._task, data=raw, steps=partial(_transformed, transforms=self._transforms))
            with part(reducer.title, number, len(reducers)):
                latest = reducer.reduce(task)
            if reducer.reads_raw_values:
                raw = latest.data
                latest = replace(latest, data=_transformed(raw, self._transforms))
            stand_ins = np.append(latest.stand_ins, -1)[reduction.stand_ins]
            reduction = replace(latest, stand_ins=stand_ins, notes=reduction.notes + latest.notes, kept=None)
            used.append(latest.chosen_by or reducer)
        if reducers and self.classifier.learns_distribution and not reducers[-1].keeps_distribution:
            reduction = reduction.noting(
                f"{reducers[-1].title} does not preserve the distribution that {self.classifier.title} "
                "learns from. An edited or a random sample suits it better."
            )
        return TrainingSet(reduction, self._task, tuple(used), lap() if reducers else 0.0)

    def train(self, reducers: tuple[Reducer, ...], calibrate: bool = False) -> TrainingRun:
        trained_at = 0.5 if calibrate else 1.0
        reduced_at = 0.7 * trained_at if reducers else 0.0
        with stage("Reducing", 0, reduced_at):
            rows = self.reduce(reducers)
        lap = stopwatch()
        with stage("Fitting", reduced_at, trained_at):
            predictor, notes = self.classifier.fit(rows.reduction.data, self._task.population, self._recipe.seed)
        train_seconds = self.seconds + lap()

        used = replace(self._recipe, classifier=self.classifier, reducers=rows.reducers)
        pipeline = Pipeline(self._transforms, predictor, None)
        cutoffs = None
        if calibrate and not self._raw.reduced_by:
            own = predictor.calibration if isinstance(predictor, GivesRisks) else None
            with stage("Calibrating probabilities", trained_at, 1):
                probabilities = calibrated(
                    pipeline.scores, self._raw, lambda rows: train(rows, used).pipeline.scores, used.seed, own
                )
            if probabilities:
                pipeline = replace(pipeline, calibration=probabilities.calibration)
                cutoffs = probabilities.cutoffs
        kept_rows = len(rows.reduction.data)
        notes = (*rows.reduction.notes, *self._task.population.cautions(), *notes)
        kept = rows.reduction.data if reducers else None
        return TrainingRun(
            pipeline, used, kept_rows, rows.seconds, train_seconds, notes, cutoffs, kept, self.population
        )


def _transformed(data: Dataset, transforms: tuple[Transform, ...]) -> Dataset:
    for transform in transforms:
        data = transform.apply(data)
    return data
