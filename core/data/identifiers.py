"""Spotting columns that name a row or a patient. A model must not learn from them, nor an output show them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..errors import counted, quoted
from .conversion import converted
from .dataset import Attribute, Dataset, Kind
from .duplicates import accidental_copies
from .outcomes import WORD_COUNT, is_form_status, possible_outcomes, why_no_outcome
from .patients import likely_patient
from .serials import is_calendar_date, is_serial_number
from .words import words_of

_ID_WORDS = {"id", "identifier", "mrn", "uuid", "guid", "ssn", "pid", "patid", "eid", "subjid", "usubjid", "seqn"}
_PEOPLE = "patient|pat|subject|subj|participant|person|record|hospital|hosp|chart|nhs"
_THINGS = "case|row|encounter|visit|admission|account|sample|serial|study"
_NUMBERED = re.compile(rf"({_PEOPLE}|{_THINGS}) ?(id|no|nr|nbr|num|number|code number)|patient|subject|participant")
_NAME = re.compile(r"((patient|full|first|last|family|sur) ?)?name")
_PERSON = re.compile(rf"({_PEOPLE}) ?(id|no|nr|nbr|num|number)\b.*|patient|id|mrn|pid|u?subjid|seqn|{_NAME.pattern}")
_LIKELY_PERSON = re.compile(r"subject|subj|participant|(pt|study|case|client|person|animal) ?(id|no|nr|nbr|num|number)")
"""Names that could also be a category's, and so count only with more than a few values."""
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,3})(\.\d+)?")

# Personal details identify somebody, but are shared by strangers, so they never serve as the patient id.
_WHOSE = rf"(({_PEOPLE}|pt|home|work|contact|mother|father|parent|spouse|guardian|next of kin|nok|doctor|gp)( ?s)? ?)*"
_BIRTH_DATE = r"d ?o ?b|(date|day) ?(of)? ?birth|birth ?(date ?(time)?|day|dt)|born( on)?|brthdtc?"
_NUMBER = (
    r"((tele|cell|mobile) ?)?phone|tel|mobile|fax|post(al)? ?code|zip( ?code)?|passport|social security|"
    r"(national )?insurance (no|number)|medical record (no|number)"
)
_TEXT = (
    r"((full|first|last|family|sur|fore|given|middle|maiden|nick|f|l) ?)?names?|initials|"
    r"((street|postal|mailing|ip|e ?mail) ?)?addr(ess)?( ?line)?|street|e ?mail"
)
_BIRTH_DETAIL = re.compile(rf"{_WHOSE}({_BIRTH_DATE})( ?(yyyy|mm|dd))*")
_NUMBER_DETAIL = re.compile(rf"{_WHOSE}({_NUMBER})( ?(no|nr|num|number|home|work))?")
_TEXT_DETAIL = re.compile(rf"{_WHOSE}({_TEXT})( of ({_PEOPLE}))?")
_EMAIL = re.compile(r"[^@\s]+@[^@\s.]+\.[^@\s]+")

_FEW_VALUES = 4
"""Up to so many values that repeat are categories, whatever the name: an address that is urban or rural."""
_MOST_LABELS = 50


def _names_people(name: str) -> bool:
    return bool(_PERSON.fullmatch(words_of(name))) and words_of(name) != "hospital id"


def _named_like_id(name: str) -> bool:
    words = words_of(name)
    ends = {words.partition(" ")[0], words.rpartition(" ")[2]}
    return bool(ends & _ID_WORDS or _NUMBERED.fullmatch(words) or _NAME.fullmatch(words))


def is_id_column(name: str, distinct: int, values: int) -> bool:
    """Named as an identifier, and not a mere code with a few values, such as ward_id."""
    return _named_like_id(name) and (distinct > values / 2 or (_names_people(name) and distinct > _FEW_VALUES))


def _known(data: Dataset, name: str) -> tuple[int, int]:
    """How many distinct values the attribute has, and how many values."""
    values = data.column(name)
    known = values[~np.isnan(values)]
    return len(np.unique(known)), len(known)


def _is_personal_detail(data: Dataset, attribute: Attribute) -> bool:
    """A birth date, a name, a way to reach somebody, or labels that single out nearly every row."""
    words = words_of(attribute.name)
    if attribute.name == data.roles.outcome:
        return False
    if attribute.kind is Kind.NOMINAL and attribute.labels and all(map(_EMAIL.fullmatch, attribute.labels)):
        return True
    named = bool(_BIRTH_DETAIL.fullmatch(words) or (attribute.is_coded and _TEXT_DETAIL.fullmatch(words)))
    if not named and _NUMBER_DETAIL.fullmatch(words):
        named = not (data.column(attribute.name) % 1 > 0).any()  # Fractions are measurements.
    if named:
        distinct, values = _known(data, attribute.name)
        return attribute.kind is Kind.DATE or distinct > min(_FEW_VALUES, values / 2)
    # A reducer picks rows that differ, so in its output any label may be rare.
    if attribute.kind is Kind.NOMINAL and len(attribute.labels) > _MOST_LABELS and not data.reduced_by:
        distinct, values = _known(data, attribute.name)
        return distinct > max(_MOST_LABELS, 0.9 * values)
    return False


def _is_measured(data: Dataset, attribute: Attribute) -> bool:
    """Decimals under a name that merely has ID in it, such as LV ID for an inner diameter."""
    if not _named_like_id(attribute.name) or names_patients(attribute.name):
        return False
    if _NUMBERED.fullmatch(words_of(attribute.name)):
        return False
    if attribute.is_coded:
        has_fractions = sum("." in label for label in attribute.labels) > len(attribute.labels) / 2
        return has_fractions and all(map(_DECIMAL.fullmatch, attribute.labels))
    return attribute.kind is Kind.NUMERIC and bool((data.column(attribute.name) % 1 > 0).any())


def names_patients(name: str) -> bool:
    return _names_people(name) or bool(_LIKELY_PERSON.fullmatch(words_of(name)))


def looks_like_id(data: Dataset, attribute: Attribute) -> bool:
    if attribute.name == data.roles.outcome or attribute.kind is Kind.DATE:
        return False
    if _named_like_id(attribute.name):
        if data.roles.checked and _is_measured(data, attribute):
            return False
        return is_id_column(attribute.name, *_known(data, attribute.name))
    first = attribute is data.attributes[0] and len(data.attributes) > 2 and attribute.kind is Kind.NUMERIC
    return first and len(data) >= 30 and bool((np.diff(data.column(attribute.name)) == 1).all())  # A running number.


def is_identifier(data: Dataset, attribute: Attribute) -> bool:
    """By its name or by its values."""
    return looks_like_id(data, attribute) or _is_personal_detail(data, attribute) or is_serial_number(data, attribute)


def set_identifiers_aside(data: Dataset, among: Sequence[Attribute]) -> tuple[Dataset, list[str]]:
    """Give a table that has just been read its safe roles, and say what was done. Roles that the user set stay."""
    if data.reduced_by:  # Its columns were chosen before it was reduced, and its rows are no sample to judge by.
        return _set_named_aside(data, among)
    if measured := [each.name for each in among if each.is_coded and _is_measured(data, each)]:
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
    if not reason and names_patients(last.name) and is_id_column(last.name, *_known(data, last.name)):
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
    name = next((each.name for each in data.predictors if _is_named_patient(data, each)), None)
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


def shared_details(data: Dataset) -> list[str]:
    """Personal details that repeat. Strangers share them, so they are no patient id."""
    unused = [data.attribute(name) for name in private_columns(data)]
    details = [each.name for each in unused if _is_personal_detail(data, each) and not looks_like_id(data, each)]
    counts = {name: _known(data, name) for name in details}
    return [name for name, (distinct, values) in counts.items() if distinct < values]


def _is_named_patient(data: Dataset, attribute: Attribute) -> bool:
    if attribute.name in data.roles.confirmed or not _LIKELY_PERSON.fullmatch(words_of(attribute.name)):
        return False
    distinct, values = _known(data, attribute.name)
    return _FEW_VALUES < distinct < values and not (data.column(attribute.name) % 1 > 0).any()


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
    counts = {a.name: _known(data, a.name) for a in unassigned if looks_like_id(data, a)}
    found = [a.name for a in unassigned if a.name in counts or _is_personal_detail(data, a)]
    # Namesakes are different people, so a name groups rows only for want of an id.
    repeating = sorted(
        (name for name, (distinct, values) in counts.items() if distinct < values),
        key=lambda name: (bool(_NAME.fullmatch(words_of(name))), not _names_people(name), counts[name]),
    )
    for name in found:
        if roles.patient is None and [name] == repeating[:1]:
            roles = replace(roles, patient=name)
            notes.append(f"{quoted(name)} repeats, so it is taken as the patient id: no split parts its rows.")
        else:
            roles = replace(roles, ignored=(*roles.ignored, name))
            notes.append(f"{quoted(name)} looks like an identifier, so it is not used as a predictor.")
    return replace(data, roles=roles), notes


def private_columns(data: Dataset) -> list[str]:
    """The patient id, ignored columns and free text: all that no model needs, and that could identify somebody."""
    needed = {data.roles.outcome, *(attribute.name for attribute in data.predictors)}
    return [name for name in data.positions if name not in needed]


def left_out(private: Sequence[str]) -> list[str]:
    """The note, if one is due, that names these columns."""
    names = ", ".join(map(quoted, private))
    return [f"Left out, as identifiers, free text or ignored columns: the values of {names}."] if private else []
