"""Numbers as people write them: with either decimal mark, thousands marks, units, or a < or >."""

import math
import re
from collections import Counter
from functools import cached_property

import numpy as np
import pyarrow as pa

from ...arrays import Floats, Mask
from ...errors import counted
from ...io.questions import Interview
from .grid import Column

_PLAIN = r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?"
_POINT_MAY_GROUP = r"[-+]?[1-9]\d{0,2}\.\d{3}"

_PARTS = re.compile(
    r"(?P<bound><=?|>=?|≤|≥)?\s*(?P<open>\()?(?P<sign>[-+−–])?\s*(?P<currency>[$€£¥])?\s*(?P<late_sign>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?[.,]?)(?P<exponent>[eE][-+]?[0-9]+)?"
    r"(?P<unit>\s*[%$€£¥]|\s*°[CF]|\s+[a-zA-Zµμ][a-zA-Z/²µμ]{0,9})?(?(open)\))(?P<trailing_sign>-)?"
)


def _convention(decimal: str, group: str) -> re.Pattern[str]:
    marks = rf"[{group}'’\s]"
    return re.compile(rf"([0-9]*|[1-9][0-9]{{0,2}}(?:{marks}[0-9]{{2,3}})*{marks}[0-9]{{3}})(?:[{decimal}]([0-9]*))?")


_CONVENTIONS = {"point": _convention(".", ","), "comma": _convention(",", ".")}


def _reading(parts: re.Match[str], mark: str) -> float:
    if not (split := _CONVENTIONS[mark].fullmatch(parts["digits"])):
        return math.nan
    value = float(f"{re.sub('[^0-9]', '', split[1])}.{split[2] or ''}0{parts['exponent'] or ''}")
    negative = parts["open"] or parts["late_sign"] or parts["trailing_sign"] or parts["sign"] not in (None, "+")
    return math.nan if math.isinf(value) else -value if negative else value


class Numbers:
    """A column's distinct texts under each decimal mark; NaN where a text is no number under it."""

    def __init__(self, column: Column, present: Mask) -> None:
        self.column, size = column, len(column.texts)
        self.point, self.comma = np.full((2, size), np.nan)
        self.bounds = np.zeros(size, np.int8)
        self.unit = ""
        plain = present & column.matching(_PLAIN) & ~column.matching(_POINT_MAY_GROUP)
        self.point[plain] = column.texts.filter(plain).cast(pa.float64()).to_numpy()
        self.point[np.isinf(self.point)] = np.nan
        self.comma[:] = np.where(column.matching(r"[^.]*"), self.point, np.nan)
        self._dressed = present & ~plain & column.matching(r".{0,8}\d.{0,60}")
        self._read_dressed()
        self.valid: Mask = ~(np.isnan(self.point) & np.isnan(self.comma))

    def _read_dressed(self) -> None:
        units = {}
        for at, text in zip(
            np.flatnonzero(self._dressed), self.column.texts.filter(self._dressed).to_pylist(), strict=True
        ):
            if parts := _PARTS.fullmatch(text):
                self.point[at], self.comma[at] = _reading(parts, "point"), _reading(parts, "comma")
                self.bounds[at] = 0 if not parts["bound"] else -1 if parts["bound"][0] in "<≤" else 1
                units[at] = (parts["currency"] or parts["unit"] or "").strip()
        if not (kinds := Counter(filter(None, units.values()))):
            return
        # A unit can be dropped if it is the only one. Among bare numbers, 5% might be 5 or 0.05.
        bare = np.count_nonzero(~np.isnan(self.point) | ~np.isnan(self.comma)) - kinds.total()
        if len(kinds) == 1 and not (bare and "%" in kinds):
            self.unit = next(iter(kinds))
        else:
            with_unit = [at for at, unit in units.items() if unit]
            self.point[with_unit] = self.comma[with_unit] = np.nan

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some value leaves no doubt about."""
        only = {"point": np.isnan(self.comma), "comma": np.isnan(self.point)}
        return {mark for mark, texts in only.items() if (texts & self.valid).any()}

    def values(self, marks_elsewhere: set[str], point_is_decimal: bool, interview: Interview) -> Floats:
        """Each distinct text's number. `point_is_decimal` says how to take 1.234 if nothing else tells."""
        column, mark = self.column, "point"
        if (doubtful := np.abs(self.point - self.comma) > 0).any():
            marks = self.marks or marks_elsewhere
            if point_is_decimal and not self.marks and marks != {"comma"} and column.matching("[^,]*").all():
                marks = {"point"}
            if len(marks) == 1 and not interview.given("decimal", column.name):
                mark = next(iter(marks))
            else:
                text = f"{column.example(doubtful)} may have a decimal mark or a thousands mark."
                mark = interview.ask("decimal", text, column.name)
        first, second = (self.point, self.comma) if mark == "point" else (self.comma, self.point)
        values = np.asarray(np.where(np.isnan(first), second, first), np.float64)
        grouped = self._dressed & (np.abs(values) >= 1000) & ~column.matching(r".*\d{4}.*")
        if removed := [what for what in ("thousands marks" if grouped.any() else "", self.unit) if what]:
            interview.notes.append(f"{column.name}: {' and '.join(removed)} removed.")
        return self._uncensored(values, interview)

    def _uncensored(self, values: Floats, interview: Interview) -> Floats:
        if not (censored := self.valid & (self.bounds != 0)).any():
            return values
        column, count = self.column, self.column.count(censored)
        choice = interview.ask(
            "censored", f"{column.example(censored)} is a limit, not a value ({count} such).", column.name
        )
        how = {"limit": "the limit", "half": "the limit, halved for a lower one", "missing": "missing"}[choice]
        interview.notes.append(f"{column.name}: {counted(count, 'censored value')} read as {how}.")
        if choice == "missing":
            return np.where(censored, np.nan, values)
        return np.where((self.bounds < 0) & (choice == "half"), values / 2, values)
