"""Rows that belong together: a patient's visits, and copies."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Mask
from ..data import Dataset, Kind
from ..data.duplicates import accidental_copies, compared_columns, count_repeats, row_hashes
from ..data.groups import patient_codes
from ..data.identifiers import looks_like_id, names_patients, shared_details
from ..data.matching import match
from ..data.patients import likely_patient
from ..errors import InputError, counted, quoted
from ..preprocess import Duplicates
from .finding import Finding, Fix, Level, role_fix

_CHANCE_MARGIN = 3
"""Copies across two files count when they are this many times as common as within the training file."""


def repeated_patients(data: Dataset) -> Iterator[Finding]:
    if data.roles.patient:
        yield from _grouped_patients(data, data.roles.patient)
    elif likely := likely_patient(data, shared_details(data)):
        alike = "are near copies" if likely.is_strong else "agree in several columns"
        text = (
            f"Rows that share {_shared(likely.name, likely.by_prefix)} {alike}. "
            "If they are one patient's, splitting them flatters every score."
        )
        # Once the user has refused one column, the patients' ages or heights must not be asked about in turn.
        has_answered = bool(set(data.roles.confirmed) - {data.roles.outcome})
        level = Level.QUESTION if likely.is_strong and not has_answered else Level.WARNING
        yield Finding("patients", level, (likely.name,), text, _patient_fixes(data, likely.name, likely.by_prefix))


def _grouped_patients(data: Dataset, name: str) -> Iterator[Finding]:
    roles = data.roles
    codes = patient_codes(data)
    sizes = np.unique(codes[~np.isnan(codes)], return_counts=True)[1]
    repeated = sizes[sizes > 1]
    if name in roles.confirmed or not len(repeated):
        return
    groups = counted(len(repeated), "group")
    shared = f"{int(repeated.sum()):,} rows, in {groups}, share {_shared(name, roles.by_prefix)}"
    confirm, refuse = _patient_fixes(data, name, roles.by_prefix)
    if name in roles.guessed and not names_patients(name) and not looks_like_id(data, data.attribute(name)):
        text = f"Is {quoted(name)} a patient id? {shared}, and are much alike."
        yield Finding("patients", Level.QUESTION, (name,), text, (confirm, refuse))
    else:
        text = f"{shared}. It is taken as the patient id, so no split parts them."
        yield Finding("patients", Level.HANDLED, (name,), text, (refuse,))


def _shared(name: str, by_prefix: bool) -> str:
    return f"the beginning of {quoted(name)}" if by_prefix else f"a value of {quoted(name)}"


def _patient_fixes(data: Dataset, name: str, by_prefix: bool) -> tuple[Fix, Fix]:
    attribute = data.attribute(name)
    is_unused = attribute.kind is Kind.STRING or name in data.roles.ignored or looks_like_id(data, attribute)
    return (
        role_fix("It is the patient id", "patient-prefix" if by_prefix else "patient", name),
        role_fix("It is no patient id", "ignored" if is_unused else "predictor", name),
    )


def duplicates(data: Dataset) -> Iterator[Finding]:
    if data.roles.groups_duplicates:
        if copies := count_repeats(row_hashes(data, compared_columns(data))):
            text = f"{_repeat(copies)}. No split parts a row from its copies."
            yield Finding("duplicates", Level.HANDLED, (), text, (Fix("Split them", Duplicates(to="apart")),))
    elif not data.roles.duplicates and (copies := accidental_copies(data)):
        text = f"{_repeat(copies)}. Testing on a copy of a training row flatters every score."
        yield Finding("duplicates", Level.WARNING, (), text, (Fix("Keep in one fold", Duplicates()),))


def _repeat(copies: int) -> str:
    return f"{counted(copies, 'row repeats', 'rows repeat')} an earlier one exactly"


def copied_rows(data: Dataset, test: Dataset) -> Mask:
    """The test rows that are training rows too. `test` has been matched to the training data."""
    names = compared_columns(data)
    if data.is_sparse != test.is_sparse:  # Their hashes cannot be compared.
        return np.zeros(len(test), bool)
    return np.isin(row_hashes(test, names), row_hashes(data, names))


def copies_in_test_file(data: Dataset, test: Dataset) -> Iterator[Finding]:
    if not data.roles.outcome or not len(data):
        return
    try:
        matched = match(test, [data.attribute(name) for name in compared_columns(data)]).data
    except InputError:  # The evaluation says what is wrong with such a file.
        return
    copies = int(np.count_nonzero(copied_rows(data, matched)))
    if not copies:
        return
    text = f"{counted(copies, 'test row is a copy of a training row', 'test rows are copies of training rows')}"
    if data.roles.duplicates == "untested":
        fix = Fix("Test on them", Duplicates())
        yield Finding("test-duplicates", Level.HANDLED, (), f"{text}, and left out of the test.", (fix,))
    elif data.roles.groups_duplicates or copies / len(test) > _CHANCE_MARGIN * _share_with_twin(data):
        fix = Fix("Leave them out", Duplicates(to="untested"))
        yield Finding("test-duplicates", Level.WARNING, (), f"{text}, so the scores are optimistic.", (fix,))


def _share_with_twin(data: Dataset) -> float:
    sizes = np.unique(row_hashes(data, compared_columns(data)), return_counts=True)[1]
    return float(sizes[sizes > 1].sum() / len(data))
