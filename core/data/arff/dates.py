"""Java's date patterns, in which ARFF declares a date attribute, read as `SimpleDateFormat` documents them."""

import re
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from ...errors import InputError, quoted
from ..dataset import to_milliseconds, to_moment

DEFAULT_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"
EXACT_PATTERN = DEFAULT_PATTERN + ".SSS"

_PART = re.compile(r"'(?P<quoted>(?:[^']|'')*)'|(?P<letter>[A-Za-z])(?P=letter)*|.", re.DOTALL)
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_NAMES = {"M": _MONTHS, "L": _MONTHS, "E": _WEEKDAYS, "a": ["AM", "PM"]}
_NUMBER_LETTERS = "yMLdDHkKhmsSu"
_ZONE_LETTERS = "zZX"
_HOURS = {"H": range(24), "k": range(1, 25), "K": range(12), "h": range(1, 13)}
# Java reads these as fixed offsets, in hours.
_ZONES = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_OFFSET = r"(?:GMT|UTC)?([+-])([0-9]{1,2}):?([0-9]{2})?"
_ZONE = rf"(?:GMT|UTC)?[+-][0-9]{{1,2}}:?(?:[0-9]{{2}})?|{'|'.join(_ZONES)}"
_YEARS_BACK = 80


class _Part:
    """A run of one pattern letter, or else literal text."""

    def __init__(self, found: re.Match[str]) -> None:
        self.letter = found["letter"] or ""
        self.width = len(found[0])
        self.literal = found[0] if found["quoted"] is None else found["quoted"].replace("''", "'") or "'"
        is_month_name = self.letter in ("M", "L") and self.width > 2
        self.is_number = bool(self.letter) and self.letter in _NUMBER_LETTERS and not is_month_name

    def regex(self, abuts_number: bool) -> str:
        """A number has any length, unless only its length shows where the next one begins."""
        if not self.letter:
            return re.escape(self.literal)
        if self.is_number:
            return f"[ \t]*+([0-9]{{{self.width}}})" if abuts_number else "[ \t]*+([0-9]{1,9})"
        if self.letter in _ZONE_LETTERS:
            return f"[ \t]*+((?i:{_ZONE}))"
        names = _NAMES[self.letter]
        return f"[ \t]*+((?i:{'|'.join([*names, *(name[:3] for name in names)])}))"

    def value(self, text: str) -> int:
        """A name counts from 1, and a zone is its offset in minutes."""
        if self.is_number:
            return int(text)
        if self.letter in _ZONE_LETTERS:
            if offset := re.fullmatch(_OFFSET, text.upper()):
                minutes = 60 * int(offset[2]) + int(offset[3] or 0)
                return -minutes if offset[1] == "-" else minutes
            return 60 * _ZONES[text.upper()]
        return [name[:3].lower() for name in _NAMES[self.letter]].index(text[:3].lower()) + 1

    def text(self, fields: dict[str, int]) -> str:
        if not self.letter:
            return self.literal
        if self.letter in _ZONE_LETTERS:
            return "+0000"
        value = fields[self.letter]
        if self.is_number:
            return f"{value % 100 if self.letter == 'y' and self.width == 2 else value:0{self.width}d}"
        name = _NAMES[self.letter][value - 1]
        return name if self.width > 3 else name[:3]


class DatePattern:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern or DEFAULT_PATTERN
        self._parts = [_Part(found) for found in _PART.finditer(self.pattern)]
        self._fields = [part for part in self._parts if part.letter]
        for part in self._fields:
            if not (part.is_number or part.letter in _ZONE_LETTERS or part.letter in _NAMES):
                raise InputError(f"the date pattern {quoted(self.pattern)} has the unsupported letter {part.letter!r}.")
        pieces = [part.regex(following.is_number) for part, following in pairwise(self._parts)]
        self._regex = re.compile("".join(pieces) + self._parts[-1].regex(abuts_number=False))
        self.has_zone = any(part.letter in _ZONE_LETTERS for part in self._fields)
        self.has_short_year = any(part.letter == "y" and part.width <= 2 for part in self._fields)

    def parse(self, text: str) -> float:
        try:
            if not (found := self._regex.fullmatch(text)):
                raise ValueError(text)
            value = to_milliseconds(self._moment(found.groups()))
            to_moment(value)
        except ValueError, OverflowError:
            raise InputError(f"{quoted(text)} is not a date of the form {self.pattern}.") from None
        return value

    def _moment(self, texts: tuple[str, ...]) -> datetime:
        fields = {}
        lacks_century = False
        for part, text in zip(self._fields, texts, strict=True):
            fields[part.letter] = part.value(text)
            if part.letter == "y":
                lacks_century = part.width <= 2 and len(text) == 2
        year = fields.get("y", 1970)
        if not lacks_century:
            return _from_fields(fields, year)
        # The century puts the date within the 80 years before today or the 20 after.
        now = datetime.now(UTC)
        earliest_year = now.year - _YEARS_BACK
        year = earliest_year + (year - earliest_year) % 100
        moment = _from_fields(fields, year)
        if year == earliest_year and (moment.month, moment.day) < (now.month, now.day):
            return _from_fields(fields, year + 100)
        return moment

    def format(self, value: float) -> str:
        moment = to_moment(value)
        fields = {
            "y": moment.year,
            "M": moment.month,
            "L": moment.month,
            "d": moment.day,
            "D": moment.timetuple().tm_yday,
            "E": moment.isoweekday(),
            "u": moment.isoweekday(),
            "a": 1 + moment.hour // 12,
            "H": moment.hour,
            "k": moment.hour or 24,
            "K": moment.hour % 12,
            "h": moment.hour % 12 or 12,
            "m": moment.minute,
            "s": moment.second,
            "S": moment.microsecond // 1000,
        }
        return "".join(part.text(fields) for part in self._parts)


def _from_fields(fields: dict[str, int], year: int) -> datetime:
    """The moment in UTC. `S` counts milliseconds, so .5 is 5 of them and not half a second."""
    hour = 12 if fields.get("a") == 2 else 0
    for letter, allowed in _HOURS.items():
        if letter in fields:
            if fields[letter] not in allowed:
                raise ValueError("hour out of range")
            hour = fields[letter] % 24 if len(allowed) == 24 else hour + fields[letter] % 12
    month = fields.get("M", fields.get("L", 1))
    time = (hour, fields.get("m", 0), fields.get("s", 0), 1000 * fields.get("S", 0))
    moment = datetime(year, month, fields.get("d", 1), *time)
    if "D" in fields and "d" not in fields:
        moment = moment.replace(month=1) + timedelta(days=fields["D"] - 1)
        if moment.year != year:
            raise ValueError("day out of range")
    offset = fields.get("z") or fields.get("Z") or fields.get("X")
    return moment - timedelta(minutes=offset) if offset else moment
