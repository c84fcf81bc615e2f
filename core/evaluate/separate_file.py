"""Testing on rows from another file."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..check.rows import copied_rows, copies_in_test_file
from ..data import Attribute, Dataset
from ..data.conversion import as_labels
from ..data.groups import prefix_of
from ..data.matching import match, positions_in
from ..errors import InputError, counted, quoted
from ..training.carried import in_terms_of
from ..training.input_checks import InputChecks, training_ranges
from ..training.percentages import on_training_scale
from .cautions import unused_rows


def in_common_terms(
    data: Dataset, test: Dataset, inputs: Sequence[Attribute], notes: list[str]
) -> tuple[Dataset, Dataset]:
    """Match the test file to the training data. A class that only it has stays, and counts as wrong."""
    test, step_notes = in_terms_of(data, test)
    notes += step_notes
    data = _with_test_classes(data, test, notes)
    if shared := len(_patient_ids(data, data) & _patient_ids(test, data)):
        notes.append(
            f"{counted(shared, 'patient id is', 'patient ids are')} in both files, so the scores are optimistic."
        )
    if _is_same_table(data, test) and data.roles.duplicates != "untested":
        notes.append("The test file holds the training rows themselves, so the scores are optimistic.")
    else:
        notes += [finding.text for finding in copies_in_test_file(data, test)]
    ranges = training_ranges(data)
    test, scale_notes = on_training_scale(test, data.predictors, ranges)
    notes += scale_notes
    matched = match(test, [*inputs, data.outcome])
    roles = replace(data.roles, patient=None, by_prefix=False, ignored=())
    test = _with_patients(replace(matched.data, roles=roles), test, data)
    if data.roles.duplicates == "untested":
        test = test.take(np.flatnonzero(~copied_rows(data, test)))
        if not len(test):
            raise InputError("Every row of the test file is a copy of a training row.")
    notes += [*matched.notes(), *unused_rows(test, "test ")]
    if not len(test := test.labelled()):
        raise InputError("The test file has no rows with an outcome.")
    checks = InputChecks.of(test, inputs, ranges)
    if checks.empty.all():
        raise InputError("The test file has no row with a value of any predictor.")
    notes += checks.notes("test ")
    return data, test.take(np.flatnonzero(~checks.empty)) if checks.empty.any() else test


def _with_test_classes(data: Dataset, test: Dataset, notes: list[str]) -> Dataset:
    """The training data, with any class that only the test file has added to its outcome's labels."""
    outcome = data.outcome
    at = positions_in(list(test.positions), [outcome.name])[0]
    if at is None:
        return data
    labels, codes = as_labels(test.attributes[at], test.storage.column(at))
    used = [labels[int(code)] for code in np.unique(codes[~np.isnan(codes)])]
    new = [label for label, place in zip(used, positions_in(outcome.labels, used), strict=True) if place is None]
    if new and len(new) == len(used):
        raise InputError(f"The test file's classes, such as {quoted(new[0])}, are not those of the training data.")
    notes += [f"The test file's class {quoted(label)} is absent from the training data." for label in new]
    wider = replace(outcome, labels=(*outcome.labels, *new))
    return replace(data, attributes=tuple(wider if each is outcome else each for each in data.attributes))


def _patient_ids(table: Dataset, training: Dataset) -> set[str]:
    """The table's values of the training data's patient id."""
    name = training.roles.patient
    if name is None or name not in table.positions:
        return set()
    labels = as_labels(table.attribute(name), table.column(name))[0]
    return set(map(prefix_of, labels) if training.roles.by_prefix else labels)


def _is_same_table(data: Dataset, test: Dataset) -> bool:
    pairs = zip(test.storage.contents(), data.storage.contents(), strict=False)
    return len(test) == len(data) and all(np.array_equal(*pair, equal_nan=True) for pair in pairs)


def _with_patients(matched: Dataset, original: Dataset, training: Dataset) -> Dataset:
    """The matched rows with the test file's patient ids, by which intervals are clustered."""
    name = original.roles.patient
    by_prefix = original.roles.by_prefix
    if (
        training.roles.patient
        and (at := positions_in(list(original.positions), [training.roles.patient])[0]) is not None
    ):
        name = original.attributes[at].name
        by_prefix = training.roles.by_prefix
    if name is None or name in matched.positions:
        return matched
    matched = matched.with_columns([*matched.columns_except(()), (original.attribute(name), original.column(name))])
    return matched.with_roles(patient=name, by_prefix=by_prefix)
