"""Dates as people write them."""

import math
import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from functools import cached_property

import numpy as np

from ...arrays import Floats, Mask
from ...io.questions import Interview
from ..dataset import to_milliseconds, to_moment
from .grid import Column

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?"
    r"(?P<a>[0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?P<mark>\.\s?|[-/\s]|(?=[a-z]))"
    r"(?P<b>[0-9]{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?(?:[.,]\s?|[-/\s]|(?<=[a-z]))(?P<c>[0-9]{1,4})"
    r"(?:(?:t|,?\s+)(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}(?:\.[0-9]+)?))?"
    r"\s*(?P<half>[ap]m)?\s*(?:z|utc|(?P<zone>[-+][0-9]{2}):?(?P<zone_minutes>[0-9]{2})?)?)?"
)


def _month(text: str) -> int:
    if text.isdigit():
        return int(text)
    return next((number for number, name in enumerate(_MONTHS, 1) if name.startswith(text)), 0)


def _moment(parts: re.Match[str], year: str, month: str, day: str) -> float:
    with suppress(ValueError, OverflowError):
        if len(year) in (2, 4):
            hour = int(parts["hour"] or 0)
            hour = hour % 12 + 12 * (parts["half"] == "pm") if parts["half"] else hour
            hours, minutes = parts["zone"] or "+0", parts["zone_minutes"] or "0"
            zone = timezone(timedelta(hours=int(hours), minutes=int(hours[0] + minutes)))
            century = 0 if len(year) == 4 else 2000 if int(year) < 30 else 1900  # As spreadsheets do.
            start = datetime(century + int(year), _month(month), int(day), hour, int(parts["minute"] or 0), tzinfo=zone)
            return to_milliseconds(to_moment(to_milliseconds(start) + 1000 * float(parts["second"] or 0)))
    return math.nan


def _readings(text: str) -> tuple[float, float]:
    """The moment with the day first, and with the month first."""
    if not (parts := _DATE.fullmatch(text.lower())):
        return math.nan, math.nan
    a, b, c = parts["a"], parts["b"], parts["c"]
    if len(a) == 4 and a.isdigit():
        return (_moment(parts, a, b, c),) * 2
    if a.isalpha():
        return (_moment(parts, c, a, b),) * 2
    if b.isalpha() or parts["mark"].startswith("."):  # Nobody writes month.day.year.
        return (_moment(parts, c, b, a),) * 2
    return _moment(parts, c, b, a), _moment(parts, c, a, b)


class Moments:
    """A column's distinct texts under each order of day and month; NaN where a text is no date under it."""

    def __init__(self, column: Column, present: Mask) -> None:
        self.column = column
        self._readings = np.full((len(column.texts), 2), np.nan)
        if (likely := present & column.matching(r".{0,30}\d.{0,12}\d{2}.{0,30}")).any():
            self._readings[likely] = list(map(_readings, column.texts.filter(likely).to_pylist()))
        self.valid: Mask = ~np.isnan(self._readings).all(axis=1)

    @cached_property
    def orders(self) -> set[str]:
        """The orders that some value leaves no doubt about."""
        fails = np.isnan(self._readings[self.valid]).any(axis=0)
        return {
            order for order, other_fails in zip(("day-first", "month-first"), fails[::-1], strict=True) if other_fails
        }

    def values(self, orders_elsewhere: set[str], interview: Interview) -> Floats:
        column, order, (day_first, month_first) = self.column, "day-first", self._readings.T
        if (doubtful := np.abs(day_first - month_first) > 0).any():
            orders = self.orders or orders_elsewhere
            if len(orders) == 1 and (self.orders or not interview.given("dates", column.name)):
                order = next(iter(orders))
            else:
                order = interview.ask(
                    "dates", f"{column.example(doubtful)} may have the day or the month first.", column.name
                )
            interview.notes.append(f"{column.name}: dates read {order}.")
        if (self.valid & ~column.matching(r".*\d{4}.*")).any():
            interview.notes.append(f"{column.name}: two-digit years read as 1930 to 2029.")
        first, second = (day_first, month_first) if order == "day-first" else (month_first, day_first)
        return np.asarray(np.where(np.isnan(first), second, first), np.float64)
