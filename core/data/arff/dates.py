"""Java's date patterns, in which ARFF declares a date attribute."""

import re
from datetime import datetime

from ...errors import InputError, quoted
from ..dataset import to_milliseconds, to_moment

DEFAULT_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"
EXACT_PATTERN = DEFAULT_PATTERN + ".SSS"

_PART = re.compile(r"'((?:[^']|'')*)'|([A-Za-z])\2*|.", re.DOTALL)
_DIRECTIVES = {
    "y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j", "E": "%a",
    "EEEE": "%A", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S", "S": "%f",
    "z": "%z", "Z": "%z", "X": "%z",
}  # fmt: skip
# Java reads these as fixed offsets.
_ZONES = {
    "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_ZONE = re.compile(rf"\b({'|'.join(_ZONES)})\b([+-])?")


class DatePattern:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern or DEFAULT_PATTERN
        self._format = "".join(map(self._translate, _PART.finditer(self.pattern)))

    def _translate(self, part: re.Match[str]) -> str:
        if part[2] is None:
            literal = part[0] if part[1] is None else part[1].replace("''", "'") or "'"
            return literal.replace("%", "%%")
        if directive := _DIRECTIVES.get(part[0]) or _DIRECTIVES.get(part[2]):
            return directive
        raise InputError(f"the date pattern {quoted(self.pattern)} has the unsupported letter {part[2]!r}.")

    def parse(self, text: str) -> float:
        plain = text
        if "%z" in self._format:
            plain = _ZONE.sub(lambda zone: zone[2] or f"{_ZONES[zone[1]]:+03d}00", text)
        try:
            value = to_milliseconds(datetime.strptime(plain, self._format))
            to_moment(value)
        except (ValueError, OverflowError, re.error):
            raise InputError(f"{quoted(text)} is not a date of the form {self.pattern}.") from None
        return value

    def format(self, value: float) -> str:
        moment = to_moment(value)
        # strftime has no milliseconds, leaves early years unpadded, and knows no zone for this moment.
        own = {"%f": f"{moment.microsecond // 1000:03d}", "%Y": f"{moment.year:04d}", "%z": "+0000"}
        return moment.strftime(re.sub("%.", lambda part: own.get(part[0], part[0]), self._format))
