"""Text with commas, semicolons, tabs, bars or spaces between its values, as columns."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ...errors import LayoutError
from ...io.questions import Interview
from ...runtime import limits
from ..identifiers import is_id_column
from .column import Column, Row, transposed
from .grid import tidy
from .header import HEAD_ROWS, filled, find_header, head_rows

# In order of preference: a comma may also be a decimal mark.
_MARKS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}
DELIMITERS = {**_MARKS, "space": " "}
TEXT = pa.dictionary(pa.int32(), pa.string())
_EXCEL_HINT = re.compile(r'"?sep=([,;\t|])"?[,;\t]*(?=\n)')
_SAMPLE_CHARACTERS = 200_000
_LARGEST_BLOCK = 1 << 28


def read_delimited(text: str, interview: Interview) -> tuple[list[Column], str]:
    """The columns, and the delimiter."""
    text = _checked_text(text)
    delimiter = DELIMITERS.get(interview.given("delimiter") or "")
    if hint := _EXCEL_HINT.match(text):
        delimiter = delimiter or hint[1]
        text = text[hint.end() :]
    delimiter = delimiter or _likely_delimiter(text[:_SAMPLE_CHARACTERS])
    if delimiter == " ":
        text = _single_spaced(text)

    head = _head(text, delimiter, interview)
    skipped, names = find_header(head, interview)
    if _lacks_name_for_row_names(names, head[skipped:]):
        names = ["", *names]
    limits.ATTRIBUTES.check(len(names))
    limits.CELLS.check(text.count(delimiter))
    cells = _plain_columns(text, delimiter, skipped, len(names))
    if cells is None:
        cells = transposed(_checked_rows(text, delimiter, skipped, names, interview), len(names))
    lines = np.arange(len(cells[0])) + skipped + 1
    return tidy(names, cells, lines, interview), delimiter


def _checked_text(text: str) -> str:
    if "\0" in text.rstrip("\0"):
        raise LayoutError(
            "This is not a text file, or its encoding must be given, as in --encoding utf-16-le. "
            "Save the table as CSV, ARFF or an Excel workbook."
        )
    text = text.rstrip("\0\x1a")
    start = 0
    while len(text) - start > limits.LINE_LENGTH.most:
        last_break = text.rfind("\n", start, start + limits.LINE_LENGTH.most + 1)
        if last_break < 0:
            limits.LINE_LENGTH.check(len(text) - start)
        start = last_break + 1
    csv.field_size_limit(limits.LINE_LENGTH.most)
    return text


def _likely_delimiter(sample: str) -> str:
    scores = {mark: _regularity(sample, mark) for mark in _MARKS.values()}
    best = max(scores, key=scores.__getitem__)
    # Labels hold spaces too, so spaces delimit only where no mark does and most lines split alike.
    lines = len(filled(sample.split("\n", HEAD_ROWS)[:HEAD_ROWS]))
    if 2 * scores[best][0] < lines and _regularity(_single_spaced(sample), " ")[0] > max(1, 0.6 * lines):
        return " "
    return best


def _regularity(sample: str, delimiter: str) -> tuple[int, bool]:
    """How many lines split into the commonest number of values, and whether that beats a lone stray mark."""
    rows = islice(csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True), HEAD_ROWS)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((lines, width > 2) for width, lines in widths.items()), default=(0, delimiter == ","))


def _single_spaced(text: str) -> str:
    """With one space for each run of spaces and tabs that lines up the columns."""
    return "\n".join(" ".join(filter(None, line.split(" "))) for line in text.replace("\t", " ").split("\n"))


def _head(text: str, delimiter: str, interview: Interview) -> list[Row]:
    """The first rows, among which the column names are."""
    head = []
    wide_rows = 0
    for row in islice(_rows(text, delimiter), HEAD_ROWS):
        head.append(row)
        wide_rows += len(row) > 1 and bool(row[-1] or row[-2])
        if wide_rows >= head_rows(len(row)) and not interview.given("header"):
            break
    return head


def _lacks_name_for_row_names(names: Row, rows: list[Row]) -> bool:
    """R's write.table starts each row with a name of its own, and has no heading for those."""
    rows = [row for row in rows if len(row) > 1]
    if len(rows) < 2 or not filled(names) or any(len(row) != len(names) + 1 for row in rows):
        return False
    if is_id_column(names[0], len(rows), len(rows)):  # The first values have their heading, so another one lacks it.
        return False
    ends_in_delimiter = not any(row[-1].strip() for row in rows)
    return not ends_in_delimiter and len({row[0] for row in rows}) == len(rows)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from (line[0] for line in re.finditer(r".*\n|.+", text))
        ended = True

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    start = 1
    with suppress(csv.Error):
        for row in reader:
            if ended:  # The reader ran off the end in search of a closing quote.
                break
            yield row
            start = reader.line_num + 1
        else:
            return
    raise LayoutError(f"line {start}: a quote is opened and never closed.")


def _plain_columns(text: str, delimiter: str, skipped: int, width: int) -> list[pa.Array] | None:
    """Arrow's quick reading, if each line is a row of full width."""
    if (delimiter != " " and ' "' in text) or text.count('"') % 2:
        return None
    names = [str(index) for index in range(width)]
    # Each block has a cost for each column, so a wide table is read in larger blocks.
    block_size = min(_LARGEST_BLOCK, max(1 << 20, width << 13))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(text.encode()),
            arrow_csv.ReadOptions(column_names=names, skip_rows=skipped, block_size=block_size),
            arrow_csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
        )
    except pa.ArrowInvalid:
        return None
    lines = text.count("\n") + (not text.endswith("\n"))
    if table.num_rows + skipped != lines:
        return None
    chunked = deque(table.columns)
    del table  # So that each column's chunks are freed as soon as they are combined.
    cells = [_combined(chunked.popleft()) for _ in names]
    pa.default_memory_pool().release_unused()  # Arrow would keep the chunks' memory, which numpy cannot use.
    return cells


def _combined(cells: pa.ChunkedArray) -> pa.Array:
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def _checked_rows(text: str, delimiter: str, skipped: int, names: Row, interview: Interview) -> Iterator[Row]:
    """The slow reading, which words every problem."""
    named = max((at for at, name in enumerate(names, 1) if name.strip()), default=len(names))
    lone_value = None
    first_short = None
    for line, row in enumerate(islice(_rows(text, delimiter), skipped, None), skipped + 1):
        is_comment = bool(row) and row[0].startswith("#") and (len(row) < named or delimiter == " ")
        if is_comment:
            interview.notes.append(f"Line {line} skipped as a comment.")
            row = []
        elif len(row) > len(names) and filled(row[named:]):
            raise LayoutError(
                f"line {line}: {len(row)} values, {len(names)} expected. "
                f"A value that contains {delimiter!r} needs double quotes round it."
            )
        elif len(row) == 1 < named and row[0].strip():
            lone_value = lone_value or (line, 1)  # It may be a footer, unless more rows follow.
        elif not first_short and any(map(str.strip, row)):
            first_short = lone_value or ((line, len(row)) if len(row) < named else None)
        if any("\n" in cell and cell.count(delimiter) >= named - 1 > 0 for cell in row):
            interview.notes.append(f"Line {line} has a quoted value that runs over several lines. Is a quote astray?")
        yield row[: len(names)]
    if first_short:
        line, count = first_short
        interview.ask("short-rows", f"line {line}: {count} values, {named} expected.")
