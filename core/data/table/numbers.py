"""Numbers as people write them: with either decimal mark, thousands marks, units, a < or >, or as h:mm."""

import math
import re
from collections import defaultdict

import numpy as np
import pyarrow as pa

from ...arrays import Floats, Mask
from ...errors import counted
from ...io.questions import Interview
from ..units import is_unit, standard_unit
from .column import Column, matcher

ANY_DIGIT = r"(?s:.*[\d\x{FF10}-\x{FF19}].*)"

_PLAIN = r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?"
_POINT_MAY_GROUP = r"[-+]?[1-9]\d{0,2}\.\d{3}"
_MAY_BE_FORMATTED = r".{0,8}[\d\x{FF10}-\x{FF19}].{0,60}"
_FROM_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
"""East Asian keyboards type a wide twin of each ASCII character."""
_TITRE = r"1:(\d*0|2|4|8|16|32|64)"

_PARTS = re.compile(
    r"(?P<bound><=?|>=?|≤|≥)?\s*(?P<open>\()?(?P<sign>[-+−–])?\s*(?P<currency>[$€£¥])?\s*(?P<late_sign>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?[.,]?)(?P<exponent>[eE][-+]?[0-9]+)?"
    r"(?:(?P<unit>\s*[%$€£¥]|\s*°[CF]|\s+[a-zA-Zµμ][a-zA-Z/²µμ]{0,9})|(?P<glued_unit>\s*[a-zA-Zµμ/][\w/^.]{1,15}))?"
    r"(?(open)\))(?P<trailing_sign>-)?"
)
_CLOCK = re.compile(
    r"(?P<sign>-)?(?P<hours>[0-9]{1,4}):(?P<minutes>[0-5][0-9])(?::(?P<seconds>[0-5][0-9](\.[0-9]+)?))?"
)


def _convention(decimal: str, group: str) -> re.Pattern[str]:
    marks = rf"[{group}'’\s]"
    return re.compile(rf"([0-9]*|[1-9][0-9]{{0,2}}(?:{marks}[0-9]{{2,3}})*{marks}[0-9]{{3}})(?:[{decimal}]([0-9]*))?")


_CONVENTIONS = {"point": _convention(".", ","), "comma": _convention(",", ".")}


def plain_with_point(texts: pa.Array) -> Floats:
    """The numbers that a program would write; NaN for other texts."""
    plain = matcher(_PLAIN)(texts)
    values = np.full(len(texts), np.nan)
    values[plain] = texts.filter(plain).cast(pa.float64()).to_numpy()
    values[np.isinf(values)] = np.nan
    return values


def _reading(parts: re.Match[str], mark: str) -> float:
    split = _CONVENTIONS[mark].fullmatch(parts["digits"])
    if not split:
        return math.nan
    whole = re.sub("[^0-9]", "", split[1])
    value = float(f"{whole}.{split[2] or ''}0{parts['exponent'] or ''}")
    if math.isinf(value):
        return math.nan
    is_negative = parts["open"] or parts["late_sign"] or parts["trailing_sign"] or parts["sign"] not in (None, "+")
    return -value if is_negative else value


def _minutes(clock: re.Match[str]) -> float:
    minutes = 60 * int(clock["hours"]) + int(clock["minutes"]) + float(clock["seconds"] or 0) / 60
    return -minutes if clock["sign"] else minutes


class Numbers:
    """A column's distinct texts as numbers, read with a decimal `point` and with a decimal `comma`.

    Each is NaN where a text is no number under that mark.
    """

    def __init__(self, column: Column, present: Mask) -> None:
        self.column = column
        self.point: Floats = column.computed(plain_with_point)
        self.valid: Mask = ~np.isnan(self.point)
        self.bounds = np.zeros(len(self.point), np.int8)
        """-1 for a text such as <5, and 1 for >5."""
        self.units: dict[str, Mask] = {}
        """For each unit that is written in cells, the texts that have it."""
        self.has_clock_times = False
        self.is_plain = np.count_nonzero(self.valid) == np.count_nonzero(present)
        """Whether every value is written as a program would write it."""
        self._formatted_as_comma: dict[int, float] = {}
        if not self.is_plain and column.has(ANY_DIGIT):
            self._read_formatted(present & ~self.valid & column.matching(_MAY_BE_FORMATTED), present)

    def _read_formatted(self, candidates: Mask, present: Mask) -> None:
        self.point = self.point.copy()
        are_titres = self.column.matching(_TITRE)[present].all()
        texts_by_unit = defaultdict(list)
        for at, text in zip(np.flatnonzero(candidates).tolist(), self.column.chosen_texts(candidates), strict=True):
            if not text.isascii():
                text = text.translate(_FROM_FULL_WIDTH)
            if parts := _PARTS.fullmatch(text):
                if parts["glued_unit"] and not is_unit(parts["glued_unit"]):  # Such as 2nd.
                    continue
                self.point[at] = _reading(parts, "point")
                self._formatted_as_comma[at] = _reading(parts, "comma")
                if parts["bound"]:
                    self.bounds[at] = -1 if parts["bound"][0] in "<≤" else 1
                if unit := parts["currency"] or parts["unit"] or parts["glued_unit"]:
                    texts_by_unit[unit.strip()].append(at)
            elif not are_titres and (clock := _CLOCK.fullmatch(text)):
                self.point[at] = self._formatted_as_comma[at] = _minutes(clock)
                self.has_clock_times = True
                texts_by_unit["min"].append(at)
        self.valid = ~(np.isnan(self.point) & np.isnan(self.comma()))
        self._gather_units(texts_by_unit)

    def _gather_units(self, texts_by_unit: dict[str, list[int]]) -> None:
        # Beside other words, an unfamiliar one is more likely a remark or part of a label than a unit.
        first_spellings: dict[str, str] = {}
        for unit, positions in texts_by_unit.items():
            if len(texts_by_unit) > 1 and not is_unit(unit):
                self.valid[positions] = False
            else:
                spelling = first_spellings.setdefault(standard_unit(unit), unit)
                self.units.setdefault(spelling, np.zeros(len(self.valid), bool))[positions] = True

    def comma(self) -> Floats:
        values = np.where(self.column.matching(r"[^.]*"), self.point, np.nan)
        grouped = self.column.matching(_POINT_MAY_GROUP)
        values[grouped] = np.round(1000 * self.point[grouped])
        values[list(self._formatted_as_comma)] = list(self._formatted_as_comma.values())
        return values

    def needing(self) -> dict[str, Mask]:
        """For each decimal mark, the texts that are numbers only with it."""
        return {"point": np.isnan(self.comma()) & self.valid, "comma": np.isnan(self.point) & self.valid}

    def marks(self) -> set[str]:
        """The decimal marks that some value leaves no doubt about."""
        return {mark for mark, texts in self.needing().items() if texts.any()}

    def likely_values(self) -> Floats:
        """Each text's number, with no question asked."""
        return self._read_with("comma" if self.marks() == {"comma"} else "point")

    def _read_with(self, mark: str) -> Floats:
        preferred = self.point if mark == "point" else self.comma()
        other = self.comma() if mark == "point" else self.point
        return np.where(self.valid, np.where(np.isnan(preferred), other, preferred), np.nan)

    def values(self, marks_in_file: set[str], point_is_decimal: bool, interview: Interview) -> Floats:
        """Each text's number. `point_is_decimal` says how to take 1.234 if nothing else tells."""
        column = self.column
        may_be_comma = marks_in_file == {"comma"} or not point_is_decimal or interview.given("decimal", column.name)
        if self.is_plain and (column.declared or not may_be_comma):
            return self.point
        values = self._read_with(self._decimal_mark(marks_in_file, point_is_decimal, interview))
        removed = [] if self.has_clock_times else list(self.units)
        if ((np.abs(values) >= 1000) & column.matching(r"(.*\D)?\d{1,3}[.,'’\pZ]\d{3}(\D.*)?")).any():
            removed.insert(0, "thousands marks")
        if removed:
            interview.notes.append(f"{column.name}: {' and '.join(removed)} removed.")
        if self.has_clock_times:
            interview.notes.append(f"{column.name}: times such as 1:30 are read as hours and minutes, in minutes.")
        return self._uncensored(values, interview)

    def _decimal_mark(self, marks_in_file: set[str], point_is_decimal: bool, interview: Interview) -> str:
        column = self.column
        doubtful = np.abs(self.point - self.comma()) > 0
        if not doubtful.any():
            return "point"
        own_marks = self.marks()
        marks = own_marks or marks_in_file
        if point_is_decimal and not own_marks and marks != {"comma"} and column.matching("[^,]*").all():
            marks = {"point"}
        if len(marks) == 1 and not interview.given("decimal", column.name):
            return next(iter(marks))
        text = f"{column.example(doubtful)} may have a decimal mark or a thousands mark."
        return interview.ask("decimal", text, column.name)

    def _uncensored(self, values: Floats, interview: Interview) -> Floats:
        column = self.column
        censored = self.valid & (self.bounds != 0)
        if not censored.any():
            return values
        count = column.count(censored)
        text = f"{column.example(censored)} is a limit, not a value ({count} such)."
        choice = interview.ask("censored", text, column.name)
        how = {"limit": "the limit", "half": "the limit, halved for a lower one", "missing": "missing"}[choice]
        interview.notes.append(f"{column.name}: {counted(count, 'censored value')} read as {how}.")
        if choice == "missing":
            return np.where(censored, np.nan, values)
        if choice == "half":
            return np.where(self.bounds < 0, values / 2, values)
        return values
