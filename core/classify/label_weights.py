"""Weights that the user gives to classes, written as `yes:5,no:1`."""

import math

import numpy as np

from ..algorithm import Names
from ..arrays import Floats
from ..data import Attribute
from ..data.dataset import number_text
from ..errors import InputError, quoted

_LEAST = 1e-6
_MOST = 1e6


def read_weights(entries: Names) -> dict[str, float]:
    """By label, in the order given. A label may itself hold a colon."""
    weights = {}
    for entry in entries:
        label, colon, text = entry.rpartition(":")
        try:
            weight = float(text)
        except ValueError:
            weight = math.nan
        if not colon or not _LEAST <= weight <= _MOST:
            raise InputError(
                f"label_weights takes a label and a number from {_LEAST:f} to {_MOST:,.0f}, as in yes:5, "
                f"not {quoted(entry)}."
            )
        if label in weights:
            raise InputError(f"label_weights names {quoted(label)} twice.")
        weights[label] = weight
    return weights


def for_every_class(entries: Names, outcome: Attribute) -> Names:
    """An entry for each of the outcome's labels, in their order. One that was not named has the weight 1."""
    if not entries:
        return ()
    weights = {outcome.code(label): weight for label, weight in read_weights(entries).items()}
    return tuple(f"{label}:{number_text(weights.get(code, 1))}" for code, label in enumerate(outcome.labels))


def class_factors(entries: Names) -> Floats:
    """By class, for entries that have been through `for_every_class`."""
    return np.array(list(read_weights(entries).values()))
