"""Testing on rows from another file."""

from dataclasses import replace

import numpy as np

from ..data import Dataset
from ..data.conversion import as_labels
from ..data.matching import match, positions_in
from ..errors import InputError, counted, quoted
from ..training.input_checks import InputChecks, training_ranges
from .cautions import unused_rows


def in_common_terms(data: Dataset, test: Dataset, notes: list[str]) -> tuple[Dataset, Dataset]:
    """Match the test file to the training data. A class that only it has stays, and counts as wrong."""
    outcome, names = data.outcome, list(test.positions)
    if (at := positions_in(names, [outcome.name])[0]) is not None:
        labels, codes = as_labels(test.attributes[at], test.storage.column(at))
        used = [labels[int(code)] for code in np.unique(codes[~np.isnan(codes)])]
        new = [label for label, p in zip(used, positions_in(outcome.labels, used), strict=True) if p is None]
        if new and len(new) == len(used):
            raise InputError(f"The test file's classes, such as {quoted(new[0])}, are not those of the training data.")
        notes += [f"The test file's class {quoted(label)} is absent from the training data." for label in new]
        wider = replace(outcome, labels=(*outcome.labels, *new))
        data = replace(data, attributes=tuple(wider if a is outcome else a for a in data.attributes))
    if (name := data.roles.patient) and name in test.positions:
        theirs = as_labels(test.attribute(name), test.column(name))[0]
        if shared := len(set(as_labels(data.attribute(name), data.column(name))[0]) & set(theirs)):
            notes.append(
                f"{counted(shared, 'patient id is', 'patient ids are')} in both files, so the scores are optimistic."
            )
    if len(test) == len(data) and all(
        np.array_equal(*pair, equal_nan=True)
        for pair in zip(test.storage.contents(), data.storage.contents(), strict=False)
    ):
        notes.append("The test file holds the training rows themselves, so the scores are optimistic.")
    matched = match(test, [*data.predictors, data.outcome])
    test = _with_patients(replace(matched.data, roles=replace(data.roles, patient=None, ignored=())), test, data)
    notes += [*matched.notes(), *unused_rows(test, "test ")]
    if not len(test := test.labelled()):
        raise InputError("The test file has no rows with an outcome.")
    checks = InputChecks.of(test, data.predictors, training_ranges(data))
    if checks.empty.all():
        raise InputError("The test file has no row with a value of any predictor.")
    notes += checks.notes("test ")
    return data, test.take(np.flatnonzero(~checks.empty)) if checks.empty.any() else test


def _with_patients(matched: Dataset, original: Dataset, training: Dataset) -> Dataset:
    """The matched rows with the test file's patient ids, by which intervals are clustered."""
    name = original.roles.patient
    if (
        training.roles.patient
        and (at := positions_in(list(original.positions), [training.roles.patient])[0]) is not None
    ):
        name = original.attributes[at].name
    if name is None or name in matched.positions:
        return matched
    matched = matched.with_columns([*matched.columns_except(()), (original.attribute(name), original.column(name))])
    return replace(matched, roles=replace(matched.roles, patient=name))
