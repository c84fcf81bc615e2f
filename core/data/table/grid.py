"""Turning a file's cells into named columns that hold only the data."""

import numpy as np
import pyarrow as pa

from ...arrays import Ints, Mask
from ...errors import LayoutError, counted, quoted
from ...io.questions import Interview
from ..names import unique_names
from .column import Column, Row, batch_together, unguarded
from .subheaders import read_subheaders
from .totals import skip_totals


def tidy(names: Row, cells: list[pa.Array], lines: Ints, interview: Interview) -> list[Column]:
    """Named columns, without what surrounds and interrupts the data. `lines` has each row's line in the file."""
    columns = Column.all_of([unguarded(" ".join(name.split())) for name in names], cells, lines)
    filled = np.full(len(lines), len(columns))
    for column in columns:
        if column.has(""):
            filled -= column.matching("")[column.codes]

    wanted = filled > 0
    _skip_repeated_headers(names, columns, wanted, interview)
    rows = np.flatnonzero(wanted)
    wanted[rows[: read_subheaders(columns, rows, interview)]] = False
    skip_totals(columns, wanted, filled, interview)
    if not wanted.all():
        columns = [column.only(wanted) for column in columns]
        batch_together(columns)

    columns = [column for column in columns if column.name or not column.matching("").all()]
    if not columns:
        raise LayoutError("line 1: the file holds no table.")
    has_row_names = _has_row_names(columns)
    name_uniquely(columns, interview)
    if has_row_names:
        columns[0].is_ignored = True
        interview.notes.append(f"{quoted(columns[0].name)} holds row names, so it is not used as a predictor.")
    return columns


def _skip_repeated_headers(names: Row, columns: list[Column], wanted: Mask, interview: Interview) -> None:
    copies = wanted.copy()
    occurrences = []
    for name, column in zip(names, columns, strict=True):
        rows = column.rows_with(name.strip())
        copies &= rows
        if not copies.any():
            return
        occurrences.append(np.count_nonzero(rows & wanted))
    count = int(np.count_nonzero(copies))
    # If every name is also an ordinary value of its column, the copies are ordinary rows.
    if count in occurrences:
        wanted &= ~copies
        interview.notes.append(f"{counted(count, 'repeat')} of the header skipped.")


def _has_row_names(columns: list[Column]) -> bool:
    """As R and pandas write them: a first column that alone has no name, never repeats, and is no measurement."""
    first, *others = columns
    if first.name or not others or not all(column.name for column in others):
        return False
    return len(first.texts) == len(first.codes) > 1 and not first.matching(r"|-?\d*[.,]\d+").any()


def name_uniquely(columns: list[Column], interview: Interview) -> None:
    names = unique_names([column.name or f"column_{position}" for position, column in enumerate(columns, 1)])
    renamed = []
    for column, name in zip(columns, names, strict=True):
        if column.name != name:
            column.name = name
            renamed.append(name)
    if renamed:
        interview.notes.append(
            f"{counted(len(renamed), 'column')} renamed for a blank or repeated name: {', '.join(renamed[:8])}."
        )
