"""A table of text, and the forms in which it leaves the program."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..data.saving import csv_cell
from ..io.files import write_text
from ..io.formats import DELIMITERS, TABLE

UNDEFINED = "undefined"

_LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " ",
    "–": "--", "×": r"$\times$", "≥": r"$\geq$", "≤": r"$\leq$",
    **{mark: "\\" + mark for mark in "&%$#_{}"},
}  # fmt: skip


def percent(share: float, digits: int = 2) -> str:
    return UNDEFINED if math.isnan(share) else f"{100 * share:.{digits}f}%"


def decimal(value: float, form: str = ".3f") -> str:
    return UNDEFINED if math.isnan(value) else format(value, form)


def count(value: float) -> str:
    """A number of rows, which weights or repeats can make fractional."""
    return f"{value:,.1f}".removesuffix(".0")


def duration(seconds: float) -> str:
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

    def lines(self) -> list[Sequence[str]]:
        return [self.header, *self.rows]

    def text(self) -> str:
        lines = [list(map(printable, line)) for line in self.lines()]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        aligned = (
            "  ".join(
                cell.ljust(width) if at in self.text_columns else cell.rjust(width)
                for at, (cell, width) in enumerate(zip(line, widths, strict=True))
            )
            for line in lines
        )
        return "\n".join([printable(self.title), *(f"  {line}".rstrip() for line in aligned)])

    def csv(self, delimiter: str = ",") -> str:
        return "".join(delimiter.join(csv_cell(cell, delimiter) for cell in line) + "\n" for line in self.lines())

    def latex(self) -> str:
        header, *rows = (
            " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in line) + r" \\" for line in self.lines()
        )
        columns = "".join("l" if at in self.text_columns else "r" for at in range(len(self.header)))
        return "\n".join(
            [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""]
        )

    def save(self, path: Path) -> None:
        """As CSV, TSV or LaTeX, by the name."""
        if (suffix := TABLE.check(path)) == ".tex":
            write_text(path, self.latex())
        else:
            text = self.csv(DELIMITERS[suffix])
            write_text(path, text, "utf-8" if text.isascii() else "utf-8-sig")
