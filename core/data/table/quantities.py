"""Reading a column of numbers: its unit, its zeros, and whether it is really dates or two classes."""

import re

import numpy as np

from ...arrays import Floats
from ...errors import counted, quoted
from ...io.questions import Interview
from ..dataset import Attribute, Kind, number_text
from ..statistics import suspected_missing_codes
from ..units import fractions, split_unit, units_differ
from .missing import NONE, note_missing
from .survey import Survey

_TWO_CLASSES = ((0, 1), (1, 2), (-1, 1))
_NAMED_DATE = re.compile(r"(?i:(?<![a-z])(date|dob)(?![a-z]))|(?<=[a-z])Date(?![a-z])")
_CODE_LIKE = re.compile(r"-\d\.0|0\.0|-?(?:777|888|99)[6-9]*\.[09]+|-(?:9+|77|88)\.[09]+")
_DAYS_TO_1970 = {"excel": 25_569, "sas": 3_653, "unix": 0}
_DAY_NUMBERS = (10_000, 73_000)
"""From 1927 to 2099, as a spreadsheet counts."""
_RECENT_DAY_NUMBERS = (32_874, 51_136)
"""From 1990 to 2039. Few measurements stay within so narrow a range."""
_FEWEST_DAYS = 5
_LATEST_SAS_DAY = 29_220
"""The start of 2040 as SAS and Stata count, and of 1980 as a spreadsheet does."""


def read_quantity(survey: Survey, values: Floats, interview: Interview) -> tuple[Attribute, Floats]:
    """`values` has a number, or NaN, for each of the column's distinct texts."""
    column = survey.column
    unit, values = _in_one_unit(survey, values, interview)
    if survey.distinct < len(values):
        values = _with_none_settled(survey, values, interview)
    if not len(values):
        return Attribute(column.name, unit=unit), values

    lowest = float(np.fmin.reduce(values))
    highest = float(np.fmax.reduce(values))
    if (dates := _day_numbers_as_dates(survey, values, lowest, highest, interview)) is not None:
        return Attribute(column.name, Kind.DATE), dates[column.codes]
    attribute = Attribute(column.name, unit=unit)
    is_stated = survey.expected or interview.given_for_column("codes", column.name) == "numbers"
    may_be_classes = (lowest, highest) in _TWO_CLASSES and not is_stated
    if may_be_classes and not ((values > lowest) & (values < highest)).any():
        attribute = Attribute(column.name, Kind.NOMINAL, (number_text(lowest + 0.0), number_text(highest)))
        values = (values - lowest) / (highest - lowest)
        interview.two_classes.add(column.name)
    elif _may_have_codes(survey, lowest, highest) and (codes := suspected_missing_codes(values)):
        interview.notes.append(
            f"{column.name}: {' and '.join(map(number_text, codes))} may stand for a missing value. "
            "If so, set the column's missing-value codes."
        )
    return attribute, values.take(column.codes)


def _may_have_codes(survey: Survey, lowest: float, highest: float) -> bool:
    """A quick test that spares most columns the full one: a missing-value code is an extreme, and looks like one."""
    is_count = lowest == 0 and survey.column.has("1") and not survey.column.has(r".*[.,].*")
    extremes = (highest,) if is_count else (lowest, highest)
    return any(_CODE_LIKE.fullmatch(repr(extreme)) for extreme in extremes)


def _in_one_unit(survey: Survey, values: Floats, interview: Interview) -> tuple[str, Floats]:
    """The column's unit, and the values with those in any other unit settled."""
    column = survey.column
    written = survey.numbers.units
    stated = column.unit or split_unit(column.name)[1]
    if not written:
        return stated, values
    # Zero is zero in any unit, so people leave the unit off it.
    bare = survey.numbers.valid & ~np.logical_or.reduce(list(written.values())) & (values != 0)
    groups = {"": bare, **written}
    commonest = max(groups, key=lambda unit: column.count(groups[unit]))
    if stated and (len(written) > 1 or bare.any()):
        unit = stated
        odd_groups = [texts for other, texts in written.items() if units_differ(other, stated)]
        if stated == "%" and "%" in written:  # Beside 6.5%, a spreadsheet's bare 0.07 may be 7%.
            odd_groups.append(bare & (np.abs(values) < 1))
    else:
        unit = commonest
        odd_groups = [texts for other, texts in groups.items() if other != unit]
    odd = np.logical_or.reduce([np.zeros(len(values), bool), *odd_groups])
    if odd.any():
        rest = f"is in {unit}" if unit else "has no unit"
        count = column.count(odd)
        text = f"{column.example(odd)} may be in another unit than the rest of the column, which {rest} ({count} such)."
        if interview.ask("units", text, column.name) == "missing":
            values = np.where(odd, np.nan, values)
            interview.notes.append(f"{column.name}: {counted(count, 'cell')} in another unit read as missing.")
        else:
            unit = unit or next(iter(written))
    trained_in_percent = survey.expected is not None and survey.expected.unit == "%"
    if "%" in written and interview.given("percent", column.name) == "fraction" and not trained_in_percent:
        return "", fractions(values)
    return unit, values


def _with_none_settled(survey: Survey, values: Floats, interview: Interview) -> Floats:
    """Read "none" as zero or as missing, and count the missing cells."""
    column = survey.column
    missing = ~survey.present
    none = column.matching(NONE)
    if none.any():
        known = values[~np.isnan(values)]
        # Python writes None for a gap. Where zero lies far below all the values, that is what it is.
        zero_is_remote = len(known) > 1 and known.min() > known.max() / 2
        is_gap = zero_is_remote and column.chosen_texts(none) == ["None"]
        if not is_gap or interview.given("none", column.name):
            text = f"{column.example(none)} may mean zero or a missing value ({column.count(none)} such)."
            if interview.ask("none", text, column.name) == "zero":
                values = np.where(none, 0.0, values)
                missing &= ~none
                interview.notes.append(f"{column.name}: {counted(column.count(none), 'cell')} of 'none' read as 0.")
    note_missing(column, missing, interview)
    return values


def _day_numbers_as_dates(
    survey: Survey, values: Floats, lowest: float, highest: float, interview: Interview
) -> Floats | None:
    """The dates, in milliseconds, if these are dates that have lost their format."""
    column = survey.column
    if not (lowest > _DAY_NUMBERS[0] and highest < _DAY_NUMBERS[1]):
        return None
    is_date = survey.expected.kind is Kind.DATE if survey.expected else bool(_NAMED_DATE.search(column.name))
    if not is_date and not interview.given_for_column("day-numbers", column.name):
        is_recent = lowest > _RECENT_DAY_NUMBERS[0] and highest < _RECENT_DAY_NUMBERS[1]
        if is_recent and survey.distinct >= _FEWEST_DAYS and not survey.expected:
            interview.notes.append(
                f"{column.name}: these may be dates that a spreadsheet turned into day numbers. "
                f"If so, use --day-numbers {quoted(column.name + '=excel')}, or put 'date' in the column's name."
            )
        return None
    origin = interview.given("day-numbers", column.name) or "excel"
    if highest < _LATEST_SAS_DAY:
        text = f"{column.example(survey.numbers.valid)} is a count of days, and programs start from different years."
        origin = interview.ask("day-numbers", text, column.name)
    if origin == "numbers":
        return None
    how = {"excel": "a spreadsheet's day numbers", "sas": "days from 1960", "unix": "days from 1970"}[origin]
    interview.notes.append(f"{column.name}: read as {how}.")
    return np.round((values - _DAYS_TO_1970[origin]) * 86_400) * 1000
