"""A sheet of an Excel or OpenDocument workbook as columns."""

import io
import warnings
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ...errors import InputError, counted, listed, quoted, suggestion
from ...io.questions import Interview
from ...runtime import limits
from .cell_text import cell_text, percent_text
from .column import Column, transposed
from .grid import tidy
from .header import HEAD_ROWS, find_header
from .sheet_markup import Markup, ods_markup, xls_markup, xlsx_markup

Rows = dict[int, list[str]]
"""The rows that hold something, by their number from 0, without their trailing empty cells."""

_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, ExpatError, ParseError, LookupError, ValueError)
_SMALL_RECTANGLE = 1_000_000
_MOST_CELLS_PER_VALUE = 10


def read_workbook(content: bytes, interview: Interview) -> list[Column]:
    try:
        rows, markup = _read_sheet(content, interview)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"The workbook cannot be read; it may be damaged or have a password ({error}).") from error
    if not rows:
        raise InputError("The sheet is empty.")
    _note_formulas(rows, markup, interview)
    _fill_merged(rows, markup, interview)

    width = max(map(len, rows.values()))
    limits.CELLS.check(width * len(rows))
    head_length = min(max(rows) + 1, min(rows) + HEAD_ROWS)
    blank = [""] * width
    head = [(rows[number] + blank)[:width] if number in rows else blank for number in range(head_length)]
    skipped, names = find_header(head, interview)
    # One empty row stands for each gap, which shows where a footer begins.
    numbers = sorted(number for number in {*rows, *(each - 1 for each in rows)} if number >= skipped)
    cells = transposed((rows.get(number, ()) for number in numbers), width)
    return tidy(names, cells, np.array(numbers, np.intp) + 1, interview)


def _read_sheet(content: bytes, interview: Interview) -> tuple[Rows, Markup]:
    parts = _parts(content)
    limits.FILE_BYTES.check(sum(parts.values()))
    markups = _markups(content)  # First, because calamine fills in every sheet of an ods file as it opens it.
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sizes = {sheet.name: _size(book, sheet.name, markups.get(sheet.name)) for sheet in sheets}
        hidden = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]
        name = _choose_sheet(sizes, hidden, interview)
        markup = markups.get(name, Markup())
        cells: Iterable[Sequence[Any]]
        is_mostly_empty = markup.rectangle > max(_SMALL_RECTANGLE, _MOST_CELLS_PER_VALUE * markup.cells)
        if is_mostly_empty and "xl/workbook.xml" in parts:
            cells = _streamed_rows(content, name)
        else:
            sheet = book.get_sheet_by_name(name, load_merged_cells=name not in markups)
            cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            if name not in markups:
                markup.merged = sheet.merged_cell_ranges
                interview.notes.append("This format does not show which cells are percentages: 6.5% is read as 0.065.")
        return _as_text(cells, markup), markup


def _parts(content: bytes) -> dict[str, int]:
    """The files that a zipped workbook holds, with their sizes."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {entry.filename: entry.file_size for entry in archive.infolist()}


def _markups(content: bytes) -> dict[str, Markup]:
    """Empty for an xlsb file."""
    if content.startswith(_XLS_SIGNATURE):
        return xls_markup(content)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return xlsx_markup(archive)
        return ods_markup(archive) if "content.xml" in archive.namelist() else {}


def _size(book: CalamineWorkbook, name: str, markup: Markup | None) -> int:
    if markup and markup.cells:
        return markup.cells
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.height * sheet.width


def _choose_sheet(sizes: dict[str, int], hidden: list[str], interview: Interview) -> str:
    used = sorted(filter(sizes.get, sizes), key=lambda name: -sizes[name])
    if not used:
        raise InputError("The workbook is empty.")
    candidates = [name for name in used if name not in hidden] or used
    name = interview.given("sheet") or candidates[0]
    if name not in sizes:
        raise InputError(f"There is no sheet {quoted(name)}. {suggestion(name, sizes)}")
    if len(candidates) > 1:
        if 2 * sizes[candidates[1]] >= sizes[candidates[0]]:
            interview.ask("sheet", "Several sheets hold tables.", choices={each: each for each in candidates})
        interview.notes.append(f"Read the sheet {quoted(name)}, one of: {', '.join(candidates)}.")
    if unread := [each for each in used if each in hidden and each != name]:
        interview.notes.append(f"{counted(len(unread), 'hidden sheet')} not read: {listed(unread)}.")
    return name


def _streamed_rows(content: bytes, name: str) -> Iterator[Sequence[Any]]:
    """For a sheet with a stray cell far from its table. calamine is quicker, but fills in the whole rectangle."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # Of features that it would lose on saving.
        sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[name]
        sheet.reset_dimensions()
        yield from sheet.iter_rows(values_only=True)


def _as_text(cells: Iterable[Sequence[Any]], markup: Markup) -> Rows:
    rows = {}
    size = 0
    for number, values in enumerate(cells):
        if not values:
            continue
        row = [value.value if isinstance(value, CellError) else cell_text(value) for value in values]
        for column in markup.percent_columns.get(number, ()):
            if column < len(values) and type(values[column]) in (int, float):
                row[column] = percent_text(values[column])
        while row and not row[-1].strip():
            row.pop()
        if row:
            rows[number] = row
            size += len(row)
            limits.CELLS.check(size)
    return rows


def _cell(rows: Rows, number: int, column: int) -> str:
    row = rows.get(number, [])
    return row[column] if column < len(row) else ""


def _note_formulas(rows: Rows, markup: Markup, interview: Interview) -> None:
    if count := sum(not _cell(rows, *position) for position in markup.formulas):
        interview.notes.append(
            f"{counted(count, 'formula')} with no saved value read as missing. "
            "To fill them in, open the workbook in a spreadsheet program and save it."
        )


def _fill_merged(rows: Rows, markup: Markup, interview: Interview) -> None:
    """A cell that is merged down gives its value to each row. One merged across is a title or remark, and stays one."""
    numbers = sorted(rows)
    count = 0
    for (top, column), (bottom, _) in markup.merged:
        if text := _cell(rows, top, column):
            for number in numbers[bisect_left(numbers, top + 1) : bisect_right(numbers, bottom)]:
                row = rows[number]
                row += [""] * (column + 1 - len(row))
                row[column] = text
                count += 1
    if count:
        interview.notes.append(f"{counted(count, 'cell')} filled from the merged cell above.")
    if across := sum(first[1] < last[1] for first, last in markup.merged):
        interview.notes.append(f"{counted(across, 'cell')} merged across columns read in the first column only.")
