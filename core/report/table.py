"""A table of text, and the forms in which it leaves the program."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import SupportsFloat

from ..data.saving import csv_cell
from ..io.files import write_text
from ..io.formats import DELIMITERS, TABLE
from . import latex

UNDEFINED = "undefined"
INDENT = "\N{EM SPACE}"
"""Begins a row that belongs to the one above. Unlike plain spaces, it survives in HTML."""
MOST_ROWS_UNSPLIT = 30
"""A table of up to this many rows is never split across pages."""


def percent(share: float, digits: int = 2) -> str:
    return UNDEFINED if math.isnan(share) else f"{100 * share:.{digits}f}%"


def decimal(value: float, form: str = ".3f") -> str:
    return UNDEFINED if math.isnan(value) else format(value, form)


def count(value: SupportsFloat) -> str:
    """A number of rows, which weights or repeats can make fractional."""
    return f"{float(value):,.1f}".removesuffix(".0")


def duration(seconds: float) -> str:
    """Empty for what was not timed."""
    if math.isnan(seconds):
        return ""
    return f"{seconds:,.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"


def printable(text: str) -> str:
    """Without the control characters that would break a line or drive a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)
    """Aligned left; the others hold numbers."""
    notes: Sequence[str] = ()
    """Footnotes, for a terminal or a page."""

    def lines(self) -> list[Sequence[str]]:
        """The header, then the rows."""
        return [self.header, *self.rows]

    def text(self) -> str:
        """For a terminal: the title, then aligned columns."""
        lines = [list(map(printable, line)) for line in self.lines()]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        output = [printable(self.title)]
        for line in lines:
            cells = [self._padded(cell, column, widths[column]) for column, cell in enumerate(line)]
            indented = "  " + "  ".join(cells)
            output.append(indented.rstrip())
        return "\n".join([*output, *map(printable, self.notes)])

    def _padded(self, cell: str, column: int, width: int) -> str:
        return cell.ljust(width) if column in self.text_columns else cell.rjust(width)

    def csv(self, delimiter: str = ",") -> str:
        return "".join(delimiter.join(csv_cell(cell, delimiter) for cell in line) + "\n" for line in self.lines())

    def latex(self) -> str:
        """A `tabular` environment that needs no package, or a `longtable` if it is to break across pages."""
        return latex.table(self.header, self.rows, self.text_columns, len(self.rows) > MOST_ROWS_UNSPLIT)

    def save(self, path: Path) -> None:
        """As CSV, TSV or LaTeX, by the name."""
        suffix = TABLE.check(path)
        if suffix == ".tex":
            write_text(path, self.latex())
        else:
            text = self.csv(DELIMITERS[suffix])
            # Excel reads UTF-8 as such only after a byte order mark.
            encoding = "utf-8" if text.isascii() else "utf-8-sig"
            write_text(path, text, encoding)
