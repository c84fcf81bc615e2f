"""Changing an attribute's type by way of how its values read."""

import math
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import numpy as np

from ..arrays import Floats
from ..errors import InputError, quoted
from .dataset import Attribute, Kind, to_milliseconds


def as_labels(attribute: Attribute, values: Floats) -> tuple[tuple[str, ...], Floats]:
    """The texts that occur, and the values as indices into them."""
    if attribute.is_coded:
        return attribute.labels, values
    distinct = np.unique(values[~np.isnan(values)])
    codes = np.where(np.isnan(values), np.nan, np.searchsorted(distinct, values))
    return tuple(attribute.text(value + 0.0) for value in distinct), codes


def recoded(codes: Floats, meanings: Sequence[float]) -> Floats:
    """`meanings[code]` for each code; missing stays missing."""
    return np.array([*meanings, np.nan])[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def read_value(text: str, kind: Kind) -> float | None:
    """The number or ISO date that the text spells, if any."""
    with suppress(ValueError, OverflowError):
        value = to_milliseconds(datetime.fromisoformat(text)) if kind is Kind.DATE else float(text)
        return value if math.isfinite(value) and "_" not in text else None
    return None


def converted(attribute: Attribute, values: Floats, kind: Kind) -> tuple[Attribute, Floats]:
    if kind is attribute.kind:
        return attribute, values
    labels, codes = as_labels(attribute, values)
    if kind in (Kind.NOMINAL, Kind.STRING):
        return Attribute(attribute.name, kind, labels), codes
    meanings = [math.nan] * len(labels)
    for code in np.unique(codes[~np.isnan(codes)]).astype(int):
        if (value := read_value(labels[code], kind)) is None:
            wanted = "a date such as 2024-12-31" if kind is Kind.DATE else "a number"
            raise InputError(f"{quoted(attribute.name)} has the value {quoted(labels[code])}, which is not {wanted}.")
        meanings[code] = value
    return Attribute(attribute.name, kind), recoded(codes, meanings)
