"""A trained model that can be saved and applied to next quarter's file."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data import Attribute, Dataset, Kind
from ..data.identifiers import left_out, private_columns
from ..data.matching import Matched, match
from ..data.outcomes import positive_class
from ..errors import InputError, listed
from ..io.questions import Answers, lasting
from ..preprocess import Correct, Edit
from ..preprocess.history import before_edits
from ..preprocess.rare import admitting_new_labels, grouped_by
from ..preprocess.replay import Replay, check_units
from ..preprocess.selection import Selection
from ..scoring import Threshold
from ..scoring.scorecard import at_threshold
from .carried import CarriedSteps
from .data_setup import DataSetup
from .implied_steps import model_inputs
from .input_checks import InputChecks, Ranges, Typical, training_ranges, typical_values
from .percentages import on_training_scale
from .pipeline import Pipeline, TrainingRun, train
from .recipe import Recipe
from .redaction import Redaction

HOLDS_ROWS = (
    "The model's file contains rows of the training data, such as an SVM's support vectors. If those are patient rows, "
    "protect the file as you do the data."
)


class Predictions(NamedTuple):
    """A row with no value of any predictor has the class -1, and NaN for its scores and probabilities."""

    classes: Ints
    scores: Floats
    probabilities: Floats | None
    threshold: float | None
    """The positive class's probability from which a row is called positive, where one decides."""
    matched: Matched
    notes: list[str]
    checks: InputChecks
    outside: dict[str, Mask]
    """The rows that a filter would have kept out of training, by its reason. They are predicted like any others."""


@dataclass(frozen=True, eq=False)
class Model:
    recipe: Recipe
    """With every automatic setting as it was decided."""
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
    ranges: Ranges = field(default_factory=dict)
    """The lowest and highest training value of each numeric predictor that varied."""
    carried: str = ""
    """The steps that the training file had been through before it was exported, as in `Dataset.steps`."""
    typical: Typical = field(default_factory=dict)
    """Each predictor's median or commonest label, with which one patient is compared."""
    sources: tuple[Attribute, ...] = ()
    """The training file's columns that its formulas, recodings and filters read, as they were read."""
    kept: Dataset | None = None
    """The reduced rows after the steps, to which later rows can be added. Only if it holds rows anyway."""

    @classmethod
    def train(
        cls, data: Dataset, recipe: Recipe, setup: DataSetup | None = None, threshold: Threshold | None = None
    ) -> Model:
        """`data` has been through the setup, which is kept to be repeated on later files."""
        data = data.labelled()
        history = setup.history if setup else ()
        redaction = Redaction.of(data, history)
        edits = redaction.setup(setup).edits if setup else ()
        sources = setup.sources(data) if setup else ()
        answers = lasting(setup.source.answers) if setup else {}
        trained = train(data, recipe, calibrate=True)
        notes = (*trained.notes, *recipe.classifier.choices_made([trained.used.classifier], data))
        if recipe.classifier.holds_rows:
            notes += (HOLDS_ROWS,)
        if trained.pipeline.calibration is None:
            reason = "the training rows are reduced or too few, so probabilities cannot be calibrated"
            if threshold is not None:
                raise InputError(f"A threshold cannot be set: {reason}.")
            notes += (f"The model gives scores, not probabilities: {reason}.",)
        if isinstance(first := next(iter(trained.pipeline.transforms), None), Selection):
            data = first.apply(data)  # A later file need not have what was dropped.
        inputs = model_inputs(data, recipe.steps)
        texts = [each.name for each in inputs if each.kind is Kind.STRING]
        if texts:
            notes += (f"The model's file lists words from {listed(texts)}, which may include names.",)
        notes += tuple(left_out([name for name in private_columns(data) if name not in texts]))
        return cls(
            recipe=redaction.recipe(trained.used, history),
            edits=tuple(edit for edit in edits if not isinstance(edit, Correct)),
            predictors=inputs,
            outcome=data.outcome,
            positive=positive_class(data),
            pipeline=trained.pipeline,
            training_rows=len(data),
            kept_rows=trained.kept_rows,
            notes=notes,
            threshold=trained.threshold_for(threshold, positive_class(data)),
            answers=answers,
            ranges=training_ranges(data),
            carried=data.steps,
            typical=typical_values(data),
            sources=tuple(each if each.name in redaction.public else replace(each, labels=()) for each in sources),
            kept=_rows_to_add_to(trained),
        )

    @property
    def expected(self) -> list[Attribute]:
        """The names and types with which to read a file to predict."""
        return CarriedSteps.parse(self.carried).expected(before_edits(self.predictors, self.edits, self.sources))

    def predict(self, data: Dataset, sample: Dataset | None = None) -> Predictions:
        """Every row gets a line of the result, whatever rows the training data's steps removed.

        If `data` is a piece of a file, the file's `sample` settles what must be the same for all its pieces.
        """
        replay = Replay(data, testing=False)
        CarriedSteps.parse(self.carried).continue_on(replay, self.predictors)
        check_units(replay.data, self.sources, self.edits)
        replay.data, scale_notes = on_training_scale(replay.data, self.predictors, self.ranges, self.edits, sample)
        replay.make(self.edits).require(predictor.name for predictor in self.predictors)
        grouped = grouped_by(self.recipe.steps, self.predictors)
        predictors, label_notes = admitting_new_labels(self.predictors, grouped, replay.data)
        matched = match(replay.data, predictors)
        checks = InputChecks.of(matched.data, self.predictors, self.ranges)
        scores = self.pipeline.scores(matched.data)
        classes, probabilities, threshold = self.decide(scores)
        unanswered = checks.empty[:, None]
        return Predictions(
            np.where(checks.empty, -1, classes),
            np.where(unanswered, np.nan, scores),
            None if probabilities is None else np.where(unanswered, np.nan, probabilities),
            threshold,
            matched,
            [*replay.notes, *scale_notes, *label_notes, *matched.notes(), *checks.notes()],
            checks,
            replay.outside,
        )

    def decide(self, scores: Floats) -> tuple[Ints, Floats | None, float | None]:
        """The classes, any probabilities, and the threshold that relates the two."""
        classes: Ints = scores.argmax(axis=1)
        calibration = self.pipeline.calibration
        if calibration is None:
            return classes, None, None
        log_probabilities = calibration.log_probabilities(scores)
        threshold = self.threshold
        if threshold is not None:
            classes = at_threshold(log_probabilities, self.positive, threshold)
        elif scores.shape[1] == 2:
            threshold = calibration.own_threshold(self.positive)
        return classes, np.exp(log_probabilities), threshold


def _rows_to_add_to(trained: TrainingRun) -> Dataset | None:
    """The kept rows with their frame, and without identifiers or row numbers."""
    kept = trained.kept
    if kept is None or trained.population is None or not trained.used.classifier.holds_rows:
        return None
    kept = kept.with_columns(kept.columns_except(set(private_columns(kept))))
    frame = trained.population.frame.text(kept)
    return replace(kept, name="", row_ids=np.zeros(len(kept), np.int64), frame=frame, steps="", as_read=())
