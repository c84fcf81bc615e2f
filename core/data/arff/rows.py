"""The rows after @data.

Blocks of plain rows are read at once. The rest go to the line reader here, which knows the whole grammar
and words every error. The two give the same result.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Floats
from ...errors import InputError, quoted
from ...progress import report
from ...runtime import limits
from ..dataset import Attribute, Kind
from .fields import Field, read_weight
from .grammar import tokens
from .plain import Entries, dense_block, sparse_block

BLOCK_SIZES = (1 << 21, 1 << 16)
"""Characters per block. A declined block is retried in smaller ones, so one odd row costs little."""


def _blocks(text: str, start: int, size: int) -> Iterator[str]:
    while start < len(text):
        stop = text.find("\n", start + size) + 1 or len(text)
        yield text[start:stop]
        start = stop


class RowReader:
    def __init__(self, attributes: list[Attribute], first_line: int) -> None:
        self._fields = [Field(attribute) for attribute in attributes]
        self._strings = [j for j, attribute in enumerate(attributes) if attribute.kind is Kind.STRING]
        self._without_labels = [j for j, a in enumerate(attributes) if a.kind is Kind.NOMINAL and not a.labels]
        # All numbers read alike, so the first numeric attribute's field can read those of the others.
        numeric = np.array([attribute.kind is Kind.NUMERIC for attribute in attributes])
        self._readers = np.where(numeric, numeric.argmax(), np.arange(len(attributes)))
        self._entries: list[Entries] = []
        self._line = first_line
        self._rows = 0
        self._sparse_rows = 0
        self.notes: set[str] = set()

    def read(self, text: str, start: int) -> tuple[list[Attribute], Any, Floats]:
        """The attributes (strings now with their labels), values and weights in `text[start:]`.

        The values are a sparse array if all the rows are sparse.
        """
        room = text.count("\n", start) + 1
        if text.startswith("\n", start):  # No row shares the line of @data.
            room -= 1
        if text.endswith("\n", start + 1):
            room -= 1
        if room * len(self._fields) > limits.CELLS.most:  # Blank lines and comments do not count.
            room = sum(1 for _ in re.compile(r"(?:^|(?<=@data))[ \t]*[^\s%]", re.M | re.I).finditer(text, start))
        self._weights = np.ones(room)
        for block in _blocks(text, start, BLOCK_SIZES[0]):
            report("Reading rows", self._rows / max(room, 1))
            if not self._read_block(block):
                for piece in _blocks(block, 0, BLOCK_SIZES[1]):
                    if not self._read_block(piece):
                        self._read_lines(piece)
        attributes = [replace(field.attribute, labels=tuple(field.codes)) for field in self._fields]
        return attributes, self._all_values(), self._weights[: self._rows]

    @cached_property
    def _values(self) -> Floats:
        """Room for dense rows, made when the first is met."""
        limits.CELLS.check(len(self._weights) * len(self._fields))
        return np.zeros((len(self._weights), len(self._fields)), order="F")

    def _all_values(self) -> Any:
        if self._sparse_rows:
            rows, columns, values = map(np.concatenate, zip(*self._entries, strict=True))
            if self._sparse_rows == self._rows:
                from scipy.sparse import coo_array

                return coo_array((values, (rows, columns)), shape=(self._rows, len(self._fields)))
            self._values[rows, columns] = values
        return self._trimmed_values()

    def _trimmed_values(self) -> Floats:
        """Close the gaps that spare rows leave between columns, without a second copy of the table."""
        flat = self._values.reshape(-1, order="F")
        rows = self._rows
        width = len(self._fields)
        if rows < len(self._values):
            for j in range(1, width):
                flat[j * rows : (j + 1) * rows] = self._values[:rows, j]
        return flat[: rows * width].reshape((rows, width), order="F")

    def _read_block(self, block: str) -> bool:
        first_row = block[:100_000].lstrip().partition("\n")[0].rstrip()
        if not first_row or len(block) > limits.LINE_LENGTH.most or "\ufeff" in block:
            return False
        if first_row[0] != "{":
            if (columns := dense_block(block, first_row, self._fields)) is None:
                return False
            count = len(columns[0])
            for target, column in zip([*self._values.T, self._weights], columns, strict=False):
                target[self._rows : self._rows + count] = column
        else:
            if self._strings or self._without_labels or not (found := sparse_block(block, self._fields, self._readers)):
                return False
            count = int(found.rows[-1]) + 1
            self._entries.append(found._replace(rows=found.rows + self._rows))
            self._sparse_rows += count
        self._rows += count
        self._line += block.count("\n")
        return True

    def _read_lines(self, block: str) -> None:
        for number, line in enumerate(block.split("\n"), self._line):
            try:
                limits.LINE_LENGTH.check(len(line))
                if found := tokens(line):
                    rest = self._sparse_row(found) if found[0] == "{" else self._dense_row(found, line)
                    self._weights[self._rows] = read_weight(rest) if rest else 1.0
                    self._rows += 1
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
        self._line += block.count("\n")

    def _dense_row(self, found: list[str], line: str) -> list[str]:
        """Store the row and return the tokens that follow it."""
        count = found.index("{") if "{" in found else len(found)
        width = len(self._fields)
        fields = [field.strip() for field in line.split(",")] if count < width else []
        if len(fields) == width and "" in fields:
            name = self._fields[fields.index("")].attribute.name
            raise InputError(f"attribute {quoted(name)}: the value is empty. Write ? for a missing value.")
        if count != width:
            hint = "Write ? for a missing value." if count < width else "Quote values that contain spaces."
            raise InputError(f"{count} values, {width} expected. {hint}")
        self._values[self._rows] = [c.value(token) for c, token in zip(self._fields, found, strict=False)]
        return found[width:]

    def _sparse_row(self, found: list[str]) -> list[str]:
        """Like `_dense_row`. What is left out stays 0, which for a nominal is its first label."""
        if "}" not in found or (end := found.index("}")) % 2 == 0:
            raise InputError("a sparse row is pairs of an index and a value, closed by }.")
        row: dict[int, float] = {}
        for position, token in zip(found[1:end:2], found[2:end:2], strict=True):
            if not re.fullmatch("[0-9]{1,9}", position) or (index := int(position)) >= len(self._fields):
                raise InputError(f"index {quoted(position)} is out of range 0..{len(self._fields) - 1}.")
            if index in row:
                raise InputError(f"index {index} is given twice.")
            row[index] = self._fields[index].value(token)
        for index in self._strings:
            if index not in row:
                row[index] = self._fields[index].value("''")
                self.notes.add("Strings that sparse rows leave out are read as empty.")
        row = dict.fromkeys(self._without_labels, math.nan) | row
        self._entries.append(
            Entries(np.full(len(row), self._rows), np.fromiter(row, np.int64), np.array([*row.values()]))
        )
        self._sparse_rows += 1
        return found[end + 1 :]
