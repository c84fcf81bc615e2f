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
from .column import Column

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
    """In milliseconds; NaN if there is no such date."""
    if len(year) not in (2, 4):
        return math.nan
    if len(year) == 2:  # As spreadsheets do.
        year = ("20" if year < "30" else "19") + year
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    zone_hours = parts["zone"] or "+0"
    zone_minutes = zone_hours[0] + (parts["zone_minutes"] or "0")
    with suppress(ValueError, OverflowError):
        zone = timezone(timedelta(hours=int(zone_hours), minutes=int(zone_minutes)))
        start = datetime(int(year), _month(month), int(day), hour, int(parts["minute"] or 0), tzinfo=zone)
        return to_milliseconds(to_moment(to_milliseconds(start) + 1000 * float(parts["second"] or 0)))
    return math.nan


def _readings(text: str) -> tuple[float, float]:
    """The moment with the day first, and with the month first."""
    parts = _DATE.fullmatch(text.lower())
    if not parts:
        return math.nan, math.nan
    first, second, third = parts.group("a", "b", "c")
    if len(first) == 4 and first.isdigit():
        moment = _moment(parts, year=first, month=second, day=third)
    elif first.isalpha():
        moment = _moment(parts, year=third, month=first, day=second)
    else:
        moment = _moment(parts, year=third, month=second, day=first)
        if second.isdigit() and not parts["mark"].startswith("."):  # Nobody writes month.day.year.
            return moment, _moment(parts, year=third, month=first, day=second)
    return moment, moment


class Moments:
    """A column's distinct texts under each order of day and month; NaN where a text is no date under it."""

    def __init__(self, column: Column, present: Mask) -> None:
        self.column = column
        self._readings = np.full((len(column.texts), 2), np.nan)
        if (likely := present & column.matching(r".{0,30}\d.{0,12}\d{2}.{0,30}")).any():
            self._readings[likely] = list(map(_readings, column.texts.filter(likely).to_pylist()))
        self.valid: Mask = ~np.isnan(self._readings).all(axis=1)

    def needing(self) -> dict[str, Mask]:
        """For each order, the texts that are dates only in it."""
        day_first_fails, month_first_fails = np.isnan(self._readings).T & self.valid
        return {"day-first": month_first_fails, "month-first": day_first_fails}

    @cached_property
    def orders(self) -> set[str]:
        """The orders that some value leaves no doubt about."""
        return {order for order, texts in self.needing().items() if texts.any()}

    def values(self, orders_in_file: set[str], interview: Interview) -> Floats:
        """Each distinct text's moment."""
        column = self.column
        day_first, month_first = self._readings.T
        order = "day-first"
        doubtful = np.abs(day_first - month_first) > 0
        if doubtful.any():
            orders = self.orders or orders_in_file
            if len(orders) == 1 and (self.orders or not interview.given("dates", column.name)):
                order = next(iter(orders))
            else:
                text = f"{column.example(doubtful)} may have the day or the month first."
                order = interview.ask("dates", text, column.name)
            interview.notes.append(f"{column.name}: dates read {order}.")
        if (self.valid & ~column.matching(r".*\d{4}.*")).any():
            interview.notes.append(f"{column.name}: two-digit years read as 1930 to 2029.")
        preferred = day_first if order == "day-first" else month_first
        return np.asarray(np.where(np.isnan(preferred), np.fmax(day_first, month_first), preferred), np.float64)
