"""Finding the line of column names, below any titles."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ...errors import InputError, LayoutError, counted, quoted
from ...io.questions import Interview
from .column import Row

HEAD_ROWS = 200
"""How many of a file's first rows are looked at."""

NUMBER_LIKE = re.compile(r"[-+<>]?[\d.,]*\d[\d.,:/ -]*%?")

_HEAD_CELLS = 20_000
_FEWEST_HEAD_ROWS = 12


def head_rows(width: int) -> int:
    """Fewer rows of a wide table say as much."""
    return max(_FEWEST_HEAD_ROWS, min(HEAD_ROWS, _HEAD_CELLS // max(width, 1)))


def filled(row: Row) -> list[str]:
    return list(filter(None, map(str.strip, row)))


def count_numbers(row: Row) -> int:
    return sum(1 for _ in filter(NUMBER_LIKE.fullmatch, filled(row)))


def find_header(head: Sequence[Row], interview: Interview) -> tuple[int, Row]:
    """How many rows precede the data, and the column names (all empty if there are none)."""
    table_rows = _table_rows(head)
    at = _below_wide_titles(head, table_rows)
    answer = interview.given("header")
    if doubt := _doubt(head[at], [head[later] for later in table_rows if later > at]):
        choices = {"0": "There are no names", str(at + 1): "These are the names"}
        answer = interview.ask("header", f"line {at + 1} {doubt}.", choices=choices)
    if answer is not None:
        if not (answer.isdecimal() and int(answer) <= len(head)):
            raise LayoutError(f"header must be a line number from 0 to {len(head)}, not {quoted(answer)}.")
        if int(answer):
            at = int(answer) - 1
    if any(map(filled, head[:at])):
        interview.notes.append(f"{counted(at, 'line')} skipped above the table.")
    if answer is not None and not int(answer):
        return at, [""] * len(head[at])
    return at + 1, head[at]


def _table_rows(head: Sequence[Row]) -> list[int]:
    """The rows that are at least half as wide as the widest, and are no comments."""
    widths = [len(filled(row)) for row in head]
    widest = max(widths, default=0)
    if not widest:
        raise InputError("line 1: the file is empty.")
    least = min(widest, max(2, widest / 2))
    wide = [at for at, width in enumerate(widths) if width >= least]
    return [at for at in wide if widths[at] == widest or not head[at][0].startswith("# ")]


def _below_wide_titles(head: Sequence[Row], table_rows: list[int]) -> int:
    """A title may be nearly as wide as the table. Then a wider row of words follows, and numbers follow that."""
    at = table_rows[0]
    for later, beyond in pairwise(table_rows[1:]):
        is_wider = len(filled(head[later])) > len(filled(head[at]))
        if not is_wider or count_numbers(head[later]) or not count_numbers(head[beyond]):
            break
        at = later
    return at


def _doubt(names: Row, rows: list[Row]) -> str:
    """Why this row may be data, if it may."""
    numbers = count_numbers(names)
    if numbers and 2 * numbers > max(map(count_numbers, rows), default=0):
        return "has numbers where column names belong"
    names = [name.strip() for name in names]
    # A full copy of the row may be a repeated header, which shows nothing.
    others = [row for row in rows if len(row) == len(names) and any(a.strip() != b for a, b in zip(row, names))]  # noqa: B905
    recurring = []
    for name, cells in zip(names, zip(*others, strict=True), strict=False):
        # A tick box may be exported as its own name or nothing, so the column must hold another value too.
        if name and name in cells and len(set(filled(cells))) > 1:
            recurring.append(name)
    if 2 * len(recurring) > len(filled(names)):
        return f"has values where column names belong: {quoted(recurring[0])} is also in the column below it"
    return ""
