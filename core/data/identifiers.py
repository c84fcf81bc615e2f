"""Spotting columns that name a row or a patient. A model must not learn from them, nor an output show them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import quoted
from .dataset import Attribute, Dataset, Kind

_ID_WORDS = {"id", "identifier", "mrn", "uuid", "guid", "ssn", "pid", "patid", "eid", "subjid", "usubjid", "seqn"}
_PEOPLE = "patient|pat|subject|subj|participant|person|record|hospital|hosp|chart|nhs"
_THINGS = "case|row|encounter|visit|admission|account|sample|serial|study"
_NUMBERED = re.compile(rf"({_PEOPLE}|{_THINGS}) ?(id|no|nr|nbr|num|number|code number)|patient|subject|participant")
_NAME = re.compile(r"((patient|full|first|last|family|sur) ?)?name")
_PERSON = re.compile(rf"({_PEOPLE}) ?(id|no|nr|nbr|num|number)\b.*|patient|id|mrn|pid|u?subjid|seqn|{_NAME.pattern}")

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


def _words(name: str) -> str:
    return " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _names_people(name: str) -> bool:
    return bool(_PERSON.fullmatch(_words(name))) and _words(name) != "hospital id"


def _named_like_id(name: str) -> bool:
    words = _words(name)
    ends = {words.partition(" ")[0], words.rpartition(" ")[2]}
    return bool(ends & _ID_WORDS or _NUMBERED.fullmatch(words) or _NAME.fullmatch(words))


def is_id_column(name: str, distinct: int, values: int) -> bool:
    """Named as an identifier, and not a mere code with a few values, such as ward_id."""
    return _named_like_id(name) and (distinct > values / 2 or (_names_people(name) and distinct > _FEW_VALUES))


def _known(data: Dataset, name: str) -> tuple[int, int]:
    """How many distinct values the attribute has, and how many values."""
    values = data.column(name)[~np.isnan(data.column(name))]
    return len(np.unique(values)), len(values)


def _is_personal_detail(data: Dataset, attribute: Attribute) -> bool:
    """A birth date, a name, a way to reach somebody, or labels that single out nearly every row."""
    words = _words(attribute.name)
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


def looks_like_id(data: Dataset, attribute: Attribute) -> bool:
    if attribute.name == data.roles.outcome or attribute.kind is Kind.DATE:
        return False
    if _named_like_id(attribute.name):
        return is_id_column(attribute.name, *_known(data, attribute.name))
    first = attribute is data.attributes[0] and len(data.attributes) > 2 and attribute.kind is Kind.NUMERIC
    return first and len(data) >= 30 and bool((np.diff(data.column(attribute.name)) == 1).all())  # A running number.


def set_identifiers_aside(data: Dataset, among: Sequence[Attribute]) -> tuple[Dataset, list[str]]:
    """Keep identifiers out of the predictors. Of those that repeat, the likeliest becomes the patient id."""
    roles, notes = data.roles, []
    unassigned = [a for a in among if a.name not in (roles.patient, *roles.ignored)]
    counts = {a.name: _known(data, a.name) for a in unassigned if looks_like_id(data, a)}
    found = [a.name for a in unassigned if a.name in counts or _is_personal_detail(data, a)]
    # Namesakes are different people, so a name groups rows only for want of an id.
    repeating = sorted(
        (name for name, (distinct, values) in counts.items() if distinct < values),
        key=lambda name: (bool(_NAME.fullmatch(_words(name))), not _names_people(name), counts[name]),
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
