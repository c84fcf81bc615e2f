"""Recognising numbers that measure nothing about the patient: serial numbers and calendar dates."""

import numpy as np

from ..arrays import Floats
from .dataset import Attribute, Dataset, Kind
from .words import words_of

_FEWEST_ROWS = 30
_GLANCE = 64
"""So many values rule out most columns, which keeps a wide or long table quick to load."""
_NUMBER_WORDS = {"no", "nr", "nbr", "num", "number", "nummer", "numero", "serial", "ref", "accession", "barcode"}


def _whole_numbers(data: Dataset, attribute: Attribute) -> Floats | None:
    """The values, if they are all whole numbers from 0 and few are missing."""
    if attribute.kind is not Kind.NUMERIC or data.is_sparse:
        return None
    values = data.column(attribute.name)
    if (values[:_GLANCE] % 1 > 0).any():
        return None
    known = values[~np.isnan(values)]
    is_whole = len(known) > 0.8 * len(values) and known.min() >= 0 and (known == np.floor(known)).all()
    return known if is_whole else None


def is_serial_number(data: Dataset, attribute: Attribute) -> bool:
    """Whole numbers that were handed out, one to a row, and not measured."""
    if len(data) < _FEWEST_ROWS or attribute.kind is not Kind.NUMERIC or data.is_sparse:
        return False
    first = data.column(attribute.name)[:_GLANCE]
    if len(set(first.tolist())) < 0.8 * len(first) or (known := _whole_numbers(data, attribute)) is None:
        return False
    distinct = np.unique(known)
    repeats = len(known) - len(distinct)
    if repeats > len(known) / 10:
        return False
    words = words_of(attribute.name).split()
    if attribute.name.endswith("#") or (words and words[-1] in _NUMBER_WORDS and distinct[0] > 0):
        return repeats <= len(known) / 50
    lower, upper = np.percentile(distinct, [25, 75])
    steps = np.diff(known)
    if (steps > 0).all() and steps.min() < steps.max():
        # A file may be sorted by a measurement, but that thins out towards its ends.
        is_even = upper - lower > 0.42 * (known[-1] - known[0])
        if is_even and (known[0] >= 1000 or np.median(steps) == 1):
            return True
    # Measurements as crowded as these would often tie, as birthdays do.
    expected_ties = len(known) ** 2 / (4 * (upper - lower))
    is_grid = np.diff(distinct).min() > 1  # Such as doses of 10, 20 and 30.
    return bool(expected_ties > 10 + 5 * repeats and not is_grid)


def is_calendar_date(data: Dataset, attribute: Attribute) -> bool:
    """A date, or whole numbers that all read as one, such as 20240131."""
    if attribute.kind is not Kind.NUMERIC or data.is_sparse or not len(data):
        return attribute.kind is Kind.DATE
    if data.column(attribute.name)[0] < 19_000_000 or (known := _whole_numbers(data, attribute)) is None:
        return False
    years = known // 10_000
    months = known // 100 % 100
    days = known % 100
    return bool(((years >= 1900) & (years < 2100) & (months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all())
