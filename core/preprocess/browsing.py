"""Sorting and searching rows, in order to look at them. Neither changes the data."""

import re

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data import Attribute, Dataset, Kind
from ..data.conversion import read_value, recoded
from .formula import rows_where
from .formula.values import DAY

_COMPARES = re.compile(r"\S\s*[=<>≤≥≠]|\w\s+(not\s+)?in\s*[(\[]|\b(missing|starts|contains)\(")


def search(data: Dataset, text: str) -> Ints:
    """The rows that meet a condition, or else those with a label that contains the text or a value that equals it."""
    text = text.strip()
    if not text:
        return np.arange(len(data))
    found = np.zeros(len(data), bool)
    for attribute in data.attributes:
        found |= _matches(data, attribute, text)
    # A label such as "BP > 140" looks like a condition too.
    if not found.any() and _COMPARES.search(text):
        found = rows_where(data, text)
    return np.flatnonzero(found)


def _matches(data: Dataset, attribute: Attribute, text: str) -> Mask | bool:
    if attribute.is_coded:
        sought = text.casefold()
        codes = [code for code, label in enumerate(attribute.labels) if sought in label.casefold()]
        return bool(codes) and np.isin(data.column(attribute.name), codes)
    value = read_value(text, attribute.kind)
    if value is None:
        return False
    values = data.column(attribute.name)
    return np.asarray(values // DAY == value // DAY if attribute.kind is Kind.DATE else values == value)


def sorted_rows(data: Dataset, rows: Ints, name: str, descending: bool = False) -> Ints:
    """These rows in the attribute's order. Ties keep their order, and missing values come last either way."""
    attribute = data.attribute(name)
    values = data.column(name)[rows]
    keys = _label_ranks(attribute, values) if attribute.is_coded else values
    return rows[np.argsort(-keys if descending else keys, kind="stable")]


def _label_ranks(attribute: Attribute, codes: Floats) -> Floats:
    """Labels that are numbers come first and by size, so that 9 is before 10."""

    def key(code: int) -> tuple[float, str]:
        label = attribute.labels[code]
        number = read_value(label, Kind.NUMERIC) if label[-1:].isdigit() else None
        return np.inf if number is None else number, label.casefold()

    return recoded(codes, np.argsort(sorted(range(len(attribute.labels)), key=key)).tolist())
