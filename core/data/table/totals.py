"""Rows of totals and footers, which must not be taken for patients."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...io.questions import Interview
from .column import Column
from .header import NUMBER_LIKE
from .missing import are_values
from .numbers import Numbers

_SUMMARY = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|mean|average|median|count", re.IGNORECASE)
_SUBTOTAL = r"(.* )?(sub-?)?totals?([ :].*)?"
_MOST_FOOTERS = 20
_FEWEST_ROWS = 4
"""Among fewer rows, one may be the sum of the others by chance."""
_FEWEST_ROWS_FOR_ONE_SUM = 8
_COLUMNS_TRIED = 12
_SAMPLE_ROWS = 50


def skip_totals(columns: list[Column], wanted: Mask, filled: Ints, interview: Interview) -> None:
    """Take footers and totals out of `wanted`. `filled` counts each row's cells that are not empty."""

    def skip(row: int, what: str) -> None:
        wanted[row] = False
        interview.notes.append(f"Line {columns[0].lines[row]} skipped as {what}.")

    for row in _subtotals(columns, wanted):
        skip(row, "a row of totals")

    rows = np.flatnonzero(wanted)
    # Rows of sums and of means may follow each other, so each is compared with the rows above a nearby gap too.
    gaps = np.flatnonzero(np.diff(rows[-_MOST_FOOTERS:]) > 1) + max(0, len(rows) - _MOST_FOOTERS) + 1
    for end in range(len(rows) - 1, max(-1, len(rows) - 1 - _MOST_FOOTERS), -1):
        row = rows[end]
        bodies = [rows[:stop] for stop in {end, *gaps[gaps < end][-1:]}]
        is_apart = bool((gaps <= end).any()) or filled[row] < np.median(filled[rows])
        if _is_footer(columns, row, filled):
            skip(row, "a footer or summary")
        elif any(_holds_sums(columns, row, body) for body in bodies):
            skip(row, "a row of totals")
        elif is_apart and any(_holds_means(columns, row, body) for body in bodies):
            skip(row, "a row of means")
        else:
            break

    rows = np.flatnonzero(wanted)
    if len(rows) and _holds_sums(columns, rows[0], rows[1:]):
        skip(rows[0], "a row of totals")


def may_hold_totals(last_lines: str, delimiter: str) -> bool:
    """A quick test of whether `skip_totals` has to look at a table that ends so."""
    first_cells = (line.lstrip(delimiter).partition(delimiter)[0] for line in last_lines.splitlines())
    return any(_SUMMARY.fullmatch(cell.strip('": ')) for cell in first_cells)


def _subtotals(columns: list[Column], wanted: Mask) -> list[int]:
    """Rows that say "total" and add up the rows since the last such. The word alone may be a real label."""
    named = np.zeros(len(wanted), bool)
    for column in columns[:3]:
        named |= column.matching(_SUBTOTAL)[column.codes]
    found: list[int] = []
    misses = 0
    start = 0
    for row in np.flatnonzero(named & wanted).tolist():
        if _holds_sums(columns, row, start + np.flatnonzero(wanted[start:row]), is_named=True):
            found.append(row)
        elif (misses := misses + 1) > len(found) + 2:
            break
        start = row + 1
    return found


def _is_footer(columns: list[Column], row: int, filled: Ints) -> bool:
    """A named total, or a remark by itself, whose first words are found nowhere else in their column."""
    column = next(column for column in columns if column.cell(row))
    text = column.cell(row)
    if np.count_nonzero(column.codes == column.codes[row]) > 1 or NUMBER_LIKE.fullmatch(text):
        return False
    if _SUMMARY.fullmatch(text.rstrip(": ")):
        return True
    is_alone = filled[row] == 1 and np.median(filled) > 1.5
    is_remark = " " in text or filled[row - 1] == 0 or not any(map(str.isalnum, text))
    return bool(is_alone and is_remark)


def _numeric_cells(columns: list[Column], row: int, body: Ints) -> Iterator[tuple[float, float, Floats]]:
    """For the row's first few numbers: the number, its rounding error, and the known numbers of the body."""
    with_numbers = (column for column in columns if NUMBER_LIKE.search(column.cell(row)))
    for column in islice(with_numbers, _COLUMNS_TRIED):
        part = column.only(np.append(body, row))
        values = Numbers(part, part.computed(are_values)).likely_values()[part.codes]
        known = values[:-1][~np.isnan(values[:-1])]
        if len(known) and not np.isnan(values[-1]):
            decimals = re.search(r"[.,](\d+)\D*$", column.cell(row))
            rounding = 0.5 * 10.0 ** -len(decimals[1]) if decimals else 0.5
            yield float(values[-1]), rounding + 1e-9 * abs(values[-1]), known


def _holds_sums(columns: list[Column], row: int, body: Ints, is_named: bool = False) -> bool:
    if len(body) < (1 if is_named else _FEWEST_ROWS):
        return False
    # A sum outgrows its terms, so a sample dismisses nearly every ordinary row.
    sample = _numeric_cells(columns, row, body[:_SAMPLE_ROWS])
    if not is_named and not any(abs(value) > 1.5 * float(np.abs(known).max()) for value, _, known in sample):
        return False
    numbers = 0
    sums = 0
    for value, rounding, known in _numeric_cells(columns, row, body):
        if abs(known.sum() - value) > rounding:
            numbers += 1
        elif is_named or np.count_nonzero(known) > 2:  # A sum of one or two terms shows little either way.
            numbers += 1
            sums += 1
    if sums == numbers == 1:
        return is_named or len(body) >= _FEWEST_ROWS_FOR_ONE_SUM
    return sums >= 2 and 2 * sums >= numbers


def _holds_means(columns: list[Column], row: int, body: Ints) -> bool:
    if len(body) < _FEWEST_ROWS:
        return False
    telling = 0
    for value, rounding, known in _numeric_cells(columns, row, body):
        if abs(known.mean() - value) > rounding:
            return False
        # A patient may well have the mean, where it is rounded to a value that others have.
        telling += bool(value not in known and 50 * rounding < known.std())
    return telling >= 2
