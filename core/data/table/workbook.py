"""A sheet of an Excel or OpenDocument workbook as columns."""

import datetime
import re
import zipfile
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from ...errors import InputError, quoted, suggestion
from ...io.questions import Interview
from ...runtime import limits
from ..dataset import number_text
from .grid import HEAD_ROWS, Column, columns_of, find_header, tidy


def read_workbook(path: Path, interview: Interview) -> list[Column]:
    limits.FILE_BYTES.check(path.stat().st_size)
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
            sizes = {name: sheet.height * sheet.width for name, sheet in sheets.items()}
            rows = sheets[_choose_sheet(sizes, interview)].to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"The workbook cannot be read; it may be damaged or have a password ({error}).") from error
    skipped, names = find_header([list(map(_text, row)) for row in rows[:HEAD_ROWS]], interview)
    cells = columns_of((list(map(_text, row)) for row in rows[skipped:]), len(names))
    return tidy(names, cells, skipped + 1, interview)


def _check_size(path: Path) -> None:
    """The reader fills in the whole rectangle of a sheet, however few of its cells are used."""
    with zipfile.ZipFile(path) as archive:
        limits.FILE_BYTES.check(sum(entry.file_size for entry in archive.infolist()))
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
            if corner:
                width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(corner[1])))
                limits.CELLS.check(width * int(corner[2]))


def _choose_sheet(sizes: dict[str, int], interview: Interview) -> str:
    ranked = sorted(filter(sizes.get, sizes), key=lambda name: -sizes[name])
    if not ranked:
        raise InputError("The workbook is empty.")
    name = interview.given("sheet") or ranked[0]
    if name not in sizes:
        raise InputError(f"There is no sheet {quoted(name)}. {suggestion(name, sizes)}")
    if len(ranked) > 1:
        if 2 * sizes[ranked[1]] >= sizes[ranked[0]]:
            interview.ask("sheet", "Several sheets hold tables.", choices={each: each for each in ranked})
        interview.notes.append(f"Read the sheet {quoted(name)}, one of: {', '.join(ranked)}.")
    return name


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return number_text(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else str(cell)
