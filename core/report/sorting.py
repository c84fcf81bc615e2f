"""Sorting a table by what its cells mean, so that 900 comes before 1,000 and 80 ms before 0.2 s."""

import math
import re
from dataclasses import replace

from .table import Table

_FIRST_NUMBER = re.compile(r"(?P<below><)?(?P<number>[-+]?\d[\d,]*(?:\.\d+)?)(?P<milliseconds> ms)?")

Key = tuple[str | float, ...]
"""Empty for a cell that has nothing to sort by."""


def sorted_by(table: Table, column: int, descending: bool = False) -> Table:
    """Blank and undefined cells come last either way. Equal cells keep their order."""
    key_of = _text_key if column in table.text_columns else _number_key
    known = [row for row in table.rows if key_of(row[column])]
    blank = [row for row in table.rows if not key_of(row[column])]
    known.sort(key=lambda row: key_of(row[column]), reverse=descending)
    return replace(table, rows=[*known, *blank])


def _number_key(cell: str) -> Key:
    found = _FIRST_NUMBER.search(cell)
    if not found:
        return ()
    value = float(found["number"].replace(",", "")) / (1000 if found["milliseconds"] else 1)
    return (math.nextafter(value, -math.inf) if found["below"] else value,)


def _text_key(cell: str) -> Key:
    """Words and numbers in turn, so that keep=4% comes before keep=12%."""
    parts = re.split(r"(\d+(?:\.\d+)?)", cell.casefold()) if cell else []
    return tuple(float(part) if at % 2 else part for at, part in enumerate(parts))
