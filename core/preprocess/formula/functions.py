"""The functions that a formula can call. Each works on one row at a time, so none can learn from other rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Floats
from ...errors import InputError
from ..relabelling import relabelled
from .operations import number_if_any
from .values import DAY, Value, in_common_terms, number


class Function(NamedTuple):
    arguments: str
    """As users see them. The last may be left out if it is in square brackets, or repeated if it is "…"."""
    help: str
    apply: Callable[..., Value]

    def takes(self, count: int) -> bool:
        names = self.arguments.split(", ")
        if names[-1] == "…":
            return count >= len(names) - 1
        return count == len(names) or (names[-1].startswith("[") and count == len(names) - 1)


def _of_numbers(operation: Callable[[Floats], Array]) -> Callable[[Value], Value]:
    return lambda value: number(operation(value.numbers()))


def _whole_number(value: Value) -> int:
    if not value.is_constant or value.numbers()[0] not in range(100):
        raise InputError("The second value must be a whole number from 0 to 99.")
    return int(value.numbers()[0])


def _round(value: Value, digits: Value | None = None) -> Value:
    """Halves go away from zero, as in a spreadsheet."""
    scale = 10.0 ** (0 if digits is None else _whole_number(digits))
    scaled = np.round(value.numbers() * scale, 9)  # In floating point, 1.005 * 100 is just under 100.5.
    return number(np.trunc(scaled + np.copysign(0.5, scaled)) / scale)


def _extreme(operation: np.ufunc) -> Callable[..., Value]:
    def apply(*values: Value) -> Value:
        if any(value.kind == "date" for value in values):
            return Value("date", reduce(operation, map(Value.dates, values)))
        return number(reduce(operation, map(Value.numbers, values)))

    return apply


def _sum(*values: Value) -> Value:
    return number(reduce(np.add, map(Value.numbers, values)))


def _if(condition: Value, when_yes: Value, when_no: Value) -> Value:
    truths = condition.truths()
    yes, no = in_common_terms([when_yes, when_no])
    return replace(yes, array=np.where(np.isnan(truths), np.nan, np.where(truths == 1, yes.array, no.array)))


def _first_known(*values: Value) -> Value:
    first, *others = in_common_terms(values)
    known = first.array
    for other in others:
        known = np.where(np.isnan(known), other.array, known)
    return replace(first, array=known)


def _periods(dates: Floats, unit: str) -> Array:
    """Each date cut down to its year (Y), month (M) or day (D). A missing one comes out as 1970."""
    days: Array = np.floor(np.nan_to_num(dates) / DAY).astype(np.int64).astype("datetime64[D]")
    return days.astype(f"datetime64[{unit}]")


def _year(dates: Floats) -> Array:
    return _periods(dates, "Y").astype(np.int64) + 1970


def _month(dates: Floats) -> Array:
    return _periods(dates, "M").astype(np.int64) % 12 + 1


def _day(dates: Floats) -> Array:
    return (_periods(dates, "D") - _periods(dates, "M")).astype(np.int64) + 1


def _of_dates(part: Callable[[Floats], Array]) -> Callable[[Value], Value]:
    return lambda value: number(np.where(value.missing, np.nan, part(value.dates())))


def _years(start: Value, end: Value) -> Value:
    def as_digits(dates: Floats) -> Array:
        """Such as 20241231. Two of these differ by 10,000 for each whole year."""
        months = _periods(dates, "M")
        years, month = np.divmod(months.astype(np.int64), 12)
        return np.asarray(10_000 * years + 100 * month + (_periods(dates, "D") - months).astype(np.int64))

    whole = np.trunc((as_digits(end.dates()) - as_digits(start.dates())) / 10_000)
    return number(np.where(start.missing | end.missing, np.nan, whole))


def _part_of_text(part: Callable[[str, int], str]) -> Callable[[Value, Value], Value]:
    def apply(value: Value, length: Value) -> Value:
        count = _whole_number(length)
        text = value.as_text()
        labels, codes = relabelled(text.array, [part(label, count) or None for label in text.labels])
        return Value("text", codes, labels)

    return apply


def _text_test(test: Callable[[str, str], bool]) -> Callable[..., Value]:
    def apply(value: Value, *parts: Value) -> Value:
        if not all(part.is_constant for part in parts):
            raise InputError("Give the text to look for in quotes.")
        sought = [label.casefold() for part in parts for label in part.as_text().labels]
        return Value("truth", value.for_each_label(lambda label: any(test(label.casefold(), each) for each in sought)))

    return apply


FUNCTIONS = {
    "if": Function("condition, a, b", "a where the condition holds, and b where it does not", _if),
    "missing": Function("x", "Whether x is missing", lambda value: Value("truth", value.missing.astype(float))),
    "first_known": Function("a, b, …", "The first that is not missing", _first_known),
    "abs": Function("x", "x without its sign", _of_numbers(np.abs)),
    "sqrt": Function("x", "The square root", _of_numbers(np.sqrt)),
    "exp": Function("x", "e to the power of x", _of_numbers(np.exp)),
    "log": Function("x", "The natural logarithm", _of_numbers(np.log)),
    "log10": Function("x", "The logarithm to base 10", _of_numbers(np.log10)),
    "round": Function("x, [decimals]", "The nearest number, with halves away from zero", _round),
    "floor": Function("x", "x rounded down", _of_numbers(np.floor)),
    "ceil": Function("x", "x rounded up", _of_numbers(np.ceil)),
    "min": Function("a, b, …", "The lowest or earliest of a row's values", _extreme(np.minimum)),
    "max": Function("a, b, …", "The highest or latest of a row's values", _extreme(np.maximum)),
    "sum": Function("a, b, …", "The total of a row's values, with yes as 1", _sum),
    "year": Function("date", "The year", _of_dates(_year)),
    "month": Function("date", "The month, from 1 to 12", _of_dates(_month)),
    "day": Function("date", "The day of the month", _of_dates(_day)),
    "weekday": Function("date", "1 for Monday to 7 for Sunday", _of_dates(lambda dates: (dates // DAY + 3) % 7 + 1)),
    "hour": Function("date", "The hour, from 0 to 23", _of_dates(lambda dates: dates % DAY // (DAY / 24))),
    "years": Function("from, to", "The whole years between two dates, as in an age", _years),
    "number": Function("text", "The number that the text spells, or else missing", number_if_any),
    "left": Function("text, count", "The first characters", _part_of_text(lambda text, count: text[:count])),
    "right": Function("text, count", "The last characters", _part_of_text(lambda text, n: text[::-1][:n][::-1])),
    "starts": Function("text, part, …", "Whether the text starts with any of the parts", _text_test(str.startswith)),
    "contains": Function("text, part, …", "Whether the text contains any of the parts", _text_test(str.__contains__)),
}
