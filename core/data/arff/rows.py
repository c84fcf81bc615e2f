"""The rows after @data.

Two readers give the same result. The line reader knows the whole grammar and words every error. The
block reader hands plain rows to Arrow's CSV parser, and declines any block that it is unsure of.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ... import limits
from ...arrays import Floats
from ...errors import InputError, quoted, suggestion
from ...progress import report
from ..dataset import Attribute, Kind
from .dates import DatePattern
from .grammar import MISSING, single_token, tokens, unquote

BLOCK_SIZES = (1 << 21, 1 << 16)
"""Characters per block. A declined block is retried in smaller ones, so one odd row costs little."""

_NUMBER = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")
_TEXT = pa.dictionary(pa.int32(), pa.string())


def _number(text: str) -> float:
    if _NUMBER.fullmatch(text) and math.isfinite(value := float(text)):
        return value
    if text.lower() == "nan":
        return math.nan
    infinite = _NUMBER.fullmatch(text) or text.lower().lstrip("+-") in ("inf", "infinity")
    raise InputError(f"{quoted(text)} is {'an infinite value' if infinite else 'not a number'}.")


def _weight(found: list[str]) -> float:
    if len(found) != 3 or found[0] != "{" or found[2] != "}":
        raise InputError(f"expected a row weight such as {{2.5}}, found {quoted(' '.join(found))}.")
    weight = _number(found[1])
    if not weight >= 0:
        raise InputError("a row weight must be a number that is not negative.")
    return weight


class _Column:
    """Turns one attribute's tokens into stored values."""

    def __init__(self, attribute: Attribute) -> None:
        self.attribute = attribute
        self.codes = {label: code for code, label in enumerate(attribute.labels)}
        self._dates = DatePattern(attribute.date_pattern) if attribute.kind is Kind.DATE else None

    def value(self, token: str) -> float:
        if token == "?" or (token in MISSING and token not in self.codes):
            return math.nan
        try:
            return self._convert(unquote(token))
        except InputError as error:
            raise InputError(f"attribute {quoted(self.attribute.name)}: {error}") from None

    def _convert(self, text: str) -> float:
        if self.attribute.kind is Kind.NUMERIC:
            return _number(text.strip())
        if self._dates:
            return self._dates.parse(text)
        if self.attribute.kind is Kind.STRING:
            return self.codes.setdefault(text, len(self.codes))
        if text not in self.codes:
            raise InputError(f"{quoted(text)} is not a declared label. {suggestion(text, self.codes)}")
        return self.codes[text]


def _blocks(text: str, start: int, size: int) -> Iterator[str]:
    while start < len(text):
        stop = text.find("\n", start + size) + 1 or len(text)
        yield text[start:stop]
        start = stop


class RowReader:
    def __init__(self, attributes: list[Attribute], first_line: int) -> None:
        self._columns = [_Column(attribute) for attribute in attributes]
        self._strings = [j for j, attribute in enumerate(attributes) if attribute.kind is Kind.STRING]
        self._without_labels = [j for j, a in enumerate(attributes) if a.kind is Kind.NOMINAL and not a.labels]
        self._line = first_line
        self._rows = 0
        self.notes: set[str] = set()

    def read(self, text: str, start: int) -> tuple[list[Attribute], Floats, Floats]:
        """The attributes (strings now with their labels), values and weights in `text[start:]`."""
        room = text.count("\n", start) + 1 - text.startswith("\n", start) - text.endswith("\n", start + 1)
        width = len(self._columns)
        if room * width > limits.CELLS.most:  # Blank lines and comments do not count.
            room = sum(1 for _ in re.compile(r"(?:^|(?<=@data))[ \t]*[^\s%]", re.M | re.I).finditer(text, start))
            limits.CELLS.check(room * width)
        self._values, self._weights = np.zeros((room, width), order="F"), np.ones(room)
        for block in _blocks(text, start, BLOCK_SIZES[0]):
            report("Reading rows", self._rows / max(room, 1))
            if not self._read_block(block):
                for piece in _blocks(block, 0, BLOCK_SIZES[1]):
                    if not self._read_block(piece):
                        self._read_lines(piece)
        attributes = [replace(column.attribute, labels=tuple(column.codes)) for column in self._columns]
        return attributes, self._trimmed_values(), self._weights[: self._rows]

    def _trimmed_values(self) -> Floats:
        """Close the gaps that spare rows leave between columns, without a second copy of the table."""
        flat, rows, width = self._values.reshape(-1, order="F"), self._rows, len(self._columns)
        for j in range(1, width if rows < len(self._values) else 0):
            flat[j * rows : (j + 1) * rows] = self._values[:rows, j]
        return flat[: rows * width].reshape((rows, width), order="F")

    def _read_block(self, block: str) -> bool:
        sample = block[:100_000].lstrip().partition("\n")[0].rstrip()
        if not sample or sample[0] == "{" or len(block) > limits.LINE_LENGTH.most or "\ufeff" in block:
            return False
        weighted = sample.endswith("}")
        types = [pa.float64() if c.attribute.kind is Kind.NUMERIC else _TEXT for c in self._columns]
        types += [_TEXT] * weighted
        names = [str(index) for index in range(len(types))]
        delimiter = next((mark for mark in ",\t " if mark in sample), ",")
        try:
            table = csv.read_csv(
                pa.BufferReader(block.encode()),
                csv.ReadOptions(column_names=names, block_size=1 << 20),
                csv.ParseOptions(delimiter=delimiter, quote_char=False),
                csv.ConvertOptions(column_types=dict(zip(names, types, strict=True)), null_values=["?", " ?"]),
                pa.system_memory_pool(),
            )
            columns = [self._decode(index, cells) for index, cells in enumerate(table.columns)]
        except (pa.ArrowInvalid, InputError):
            return False
        stop = self._rows + table.num_rows
        for target, column in zip([*self._values.T, self._weights], columns, strict=False):
            target[self._rows : stop] = column
        self._rows, self._line = stop, self._line + block.count("\n")
        return True

    def _decode(self, index: int, cells: pa.ChunkedArray) -> Floats:
        if cells.type != _TEXT:
            numbers: Floats = cells.to_numpy()
            if np.count_nonzero(np.isfinite(numbers)) + cells.null_count < len(numbers):
                raise InputError("infinity or NaN")
            return numbers
        coded = cells.combine_chunks()
        values = [self._field(index, field) for field in coded.dictionary.to_pylist()]
        return np.array(values, dtype=np.float64)[np.asarray(coded.indices, np.intp)]

    def _field(self, index: int, field: str) -> float:
        if index == len(self._columns):
            return _weight(tokens(field))
        if (token := single_token(field)) is None:
            raise InputError("not a single value")
        return self._columns[index].value(token)

    def _read_lines(self, block: str) -> None:
        for number, line in enumerate(block.split("\n"), self._line):
            try:
                limits.LINE_LENGTH.check(len(line))
                if found := tokens(line):
                    rest = self._sparse_row(found) if found[0] == "{" else self._dense_row(found, line)
                    self._weights[self._rows] = _weight(rest) if rest else 1.0
                    self._rows += 1
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
        self._line += block.count("\n")

    def _dense_row(self, found: list[str], line: str) -> list[str]:
        """Store the row and return the tokens that follow it."""
        count, width = found.index("{") if "{" in found else len(found), len(self._columns)
        if count < width == len(fields := [field.strip() for field in line.split(",")]) and "" in fields:
            name = self._columns[fields.index("")].attribute.name
            raise InputError(f"attribute {quoted(name)}: the value is empty. Write ? for a missing value.")
        if count != width:
            hint = "Write ? for a missing value." if count < width else "Quote values that contain spaces."
            raise InputError(f"{count} values, {width} expected. {hint}")
        self._values[self._rows] = [c.value(token) for c, token in zip(self._columns, found, strict=False)]
        return found[width:]

    def _sparse_row(self, found: list[str]) -> list[str]:
        """Like `_dense_row`. What is left out stays 0, which for a nominal is its first label."""
        if "}" not in found or (end := found.index("}")) % 2 == 0:
            raise InputError("a sparse row is pairs of an index and a value, closed by }.")
        row, last, given = self._values[self._rows], len(self._columns) - 1, set()
        row[self._without_labels] = math.nan
        for position, token in zip(found[1:end:2], found[2:end:2], strict=True):
            if not re.fullmatch("[0-9]{1,9}", position) or (index := int(position)) > last:
                raise InputError(f"index {quoted(position)} is out of range 0..{last}.")
            if index in given:
                raise InputError(f"index {index} is given twice.")
            given.add(index)
            row[index] = self._columns[index].value(token)
        for index in self._strings:
            if index not in given:
                row[index] = self._columns[index].value("''")
                self.notes.add("Strings that sparse rows leave out are read as empty.")
        return found[end + 1 :]
