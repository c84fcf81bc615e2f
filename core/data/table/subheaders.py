"""Rows between the column names and the data: units, a survey's questions, or Orange's types and roles."""

import re

import numpy as np

from ...arrays import Ints
from ...io.questions import Interview
from ..dataset import Kind
from ..units import is_unit
from .column import Column
from .header import NUMBER_LIKE, count_numbers, filled
from .missing import DASH, may_be_missing

_ORANGE_TYPES = {
    "continuous": Kind.NUMERIC,
    "c": Kind.NUMERIC,
    "discrete": Kind.NOMINAL,
    "d": Kind.NOMINAL,
    "string": Kind.STRING,
    "text": Kind.STRING,
    "s": Kind.STRING,
    "time": Kind.DATE,
    "t": Kind.DATE,
}
_ORANGE_OUTCOME = {"class", "c"}
_ORANGE_UNUSED = {"meta", "m", "ignore", "i", "weight", "w"}
_QUALTRICS_ID = re.compile(r"""\{["']ImportId["']""")
_SAMPLE_ROWS = 20
_MOST_SUBHEADERS = 3


def read_subheaders(columns: list[Column], rows: Ints, interview: Interview) -> int:
    """How many of the first `rows` are not data. What they say is recorded in the columns."""
    if len(rows) < 2:
        return 0
    lines = columns[0].lines
    if count := _read_orange(columns, rows):
        interview.notes.append(f"Line {lines[rows[0]]} and the next are read as Orange's types and roles.")
        return count
    for count, row in enumerate(rows[:_MOST_SUBHEADERS], 1):
        if _QUALTRICS_ID.match(columns[0].cell(row)):
            interview.notes.append(f"The survey's headings are skipped, down to line {lines[row]}.")
            return count
    count = 0
    while count < min(_MOST_SUBHEADERS, len(rows) - 1) and _is_subheader(columns, rows[count:]):
        row = rows[count]
        if _read_units(columns, row):
            interview.notes.append(f"Line {lines[row]} is read as a row of units.")
        else:
            interview.notes.append(f"Line {lines[row]} skipped as a further row of headings.")
        count += 1
    return count


def _read_orange(columns: list[Column], rows: Ints) -> int:
    """Orange has a row of types, in which a list of labels may stand for "discrete", and then a row of roles."""
    types = []
    for column in columns:
        text = column.cell(rows[0])
        if text and text not in _ORANGE_TYPES and " " not in text:
            return 0
        types.append(text)
    if not _ORANGE_TYPES.keys() & types:
        return 0
    # With no roles the second row is empty, and so is not among `rows`.
    has_roles = rows[1] == rows[0] + 1
    roles = [set(column.cell(rows[0] + 1).split()) for column in columns]
    words = {word for role in roles for word in role if "=" not in word}
    if not words <= _ORANGE_OUTCOME | _ORANGE_UNUSED:
        return 0
    if all(roles) and all(len(word) == 1 for word in words):  # These could be two rows of one-letter labels.
        return 0
    for column, text, role in zip(columns, types, roles, strict=True):
        column.declared = _ORANGE_TYPES.get(text, Kind.NOMINAL) if text else None
        column.is_outcome = bool(role & _ORANGE_OUTCOME)
        column.is_ignored = bool(role & _ORANGE_UNUSED)
    return 2 if has_roles else 1


def _is_subheader(columns: list[Column], rows: Ints) -> bool:
    """Whether the first of these rows has only words that do not belong in their columns."""
    words = 0
    units = 0
    above_numbers = 0
    above_categories = 0
    for column in columns:
        text = column.cell(rows[0])
        if may_be_missing(text):
            continue
        if NUMBER_LIKE.match(text) and not is_unit(text):
            return False
        codes = column.codes[rows]
        if np.count_nonzero(codes == codes[0]) > 1:
            if np.count_nonzero(~column.matching("")) == 1 and len(column.texts) == 2:
                continue  # A tick box, whose heading is also its one answer.
            return False
        words += 1
        sample = column.texts.take(codes[1:_SAMPLE_ROWS]).to_pylist()
        below = [cell for cell in sample if not may_be_missing(cell)]
        if 2 * count_numbers(below) > len(below):
            above_numbers += 1
            units += is_unit(text)
        elif len(rows) >= _SAMPLE_ROWS and 0 < 3 * len(set(filled(below))) <= len(below):
            above_categories += 1
    if units:
        return True
    if not words:  # A row of units has only dashes if no column has a unit.
        return len(columns) > 1 and all(re.fullmatch(f"{DASH}|", column.cell(rows[0])) for column in columns)
    if above_numbers == words:
        return len(rows) > 2
    # One stray word may be a patient's, beside an id. It takes more to show that the row is no patient.
    misfits = above_numbers + above_categories
    return misfits >= 2 and 2 * misfits >= words


def _read_units(columns: list[Column], row: int) -> bool:
    """One familiar unit shows that the row's other words are units too."""
    texts = [column.cell(row).strip("()[] ") for column in columns]
    if not any(map(is_unit, texts)):
        return False
    for column, text in zip(columns, texts, strict=True):
        if not may_be_missing(text):
            column.unit = text
    return True
