"""Spotting columns that name a row or a patient. A model that sees one can learn the file's order."""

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
    return _named_like_id(name) and (distinct > values / 2 or (_names_people(name) and distinct > 4))


def _known(data: Dataset, name: str) -> tuple[int, int]:
    """How many distinct values the attribute has, and how many values."""
    values = data.column(name)[~np.isnan(data.column(name))]
    return len(np.unique(values)), len(values)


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
    found = [a.name for a in among if a.name not in (roles.patient, *roles.ignored) and looks_like_id(data, a)]
    counts = {name: _known(data, name) for name in found}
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
