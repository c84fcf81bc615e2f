"""Comma-, semicolon-, tab- and bar-separated text as columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import pyarrow as pa
from pyarrow import csv as arrow_csv

from ...errors import InputError, LayoutError
from ...io.questions import Interview
from ...runtime import limits
from .grid import HEAD_ROWS, Column, Row, columns_of, find_header, tidy

# In order of preference: a comma may also be a decimal mark.
_DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}


def read_delimited(text: str, interview: Interview) -> tuple[list[Column], str]:
    """The columns, and the delimiter."""
    if "\0" in text.rstrip("\0"):
        raise InputError("This is not a text file. Save the table as CSV, ARFF or an Excel workbook.")
    text = text.rstrip("\0\x1a")
    if len(text) > limits.LINE_LENGTH.most:
        limits.LINE_LENGTH.check(max(line.end() - line.start() for line in re.finditer(".+", text)))
    csv.field_size_limit(limits.LINE_LENGTH.most)
    delimiter = _DELIMITERS.get(interview.given("delimiter") or "")
    if declared := re.match(r'"?sep=([,;\t|])"?[,;\t]*(?=\n)', text):  # Excel's own hint.
        delimiter, text = delimiter or declared[1], text[declared.end() :]
    delimiter = delimiter or max(_DELIMITERS.values(), key=lambda mark: _regularity(text[:200_000], mark))

    skipped, names = find_header(list(islice(_rows(text, delimiter), HEAD_ROWS)), interview)
    limits.ATTRIBUTES.check(len(names))
    limits.CELLS.check(text.count(delimiter))
    cells = _plain_columns(text, delimiter, skipped, len(names))
    cells = cells or columns_of(_checked_rows(text, delimiter, skipped, names, interview), len(names))
    return tidy(names, cells, skipped + 1, interview), delimiter


def _regularity(sample: str, delimiter: str) -> tuple[int, bool]:
    """How many lines split into the commonest number of values, and whether that beats a lone stray mark."""
    rows = islice(csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True), HEAD_ROWS)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((lines, width > 2) for width, lines in widths.items()), default=(0, delimiter == ","))


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from (line[0] for line in re.finditer(r".*\n|.+", text))
        ended = True

    reader, start = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True), 1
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
    if ' "' in text or text.count('"') % 2:
        return None
    names = [str(index) for index in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(text.encode()),
            arrow_csv.ReadOptions(column_names=names, skip_rows=skipped),
            arrow_csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    whole = table.num_rows + skipped == text.count("\n") + (not text.endswith("\n"))
    return [column.combine_chunks() for column in table.columns] if whole else None


def _checked_rows(text: str, delimiter: str, skipped: int, names: Row, interview: Interview) -> Iterator[Row]:
    named = max((at for at, name in enumerate(names, 1) if name.strip()), default=len(names))
    lone, short = None, None
    for line, row in enumerate(islice(_rows(text, delimiter), skipped, None), skipped + 1):
        if len(row) > len(names) and any(map(str.strip, row[named:])):
            raise LayoutError(
                f"line {line}: {len(row)} values, {len(names)} expected. "
                f"A value that contains {delimiter!r} needs double quotes round it."
            )
        if row and row[0].startswith("#") and len(row) < named:
            interview.notes.append(f"Line {line} skipped as a comment.")
            row = []
        elif len(row) == 1 < named and row[0].strip():
            lone = lone or (line, 1)  # It may be a footer, unless more rows follow.
        elif any(map(str.strip, row)):
            short = short or lone or ((line, len(row)) if len(row) < named else None)
        if any("\n" in cell and cell.count(delimiter) >= named - 1 > 0 for cell in row):
            interview.notes.append(f"Line {line} has a quoted value that runs over several lines. Is a quote astray?")
        yield row[: len(names)]
    if short:
        interview.ask("short-rows", f"line {short[0]}: {short[1]} values, {named} expected.")
