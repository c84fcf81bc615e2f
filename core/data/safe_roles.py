"""The safe reading of a table: what is no predictor, which rows belong together, and what the outcome is."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ..errors import counted, quoted
from .conversion import converted
from .dataset import Attribute, Dataset, Kind
from .duplicates import accidental_copies
from .identifiers import (
    is_id_column,
    is_measured,
    is_named_patient,
    is_personal_detail,
    is_persons_name,
    looks_like_id,
    names_patients,
    names_people,
    shared_details,
    value_counts,
)
from .outcomes import WORD_COUNT, is_form_status, possible_outcomes, why_no_outcome
from .patients import likely_patient
from .serials import is_calendar_date, is_serial_number


def set_identifiers_aside(data: Dataset, among: Sequence[Attribute]) -> tuple[Dataset, list[str]]:
    """Give a table that has just been read its safe roles, and say what was done. Roles that the user set stay."""
    if data.reduced_by:  # Its columns were chosen before it was reduced, and its rows are no sample to judge by.
        return _set_named_aside(data, among)
    if measured := [each.name for each in among if each.is_coded and is_measured(data, each)]:
        data = data.changed(measured, lambda attribute, values: converted(attribute, values, Kind.NUMERIC))
    data, notes = _with_usable_outcome(data)
    data, role_notes = set_aside(data, [attribute.name for attribute in among])
    last = data.attributes[-1]
    if notes and last in data.predictors and why_no_outcome(data, last) != WORD_COUNT:
        # What stands after the outcome may have been filled in after it.
        data = data.with_roles(ignored=(*data.roles.ignored, last.name), guessed=(*data.roles.guessed, last.name))
    data, copy_notes = with_copies_together(data)
    return data, [*notes, *role_notes, *copy_notes]


def set_aside(data: Dataset, names: Sequence[str]) -> tuple[Dataset, list[str]]:
    """Keep those of these columns that are identifiers or dates out of the predictors. One may be the patient id."""
    data, notes = _set_named_aside(data, [data.attribute(name) for name in names])
    if not data.roles.checked:
        return data, notes
    data, value_notes = _set_unmeasured_aside(data, names)
    data, patient_notes = _with_likely_patient(data, set(names))
    return data, [*notes, *value_notes, *patient_notes]


def _set_unmeasured_aside(data: Dataset, names: Sequence[str]) -> tuple[Dataset, list[str]]:
    open_names = set(names) - set(data.roles.confirmed)
    reasons = {each.name: _why_no_predictor(data, each) for each in data.predictors if each.name in open_names}
    found = [name for name, reason in reasons.items() if reason]
    if not found or len(found) == len(data.predictors):  # With nothing else to learn from, they must be meant.
        return data, []
    notes = [f"{quoted(name)} {reasons[name]}, so it is not used as a predictor." for name in found]
    return data.with_roles(ignored=(*data.roles.ignored, *found), guessed=(*data.roles.guessed, *found)), notes


def _why_no_predictor(data: Dataset, attribute: Attribute) -> str:
    if is_calendar_date(data, attribute):
        return "is a calendar date"
    if is_serial_number(data, attribute):
        return "looks like a serial number"
    return "says only whether a form was completed" if is_form_status(data, attribute) else ""


def _with_usable_outcome(data: Dataset) -> tuple[Dataset, list[str]]:
    """The last column is the outcome by custom, unless it cannot be one."""
    last = data.attributes[-1]
    if last.name != data.roles.outcome or last.name in data.roles.confirmed:
        return data, []
    reason = why_no_outcome(data, last)
    if not reason and names_patients(last.name) and is_id_column(last.name, *value_counts(data, last.name)):
        reason = "looks like an identifier"
    if not reason or not (others := possible_outcomes(data)):
        return data, []
    name = others[0].name
    data = data.with_roles(outcome=name, positive=None, guessed=(name,))
    return data, [f"{quoted(last.name)} {reason}, so the outcome is taken to be {quoted(name)}."]


def _with_likely_patient(data: Dataset, among: Collection[str]) -> tuple[Dataset, list[str]]:
    if data.roles.patient:
        return data, []
    by_prefix = False
    name = next((each.name for each in data.predictors if is_named_patient(data, each)), None)
    if name is None:
        likely = likely_patient(data, shared_details(data))
        if likely is None or not likely.is_strong or [each.name for each in data.predictors] == [likely.name]:
            return data, []
        name = likely.name
        by_prefix = likely.by_prefix
    if name not in among:
        return data, []
    data = data.with_roles(patient=name, by_prefix=by_prefix, guessed=(*data.roles.guessed, name))
    how = "repeats but for a suffix" if by_prefix else "repeats"
    return data, [f"{quoted(name)} {how}, so it is taken as the patient id: no split parts its rows."]


def with_copies_together(data: Dataset) -> tuple[Dataset, list[str]]:
    """Keep accidental duplicates in one fold, unless the user has said otherwise."""
    if data.roles.duplicates or data.reduced_by or not data.roles.checked or not (copies := accidental_copies(data)):
        return data, []
    note = f"{counted(copies, 'row repeats', 'rows repeat')} an earlier one exactly. No split parts such copies."
    return data.with_roles(duplicates="together"), [note]


def without_guesses(data: Dataset) -> Dataset:
    """Take back the data check's defaults."""
    roles = data.roles
    if not roles.checked:
        return data
    return data.with_roles(
        outcome=data.attributes[-1].name if roles.outcome in roles.guessed else roles.outcome,
        patient=None if roles.patient in roles.guessed else roles.patient,
        by_prefix=roles.by_prefix and roles.patient not in roles.guessed,
        ignored=tuple(name for name in roles.ignored if name not in roles.guessed or name == roles.patient),
        duplicates="",
        guessed=(),
        checked=False,
    )


def _set_named_aside(data: Dataset, among: Sequence[Attribute]) -> tuple[Dataset, list[str]]:
    """Ignore what is named as an identifier. Of those that repeat, the likeliest becomes the patient id."""
    roles = data.roles
    notes = []
    unassigned = [a for a in among if a.name not in (roles.patient, *roles.ignored, *roles.confirmed)]
    counts = {a.name: value_counts(data, a.name) for a in unassigned if looks_like_id(data, a)}
    found = [a.name for a in unassigned if a.name in counts or is_personal_detail(data, a)]
    # Namesakes are different people, so a name groups rows only for want of an id.
    repeating = sorted(
        (name for name, (distinct, values) in counts.items() if distinct < values),
        key=lambda name: (is_persons_name(name), not names_people(name), counts[name]),
    )
    for name in found:
        if roles.patient is None and [name] == repeating[:1]:
            roles = replace(roles, patient=name)
            notes.append(f"{quoted(name)} repeats, so it is taken as the patient id: no split parts its rows.")
        else:
            roles = replace(roles, ignored=(*roles.ignored, name))
            notes.append(f"{quoted(name)} looks like an identifier, so it is not used as a predictor.")
    return replace(data, roles=roles), notes
