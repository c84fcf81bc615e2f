"""Spotting columns that name a row or a patient. A model that sees one can learn the file's order."""

import re
from dataclasses import replace

import numpy as np

from ..errors import quoted
from .dataset import Attribute, Dataset, Kind

_ID_WORDS = {"id", "identifier", "mrn", "uuid", "guid", "ssn", "pid", "patid", "eid"}
_THINGS = "patient|pat|subject|subj|record|case|row|encounter|participant|sample|serial|study|person|nhs"
_NUMBERED_THING = re.compile(rf"({_THINGS}) ?(id|no|nr|nbr|num|number|code|code number)|patient|subject|participant")
_PERSON = re.compile(r"\b(pat|subj|person|participant|mrn|record|nhs|pid)|^id$")


def _words(name: str) -> list[str]:
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())


def named_like_id(name: str) -> bool:
    words = _words(name)
    return bool(words) and (bool({words[0], words[-1]} & _ID_WORDS) or bool(_NUMBERED_THING.fullmatch(" ".join(words))))


def looks_like_id(data: Dataset, attribute: Attribute) -> bool:
    """Named as one and with many values (unlike a code such as ward_id), or a running number."""
    values = data.column(attribute.name)
    if attribute.name == data.roles.outcome or attribute.kind is Kind.DATE or not len(data):
        return False
    if named_like_id(attribute.name):
        values = values[~np.isnan(values)]
        distinct, person = len(np.unique(values)), _PERSON.search(" ".join(_words(attribute.name)))
        return bool((values % 1 == 0).all()) and (distinct > len(values) / 2 or (bool(person) and distinct > 9))
    return _is_running_number(data, attribute)


def _is_running_number(data: Dataset, attribute: Attribute) -> bool:
    values = data.column(attribute.name)
    first = attribute is data.attributes[0] and len(data.attributes) > 2
    return first and attribute.kind is Kind.NUMERIC and len(data) >= 30 and bool((np.diff(values) == 1).all())


def set_identifiers_aside(data: Dataset) -> tuple[Dataset, list[str]]:
    """Keep identifiers out of the predictors, and take one that repeats as the patient id."""
    roles, notes = data.roles, []
    for attribute in data.attributes:
        name = attribute.name
        if name == roles.patient or name in roles.ignored or not looks_like_id(data, attribute):
            continue
        known = data.column(name)[~np.isnan(data.column(name))]
        if roles.patient is None and len(np.unique(known)) < len(known):
            roles = replace(roles, patient=name)
            notes.append(f"{quoted(name)} repeats, so it is taken as the patient id: no split parts its rows.")
        else:
            roles = replace(roles, ignored=(*roles.ignored, name))
            notes.append(f"{quoted(name)} looks like an identifier, so it is not used as a predictor.")
    return replace(data, roles=roles), notes
