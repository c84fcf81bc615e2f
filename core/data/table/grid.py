"""Finding the table in a file's rows: below its titles, above its totals."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Ints, Mask
from ...errors import InputError, LayoutError, counted, quoted
from ...io.questions import Interview
from ...runtime import limits
from ..names import unique_names

Row = Sequence[str]

HEAD_ROWS = 200

_NUMBER_LIKE = re.compile(r"[-+<>]?[\d.,]*\d[\d.,:/ -]*%?")
_SUMMARY = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|mean|average|median|count", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Column:
    """Cells as indices into their distinct texts, which have no outer spaces."""

    name: str
    texts: pa.Array
    codes: Ints
    lines: Ints

    @classmethod
    def of(cls, name: str, cells: pa.Array, lines: Ints) -> "Column":
        coded = pc.utf8_trim_whitespace(cells).dictionary_encode()
        return cls(name, coded.dictionary, coded.indices.to_numpy(), lines)

    def only(self, rows: Mask) -> "Column":
        used = np.bincount(self.codes[rows], minlength=len(self.texts)) > 0
        return Column(self.name, self.texts.filter(used), (np.cumsum(used) - 1)[self.codes[rows]], self.lines[rows])

    def matching(self, pattern: str) -> Mask:
        """Which of the distinct texts match as a whole, whatever their case."""
        found = pc.match_substring_regex(self.texts, f"^(?:{pattern})$", ignore_case=True)
        return np.asarray(found.to_numpy(zero_copy_only=False))

    def holds(self, text: str) -> Mask:
        return np.asarray(self.codes == self.texts.index(text).as_py())

    def count(self, chosen: Mask) -> int:
        return int(np.count_nonzero(chosen[self.codes]))

    def example(self, chosen: Mask) -> str:
        """Where the first cell with one of the chosen texts is, and what it says."""
        row = int(chosen[self.codes].argmax())
        return f"line {self.lines[row]}, column {quoted(self.name)}: {quoted(self.texts[self.codes[row]].as_py())}"


def undisguised(text: str) -> str:
    """Without what was added to keep a spreadsheet from taking it for a number or formula."""
    if text[:1] in "='":
        text = re.sub(r"""^="(.*)"$|^'([-=+@].*|\d+)$""", lambda found: found[1] or found[2] or "", text)
    return unicodedata.normalize("NFC", text)


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _numbers(row: Row) -> int:
    return sum(bool(_NUMBER_LIKE.fullmatch(cell)) for cell in _filled(row))


def find_header(head: Sequence[Row], interview: Interview) -> tuple[int, Row]:
    """How many rows precede the data, and the column names (all empty if there are none)."""
    width = max(map(len, map(_filled, head)), default=0)
    if not width:
        raise InputError("line 1: the file is empty.")
    used = [at for at, row in enumerate(head) if _filled(row) and not _is_remark(row, width)]
    wide = [at for at in used if len(_filled(head[at])) >= min(width, max(2, 0.5 * width))] or [0]
    at = wide[0]
    for later, beyond in pairwise(wide[1:]):  # A title may be nearly as wide as the table.
        if len(_filled(head[later])) <= len(_filled(head[at])) or _numbers(head[later]) or not _numbers(head[beyond]):
            break
        at = later
    answer = interview.given("header")
    below = max((_numbers(head[later]) for later in wide if later > at), default=0)
    if _numbers(head[at]) and 2 * _numbers(head[at]) > below:
        text = f"line {at + 1} has numbers where column names belong."
        answer = interview.ask("header", text, choices={"0": "There are no names", str(at + 1): "These are the names"})
    if answer is not None and not (answer.isdecimal() and int(answer) <= len(head)):
        raise LayoutError(f"header must be a line number from 0 to {len(head)}, not {quoted(answer)}.")
    at = int(answer or 0) - 1 if answer not in (None, "0") else at
    if any(map(_filled, head[:at])):
        interview.notes.append(f"{counted(at, 'line')} skipped above the table.")
    return (at, [""] * len(head[at])) if answer == "0" else (at + 1, head[at])


def _is_remark(row: Row, width: int) -> bool:
    return row[0].startswith("# ") and len(_filled(row)) != width


def columns_of(rows: Iterable[Row], width: int) -> list[pa.Array]:
    """Rows of at most `width` cells as columns, a batch at a time so that few Python strings live at once."""
    pieces: list[list[pa.Array]] = [[] for _ in range(width)]
    count, rows = 0, iter(rows)
    while batch := list(islice(rows, 1 + 500_000 // width)):
        count += len(batch)
        limits.CELLS.check(count * width)
        for piece, cells in zip(pieces, zip_longest([""] * width, *batch, fillvalue=""), strict=False):
            piece.append(pa.array(cells[1:], pa.string()))
    return [pa.chunked_array(piece, pa.string()).combine_chunks() for piece in pieces]


def tidy(names: Row, cells: list[pa.Array], first_line: int, interview: Interview) -> list[Column]:
    """Named columns, without what surrounds and interrupts the data."""
    lines = np.arange(len(cells[0])) + first_line
    columns = [
        Column.of(undisguised(" ".join(name.split())), part, lines) for name, part in zip(names, cells, strict=True)
    ]
    filled = np.zeros(len(lines), np.intp)
    for column in columns:
        filled += ~column.holds("")
    repeated = np.logical_and.reduce([column.holds(name.strip()) for column, name in zip(columns, names, strict=True)])
    wanted = (filled > 0) & ~repeated
    if count := int((repeated & (filled > 0)).sum()):
        interview.notes.append(f"{counted(count, 'repeat')} of the header skipped.")
    if np.count_nonzero(wanted) > 2 and _is_units(columns, first := np.flatnonzero(wanted)[:20]):
        wanted[first[0]] = False
        interview.notes.append(f"Line {lines[first[0]]} skipped as a row of units.")
    for row in np.flatnonzero(wanted)[:-21:-1]:
        if not _is_footer(columns, row, filled):
            break
        wanted[row] = False
        interview.notes.append(f"Line {lines[row]} skipped as a footer or summary.")
    if not wanted.all():
        columns = [column.only(wanted) for column in columns]
    columns = [column for column in columns if column.name or not column.holds("").all()]
    if not columns:
        raise LayoutError("line 1: the file holds no table.")
    return _uniquely_named(columns, interview)


def _is_units(columns: list[Column], rows: Ints) -> bool:
    """Whether the first of these rows has only words, and only above numbers."""
    for column in columns:
        first, *below = column.texts.take(column.codes[rows]).to_pylist()
        if first and (_NUMBER_LIKE.match(first) or 2 * _numbers(below) <= len(_filled(below))):
            return False
    return True


def _is_footer(columns: list[Column], row: int, filled: Ints) -> bool:
    """A total, or a remark by itself, whose first words are found nowhere else in their column."""
    column = next(column for column in columns if column.texts[column.codes[row]].as_py())
    text = column.texts[column.codes[row]].as_py()
    if np.count_nonzero(column.codes == column.codes[row]) > 1 or _NUMBER_LIKE.fullmatch(text):
        return False
    alone = (
        filled[row] == 1
        and np.median(filled) > 1.5
        and (" " in text or filled[row - 1] == 0 or not any(map(str.isalnum, text)))
    )
    return bool(alone or _SUMMARY.fullmatch(text.rstrip(": ")))


def _uniquely_named(columns: list[Column], interview: Interview) -> list[Column]:
    names = unique_names([column.name or f"column_{position}" for position, column in enumerate(columns, 1)])
    named = [Column(name, old.texts, old.codes, old.lines) for name, old in zip(names, columns, strict=True)]
    if renamed := [new.name for old, new in zip(columns, named, strict=True) if old.name != new.name]:
        interview.notes.append(
            f"{counted(len(renamed), 'column')} renamed for a blank or repeated name: {', '.join(renamed[:8])}."
        )
    return named
