"""What calamine does not report about a sheet, read from the workbook's XML: above all, which cells are percentages."""

import io
import posixpath
import re
import struct
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from ...errors import InputError
from ...runtime import limits

Position = tuple[int, int]
"""A row and a column, counted from 0."""
Area = tuple[Position, Position]
"""The first and the last cell."""

_BUILT_IN_PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}
_LITERAL_TEXT = re.compile(r'"[^"]*"|[\\_*].')


@dataclass
class Markup:
    percent_columns: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By row."""
    formulas: list[Position] = field(default_factory=list)
    """Those that should have a number, which the program that saved the file may not have worked out."""
    merged: list[Area] = field(default_factory=list)
    cells: int = 0
    """How many cells hold something. This and the next stay 0 for an xls file, which is small."""
    rectangle: int = 0
    """How many cells the rectangle round those has."""


def is_percent_format(code: str) -> bool:
    """Whether the number format shows 0.065 as 6.5%. A quoted or escaped % is only decoration."""
    return "%" in _LITERAL_TEXT.sub("", code)


def _scan(archive: ZipFile, part: str, start: Callable[[str, dict[str, str]], None]) -> None:
    """Call `start` for each element, without building a tree of a sheet that may be large."""

    def refuse(*_: object) -> None:
        raise InputError("The workbook cannot be read: it declares XML entities, as no spreadsheet does.")

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.EntityDeclHandler = refuse
    with archive.open(part) as stream:
        parser.ParseFile(stream)


def _position(reference: str) -> Position:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column_index(letters)


@lru_cache(maxsize=1024)
def _column_index(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def xlsx_markup(archive: ZipFile) -> dict[str, Markup]:
    """By the sheet's name."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")).lstrip("/") for link in links}
    percent_styles = _percent_styles(archive)
    sheets = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), "")
        reader = _XlsxSheet(percent_styles)
        if parts.get(link) in archive.namelist():
            _scan(archive, parts[link], reader.start)
        reader.markup.rectangle = reader.height * reader.width
        sheets[sheet.get("name", "")] = reader.markup
    return sheets


def _percent_styles(archive: ZipFile) -> set[str]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = dict(_BUILT_IN_PERCENT_FORMATS)
    for number_format in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[number_format.get("numFmtId", "")] = number_format.get("formatCode", "")
    formats = [codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return {str(index) for index, code in enumerate(formats) if is_percent_format(code)}


class _XlsxSheet:
    """In a `row`, each cell `c` has a style `s`, a type `t`, and a formula `f`, a value `v` or a string `is`."""

    def __init__(self, percent_styles: set[str]) -> None:
        self.markup = Markup()
        self.height = 0
        self.width = 0
        self._percent_styles = percent_styles
        self._row = -1
        self._column = -1
        self._cell: dict[str, str] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        if tag == "c":
            self._cell = attributes
            self._column += 1
            if "r" in attributes:  # Without a reference, a cell follows the one before.
                self._row, self._column = _position(attributes["r"])
        elif tag in ("v", "is"):
            self.markup.cells += 1
            if self._row >= self.height:
                self.height = self._row + 1
            if self._column >= self.width:
                self.width = self._column + 1
            if self._cell.get("s", "0") in self._percent_styles:
                self.markup.percent_columns[self._row].append(self._column)
        elif tag == "row":
            self._row = int(attributes.get("r", self._row + 2)) - 1
            self._column = -1
        elif tag == "f" and self._cell.get("t") != "str":
            self.markup.formulas.append((self._row, self._column))
        elif tag == "mergeCell":
            first, _, last = attributes["ref"].partition(":")
            self.markup.merged.append((_position(first), _position(last or first)))


def ods_markup(archive: ZipFile) -> dict[str, Markup]:
    """By the sheet's name."""
    reader = _OdsContent()
    _scan(archive, "content.xml", reader.start)
    return reader.sheets


class _OdsContent:
    """Rows and cells have no references, and one element stands for a run of equal ones."""

    def __init__(self) -> None:
        self.sheets: dict[str, Markup] = {}
        self._markup = Markup()
        self._width = 0
        self._rows = range(0)
        self._columns = range(0)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        def count(name: str) -> int:
            return int(attributes.get(f"table:number-{name}", 1))

        if tag == "table:table":
            self._markup = self.sheets[attributes.get("table:name", "")] = Markup()
            self._rows = range(0)
            self._width = 0
        elif tag == "table:table-row":
            self._rows = range(self._rows.stop, self._rows.stop + count("rows-repeated"))
            self._columns = range(0)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._columns = range(self._columns.stop, self._columns.stop + count("columns-repeated"))
            first = (self._rows.start, self._columns.start)
            last = (first[0] + count("rows-spanned") - 1, first[1] + count("columns-spanned") - 1)
            if last != first:
                self._markup.merged.append((first, last))
            if "office:value-type" in attributes:
                self._width = max(self._width, self._columns.stop)
                self._markup.rectangle = self._rows.stop * self._width
                self._markup.cells += len(self._rows) * len(self._columns)
                limits.ODS_CELLS.check(self._markup.rectangle)
            if attributes.get("office:value-type") == "percentage":
                for row in self._rows:
                    self._markup.percent_columns[row] += self._columns


def xls_markup(content: bytes) -> dict[str, Markup]:
    """By the sheet's name. The binary format of Excel 97 to 2003 has no XML, so xlrd reads it."""
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO(), ragged_rows=True)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError) as error:
        raise ValueError(error) from error
    percent_formats = {key for key, each in book.format_map.items() if is_percent_format(each.format_str or "")}
    sheets = {}
    for sheet in book.sheets():
        markup = sheets[sheet.name] = Markup()
        markup.merged = [((top, left), (bottom - 1, right - 1)) for top, bottom, left, right in sheet.merged_cells]
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                if book.xf_list[cell.xf_index].format_key in percent_formats:
                    markup.percent_columns[row].append(column)
    return sheets
