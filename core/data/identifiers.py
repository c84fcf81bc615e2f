"""Spotting columns that name a row or a patient. A model must not learn from them, nor an output show them."""

import re
from collections.abc import Sequence

import numpy as np

from ..errors import quoted
from .dataset import Attribute, Dataset, Kind
from .serials import is_serial_number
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


def names_people(name: str) -> bool:
    return bool(_PERSON.fullmatch(words_of(name))) and words_of(name) != "hospital id"


def is_persons_name(name: str) -> bool:
    return bool(_NAME.fullmatch(words_of(name)))


def _named_like_id(name: str) -> bool:
    words = words_of(name)
    ends = {words.partition(" ")[0], words.rpartition(" ")[2]}
    return bool(ends & _ID_WORDS or _NUMBERED.fullmatch(words) or _NAME.fullmatch(words))


def is_id_column(name: str, distinct: int, values: int) -> bool:
    """Named as an identifier, and not a mere code with a few values, such as ward_id."""
    return _named_like_id(name) and (distinct > values / 2 or (names_people(name) and distinct > _FEW_VALUES))


def value_counts(data: Dataset, name: str) -> tuple[int, int]:
    """How many distinct values the attribute has, and how many values."""
    values = data.column(name)
    known = values[~np.isnan(values)]
    return len(np.unique(known)), len(known)


def is_personal_detail(data: Dataset, attribute: Attribute) -> bool:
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
        distinct, values = value_counts(data, attribute.name)
        return attribute.kind is Kind.DATE or distinct > min(_FEW_VALUES, values / 2)
    # A reducer picks rows that differ, so in its output any label may be rare.
    if attribute.kind is Kind.NOMINAL and len(attribute.labels) > _MOST_LABELS and not data.reduced_by:
        distinct, values = value_counts(data, attribute.name)
        return distinct > max(_MOST_LABELS, 0.9 * values)
    return False


def is_measured(data: Dataset, attribute: Attribute) -> bool:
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
    return names_people(name) or bool(_LIKELY_PERSON.fullmatch(words_of(name)))


def looks_like_id(data: Dataset, attribute: Attribute) -> bool:
    if attribute.name == data.roles.outcome or attribute.kind is Kind.DATE:
        return False
    if _named_like_id(attribute.name):
        if data.roles.checked and is_measured(data, attribute):
            return False
        return is_id_column(attribute.name, *value_counts(data, attribute.name))
    first = attribute is data.attributes[0] and len(data.attributes) > 2 and attribute.kind is Kind.NUMERIC
    return first and len(data) >= 30 and bool((np.diff(data.column(attribute.name)) == 1).all())  # A running number.


def is_identifier(data: Dataset, attribute: Attribute) -> bool:
    """By its name or by its values."""
    return looks_like_id(data, attribute) or is_personal_detail(data, attribute) or is_serial_number(data, attribute)


def shared_details(data: Dataset) -> list[str]:
    """Personal details that repeat. Strangers share them, so they are no patient id."""
    unused = [data.attribute(name) for name in private_columns(data)]
    details = [each.name for each in unused if is_personal_detail(data, each) and not looks_like_id(data, each)]
    counts = {name: value_counts(data, name) for name in details}
    return [name for name, (distinct, values) in counts.items() if distinct < values]


def is_named_patient(data: Dataset, attribute: Attribute) -> bool:
    if attribute.name in data.roles.confirmed or not _LIKELY_PERSON.fullmatch(words_of(attribute.name)):
        return False
    distinct, values = value_counts(data, attribute.name)
    return _FEW_VALUES < distinct < values and not (data.column(attribute.name) % 1 > 0).any()


def private_columns(data: Dataset) -> list[str]:
    """The patient id, ignored columns and free text: all that no model needs, and that could identify somebody."""
    needed = {data.roles.outcome, *(attribute.name for attribute in data.predictors)}
    return [name for name in data.positions if name not in needed]


def left_out(private: Sequence[str]) -> list[str]:
    """The note, if one is due, that names these columns."""
    names = ", ".join(map(quoted, private))
    return [f"Left out, as identifiers, free text or ignored columns: the values of {names}."] if private else []
