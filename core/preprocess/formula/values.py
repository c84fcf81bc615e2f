"""What the parts of a formula come to: numbers, dates, text or truths, for every row at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...arrays import Array, Floats
from ...data import Attribute, Kind
from ...data.conversion import as_labels, read_value, recoded
from ...errors import InputError, quoted
from ..relabelling import NO_YES

DAY = 86_400_000.0
"""In milliseconds, as dates are stored."""

_TRUTHS = {"no": 0.0, "n": 0.0, "false": 0.0, "0": 0.0, "yes": 1.0, "y": 1.0, "true": 1.0, "1": 1.0}
_KINDS: dict[Kind, Literal["number", "date", "text"]] = {
    Kind.NUMERIC: "number",
    Kind.DATE: "date",
    Kind.NOMINAL: "text",
    Kind.STRING: "text",
}


@dataclass(frozen=True, eq=False)
class Value:
    """Held as in a `Dataset`, so text is worked on once for each label, not for each row. A truth is 0, 1 or NaN."""

    kind: Literal["number", "date", "text", "truth"]
    array: Floats
    """One entry for each row, or a single one for them all."""
    labels: tuple[str, ...] = ()
    name: str = ""
    """The column's, if it is one."""

    @classmethod
    def of_column(cls, attribute: Attribute, values: Floats) -> Value:
        return cls(_KINDS[attribute.kind], values, attribute.labels, attribute.name)

    @classmethod
    def of_text(cls, text: str) -> Value:
        return cls("text", np.zeros(1), (text,))

    @classmethod
    def of_truths(cls, holds: Array, unknown: Array) -> Value:
        return cls("truth", np.where(unknown, np.nan, holds))

    @property
    def is_constant(self) -> bool:
        return not self.name and len(self.array) == 1

    @property
    def missing(self) -> Array:
        return np.isnan(self.array)

    def attribute(self, name: str) -> Attribute:
        """Of a column that holds it."""
        if self.kind in ("text", "truth"):
            return Attribute(name, Kind.NOMINAL, self.labels if self.kind == "text" else NO_YES)
        return Attribute(name, Kind.DATE if self.kind == "date" else Kind.NUMERIC)

    def as_text(self) -> Value:
        labels, codes = as_labels(self.attribute(self.name), self.array)
        return Value("text", codes, labels, self.name)

    def for_each_label(self, meaning: Callable[[str], float | None]) -> Floats:
        """A number for each row, from how its value reads. None stands for missing."""
        text = self.as_text()
        return recoded(text.array, [np.nan if (each := meaning(label)) is None else each for label in text.labels])

    def numbers(self) -> Floats:
        if self.kind == "date" and not self.missing.all():
            raise InputError(f"{self._subject} is a date, where a number is needed. Try year(…), or subtract a date.")
        if self.kind == "text":
            advice = "not a number. number(…) makes such values missing"
            return self._read(lambda label: read_value(label, Kind.NUMERIC), advice)
        return self.array

    def dates(self) -> Floats:
        if self.kind == "text":
            return self._read(lambda label: read_value(label, Kind.DATE), "not a date such as '2024-12-31'")
        if self.kind != "date" and not self.missing.all():
            raise InputError(f"{self._subject} is a number, where a date such as '2024-12-31' is needed.")
        return self.array

    def truths(self) -> Floats:
        if self.kind == "truth":
            return self.array
        return self._read(lambda label: _TRUTHS.get(label.lower()), "neither yes nor no. Compare it with something")

    def _read(self, meaning: Callable[[str], float | None], complaint: str) -> Floats:
        values = self.for_each_label(meaning)
        if (unread := np.isnan(values) & ~self.missing).any():
            example = quoted(self.attribute("").text(self.array[unread.argmax()]))
            subject = example if self.is_constant else f"{self._subject} has the value {example}, which"
            raise InputError(f"{subject} is {complaint}.")
        return values

    @property
    def _subject(self) -> str:
        return quoted(self.name) if self.name else "This"


def number(values: Array) -> Value:
    """What has no finite result, such as a division by zero, is missing."""
    return Value("number", np.where(np.isfinite(values), values, np.nan))


def date(milliseconds: Array) -> Value:
    """What falls outside the calendar's years 1 to 9999 is missing."""
    is_real = (milliseconds >= -719_162 * DAY) & (milliseconds < 2_932_897 * DAY)
    return Value("date", np.where(is_real, np.round(milliseconds), np.nan))


def in_common_terms(values: Sequence[Value]) -> list[Value]:
    """The values as one kind, and with one list of labels. One that is missing throughout has no say in which."""
    kinds = {value.kind for value in values if not value.missing.all()}
    if "date" in kinds:
        return [Value("date", value.dates()) for value in values]
    if kinds == {"truth"}:
        return [Value("truth", value.array) for value in values]
    if "text" not in kinds:
        return [Value("number", value.array) for value in values]
    texts = [value.as_text() for value in values]
    labels = tuple(dict.fromkeys(label for text in texts for label in text.labels))
    codes = {label: float(code) for code, label in enumerate(labels)}
    return [Value("text", text.for_each_label(codes.get), labels) for text in texts]
