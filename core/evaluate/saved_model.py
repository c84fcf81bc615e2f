"""Scoring a saved model's predictions, where the file that they were made for holds the outcomes."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..data import Dataset
from ..data.matching import column_positions, match
from ..errors import InputError, counted, quoted
from ..preprocess import SetRole
from ..preprocess.replay import Replay
from ..scoring import HeldOut
from ..scoring.calibration import Calibration
from ..training.carried import CarriedSteps
from ..training.model import Model, Predictions
from .cautions import NOT_VALID, UNLESS_NEW, unused_rows
from .protocols import SeparateFile
from .result import ALL_ROWS, REDUCED, Arm, Evaluation


def score_predictions(model: Model, data: Dataset, predictions: Predictions) -> Evaluation | None:
    """None if the file has no outcomes. `data` is as it was read, and gave the predictions.

    As in a test file, only the rows in the model's cohort are scored.

    Raises
    ------
    InputError
        If the file has outcomes, but none that can be scored.
    """
    data = replace(data, row_ids=np.arange(1, len(data) + 1))  # To find each scored row's prediction.
    if not _has_outcomes(model, _replayed(model, data, testing=False).data):
        return None
    cohort = _replayed(model, data, testing=True)
    notes = [UNLESS_NEW, *cohort.notes]
    test = _outcomes_and_patients(model, cohort.data, notes)
    rows = test.row_ids - 1
    answered = np.flatnonzero(predictions.classes[rows] >= 0)
    if not len(answered):
        raise InputError("No row has both a prediction and an outcome.")
    test = test.take(answered)
    held_out = HeldOut.of(test, [np.arange(len(test))])
    return Evaluation(
        recipe=model.recipe,
        protocol=SeparateFile(data.name),
        outcome=model.outcome.name,
        labels=model.outcome.labels,
        positive=model.positive,
        rows=held_out.rows,
        patients=held_out.patients,
        truth=held_out.truth,
        weights=held_out.weights,
        split_of=held_out.split_of,
        training_rows=np.array([model.training_rows]),
        majority=np.array([test.class_weights().argmax()]),
        arms=(_arm(model, predictions.scores[rows[answered]]),),
        notes=(*([NOT_VALID] if data.reduced_by else []), *notes),
        choices=(),
        valid=not data.reduced_by,
    )


def _replayed(model: Model, data: Dataset, testing: bool) -> Replay:
    replay = Replay(data, testing)
    CarriedSteps.parse(model.carried).continue_on(replay, model.predictors)
    replay.notes.clear()  # The predictions have told these.
    return replay.make(model.edits)


def _has_outcomes(model: Model, data: Dataset) -> bool:
    [at] = column_positions(list(data.positions), [model.outcome.name])
    return at is not None and not np.isnan(data.storage.column(at)).all()


def _outcomes_and_patients(model: Model, data: Dataset, notes: list[str]) -> Dataset:
    """The rows that can be scored, with the patient id by which their intervals are clustered."""
    matched = match(data, [model.outcome])
    name = quoted(model.outcome.name)
    test = replace(matched.data, roles=replace(data.roles, outcome=model.outcome.name, patient=None, duplicates=""))
    patient, by_prefix = _patient_id(model, data)
    if patient and patient not in test.positions:
        test = test.with_added([(data.attribute(patient), data.column(patient))])
        test = test.with_roles(patient=patient, by_prefix=by_prefix)
    if matched.unseen:
        strange = matched.unseen[model.outcome.name]
        notes.append(f"Not scored, as the model knows no such class of {name}: {counted(int(strange.sum()), 'row')}.")
        test = test.take(np.flatnonzero(~strange))
    notes += unused_rows(test)
    if not len(test.labelled()):
        raise InputError(f"No value of {name} in the file is one of the model's classes.")
    return test.labelled()


def _patient_id(model: Model, data: Dataset) -> tuple[str | None, bool]:
    """The one that was chosen in training, or else the one that this file suggests."""
    for edit in reversed(model.edits):
        if isinstance(edit, SetRole) and edit.to in ("patient", "patient-prefix"):
            [at] = column_positions(list(data.positions), edit.attributes)
            if at is not None:
                return data.attributes[at].name, edit.to == "patient-prefix"
    return data.roles.patient, data.roles.by_prefix


def _arm(model: Model, scores: Floats) -> Arm:
    calibration = model.pipeline.calibration or Calibration()
    untimed = np.full(1, np.nan)
    return Arm(
        name=REDUCED if model.recipe.reducers else ALL_ROWS,
        predicted=scores.argmax(axis=1),
        log_probabilities=calibration.log_probabilities(scores),
        calibrated=model.pipeline.calibration is not None,
        own_threshold=calibration.own_threshold(model.positive),
        kept_rows=np.array([model.kept_rows]),
        reduce_seconds=untimed,
        train_seconds=untimed,
        predict_seconds=untimed,
        classifiers=(model.recipe.classifier.spec,),
        reducers=(model.recipe.reduction_name,),
    )
