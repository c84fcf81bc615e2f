"""A result's held-out predictions, a row for each test, to export."""

import numpy as np

from ..arrays import Floats, Ints
from ..data import Attribute, Dataset, Kind
from ..data.dataset import Column
from ..errors import InputError
from ..evaluate import SeparateFile
from ..evaluate.result import Arm
from ..evaluate.run import Result
from ..evaluate.subgroups import with_ids
from .reading import Reading


def tested_rows(result: Result, data: Dataset, test_data: Dataset | None = None) -> list[Column]:
    """In the file's order. `data` has been through the result's setup, and `test_data` is as it was read.

    Those two only supply the patient id, so a test file that has since been replaced does no harm.
    """
    evaluation = result.evaluation
    if evaluation.row_ids is None:
        raise InputError("This result is from PareLab 0.1, which did not record its rows' numbers. Run it again.")
    reading = Reading(evaluation, result.threshold)
    columns: list[Column] = [
        (Attribute("row"), evaluation.row_ids.astype(np.float64)),
        *_patient_ids(result, evaluation.row_ids, data, test_data),
        *((Attribute(each.name, Kind.NOMINAL, each.labels), each.codes + 0.0) for each in evaluation.groupings),
        (Attribute("split"), evaluation.split_of + 1.0),
        (Attribute("actual", Kind.NOMINAL, evaluation.labels), evaluation.truth + 0.0),
        (Attribute("predicted", Kind.NOMINAL, evaluation.labels), reading.card.predicted + 0.0),
    ]
    for own, label in enumerate(evaluation.labels):
        columns.append(_certainty(reading, reading.own, own, label))
    if (thresholds := reading.own.thresholds(result.threshold)) is not None:
        columns.append((Attribute(f"threshold_{reading.positive_label}"), thresholds[evaluation.split_of]))
    for arm in reading.arms[1:]:
        columns.append(_certainty(reading, arm, evaluation.positive, f"{reading.positive_label}_{arm.key}"))
    if (evaluation.weights != 1).any():
        columns.append((Attribute("weight"), evaluation.weights))
    order = np.argsort(evaluation.row_ids, kind="stable")
    return [(attribute, values[order]) for attribute, values in columns]


def _certainty(reading: Reading, arm: Arm, own: int, suffix: str) -> Column:
    """A probability if the arm has any. Otherwise the score by which its AUC ranks the rows."""
    values: Floats = np.exp(arm.log_probabilities[:, own]) if arm.calibrated else reading.cards[arm.name].ranking(own)
    return Attribute(f"{'probability' if arm.calibrated else 'score'}_{suffix}"), values


def _patient_ids(result: Result, row_ids: Ints, data: Dataset, test_data: Dataset | None) -> list[Column]:
    name = data.roles.patient
    if isinstance(result.evaluation.protocol, SeparateFile):
        if test_data is None or test_data.fingerprint != result.test_fingerprint:
            return []
        data = test_data
        name = name if name in data.positions else data.roles.patient
    if name is None:
        return []
    return with_ids(data.with_columns([(data.attribute(name), data.index(name))]), row_ids).columns()
