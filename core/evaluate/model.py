"""A trained model that can be saved and applied to next quarter's file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..classify import Svm
from ..data import Attribute, Dataset, Kind
from ..data.matching import Matched, match
from ..data.outcomes import positive_class
from ..errors import InputError, listed
from ..preprocess import Edit
from ..preprocess.edits import replayed
from ..questions import Answers
from .metrics import at_threshold
from .pipeline import Pipeline, Recipe, train
from .preparation import Preparation

HOLDS_ROWS = (
    "An SVM's file contains rows of the training data (its support vectors). If those are patient rows, "
    "protect the file as you do the data."
)


class Predictions(NamedTuple):
    classes: Ints
    scores: Floats
    probabilities: Floats | None
    threshold: float | None
    """The positive class's probability from which a row is called positive, where one decides."""
    matched: Matched
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Model:
    recipe: Recipe
    edits: tuple[Edit, ...]
    predictors: tuple[Attribute, ...]
    outcome: Attribute
    positive: int
    pipeline: Pipeline
    training_rows: int
    kept_rows: int
    notes: tuple[str, ...]
    threshold: float | None = None
    """Overrules the classifier's own decision."""
    answers: Answers = field(default_factory=dict)
    """How the training file's import questions were answered."""
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The lowest and highest training value of each numeric predictor that varied."""

    @classmethod
    def train(
        cls, data: Dataset, recipe: Recipe, preparation: Preparation | None = None, threshold: float | None = None
    ) -> Model:
        """`data` has been through the preparation, which is kept to be repeated on later files."""
        data = data.labelled()
        edits, answers = (preparation.edits, preparation.source.answers) if preparation else ((), {})
        trained = train(data, recipe, calibrate=True)
        notes = (*trained.notes, HOLDS_ROWS) if isinstance(recipe.classifier, Svm) else trained.notes
        if trained.pipeline.calibration is None:
            reason = "the training rows are reduced or too few, so probabilities cannot be calibrated"
            if threshold is not None:
                raise InputError(f"A threshold cannot be set: {reason}.")
            notes += (f"The model gives scores, not probabilities: {reason}.",)
        return cls(
            recipe, edits, data.predictors, data.outcome, positive_class(data), trained.pipeline, len(data),
            trained.kept_rows, notes, threshold, answers, _ranges(data),
        )  # fmt: skip

    def predict(self, data: Dataset) -> Predictions:
        matched = match(replayed(self.edits, data), self.predictors)
        scores, calibration = self.pipeline.scores(matched.data), self.pipeline.calibration
        notes = [*matched.notes(), *self._doubts(matched.data)]
        classes, threshold = scores.argmax(axis=1), self.threshold
        if calibration is None:
            return Predictions(classes, scores, None, None, matched, notes)
        evidence = calibration.log_probabilities(scores)
        if threshold is not None:
            classes = at_threshold(evidence, self.positive, threshold)
        elif scores.shape[1] == 2:
            threshold = calibration.own_threshold(self.positive)
        return Predictions(classes, scores, np.exp(evidence), threshold, matched, notes)

    def _doubts(self, data: Dataset) -> list[str]:
        gaps, remote = [], []
        for name in data.positions:
            values, (low, high) = data.weighted_column(name)[0], self.ranges.get(name, (-np.inf, np.inf))
            if np.isnan(values).any():
                gaps.append(name)
            if ((values < low - (high - low) / 2) | (values > high + (high - low) / 2)).any():
                remote.append(name)
        doubts = [f"Some rows have no value of {listed(gaps)}."] if gaps else []
        if remote:
            doubts.append(f"Some values of {listed(remote)} lie far outside those trained on. Is the unit the same?")
        return doubts


def _ranges(data: Dataset) -> dict[str, tuple[float, float]]:
    if data.is_sparse:  # A rare word's range says nothing of what is plausible.
        return {}
    columns = {a.name: data.weighted_column(a.name)[0] for a in data.predictors if a.kind is Kind.NUMERIC}
    ends = {name: (float(np.fmin.reduce(values)), float(np.fmax.reduce(values))) for name, values in columns.items()}
    return {name: (low, high) for name, (low, high) in ends.items() if low < high}
