"""Deciding what each column of text holds."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Mask
from ...errors import counted
from ...io.questions import Interview
from ..conversion import converted
from ..dataset import Attribute, Kind, number_text
from ..identifiers import is_id_column
from ..statistics import suspected_missing_codes
from .grid import Column, undisguised
from .moments import Moments
from .numbers import Numbers

_ALWAYS_MISSING = r"|\?+|n/a|\(?null\)?|nan|nat|<na>|\\N|#(n/a|nv|div/0!|value!|ref!|name\?|num!|null!)"
_MISSING_OR_LABEL = r"na|n\.a\.?|[-–—]+|\.|missing"
"""Missing among numbers. Among labels too, if the file's numbers show that it marks gaps this way."""
_MISSING_AMONG_NUMBERS = r"none|nil|unknown|unk|n\.?d\.?|n/?k|not (done|available|measured|recorded|known)"

_MOST_LABELS = 50
_DAYS_TO_1970 = 25_569


class _Survey:
    """What one column's texts could be."""

    def __init__(self, column: Column, expected: Attribute | None) -> None:
        self.column, self.expected = column, expected
        self.blank = column.matching(_ALWAYS_MISSING)
        self.gaps = column.matching(_MISSING_OR_LABEL)
        self.present = ~(self.blank | self.gaps | column.matching(_MISSING_AMONG_NUMBERS))
        self.numbers = numbers = Numbers(column, self.present)
        self.moments = Moments(column, self.present & ~numbers.valid)
        half = column.count(self.present) / 2
        # A column of nothing but limits, such as <40 and >=40, is a set of labels.
        measured = column.count(numbers.valid) >= half and (numbers.valid & (numbers.bounds == 0)).any()
        self.kind = Kind.NUMERIC if measured or self.blank.all() else Kind.NOMINAL
        if not measured and column.count(self.moments.valid) > half:
            self.kind = Kind.DATE
        digits = column.matching(r"[\d.]+")
        self.is_code = bool(column.matching(r"0\d+(\.\d+)?|\d{16,}").any() and digits[numbers.valid].all())
        self.is_id = is_id_column(column.name, int(self.present.sum()), column.count(self.present))
        if expected:
            self.kind = Kind.NOMINAL if expected.is_coded else expected.kind
            self.is_code = self.is_id = False


def infer_columns(
    columns: list[Column], expected: Sequence[Attribute], point_is_decimal: bool, interview: Interview
) -> list[tuple[Attribute, Floats]]:
    exact = {attribute.name: attribute for attribute in expected}
    names = {column.name for column in columns}
    loose = {name.casefold(): attribute for name, attribute in exact.items() if name not in names}
    surveys = [_Survey(column, exact.get(column.name) or loose.get(column.name.casefold())) for column in columns]
    measured = [survey for survey in surveys if survey.kind is not Kind.NOMINAL]
    marks = {mark for survey in measured for mark in survey.numbers.marks}
    orders = {order for survey in measured for order in survey.moments.orders}
    gap_spellings = {
        text.casefold() for survey in measured for text in survey.column.texts.filter(survey.gaps).to_pylist()
    }

    def infer(survey: _Survey) -> tuple[Attribute, Floats]:
        column = survey.column
        if survey.kind is Kind.NOMINAL or survey.is_id or survey.is_code or not _text_is_missing(survey, interview):
            return _labels(survey, gap_spellings, interview)
        _note_missing(column, ~survey.present, interview)
        if survey.kind is Kind.DATE:
            return Attribute(column.name, Kind.DATE), survey.moments.values(orders, interview)[column.codes]
        distinct = survey.numbers.values(marks, point_is_decimal, interview)
        if _are_day_numbers(column.name, distinct):
            interview.notes.append(f"{column.name}: read as a spreadsheet's day numbers.")
            return Attribute(column.name, Kind.DATE), np.round((distinct[column.codes] - _DAYS_TO_1970) * 86_400) * 1000
        if set(np.unique(distinct[~np.isnan(distinct)])[:3]) in ({0, 1}, {1, 2}, {-1, 1}):
            return converted(Attribute(column.name), distinct[column.codes], Kind.NOMINAL)
        if codes := suspected_missing_codes(distinct):
            interview.notes.append(
                f"{column.name}: {' and '.join(map(number_text, codes))} may stand for a missing value. "
                "If so, set the column's missing-value codes."
            )
        return Attribute(column.name, unit=survey.numbers.unit), distinct[column.codes]

    return list(map(infer, surveys))


def _are_day_numbers(name: str, values: Floats) -> bool:
    """Dates that have lost their format: named as dates, and all from 1927 to 2099 as a spreadsheet counts."""
    known = values[~np.isnan(values)]
    named = re.search(r"(?<![a-z])(date|dob)(?![a-z])", name.lower())
    return bool(named and len(known) and known.min() > 10_000 and known.max() < 73_000)


def _text_is_missing(survey: _Survey, interview: Interview) -> bool:
    """False if stray text makes the whole column one of labels."""
    column = survey.column
    stray = survey.present & ~(survey.moments if survey.kind is Kind.DATE else survey.numbers).valid
    if not stray.any():
        return True
    noun, count = "date" if survey.kind is Kind.DATE else "number", column.count(stray)
    text = f"{column.example(stray)} is not a {noun}, unlike most of the column ({count} such)."
    if interview.ask("text", text, column.name) == "labels":
        return False
    interview.notes.append(f"{column.name}: text read as missing in {counted(count, 'cell')}.")
    return True


def _note_missing(column: Column, missing: Mask, interview: Interview) -> None:
    if (spelled := missing & ~column.matching("")).any():
        how = ", ".join(column.texts.filter(spelled).to_pylist()[:8])
        how += f"; {empty:,} empty" if (empty := column.count(missing & ~spelled)) else ""
        interview.notes.append(f"{column.name}: {counted(column.count(missing), 'cell')} read as missing ({how}).")


def _labels(survey: _Survey, gap_spellings: set[str], interview: Interview) -> tuple[Attribute, Floats]:
    column, missing = survey.column, survey.blank.copy()
    texts = [undisguised(text) for text in column.texts.to_pylist()]
    choice, known = interview.given("na-labels", column.name), survey.expected.labels if survey.expected else ()
    exact = interview.given("case", column.name) == "keep" or len(set(map(str.casefold, known))) < len(known)
    for at in np.flatnonzero(survey.gaps).tolist():
        missing[at] = (
            choice == "missing" if choice else texts[at].casefold() in gap_spellings and texts[at] not in known
        )
        if not missing[at]:
            interview.notes.append(f"{column.name}: {texts[at]} is kept as a label.")
    _note_missing(column, missing, interview)

    counts, distinct = np.bincount(column.codes, minlength=len(texts)), np.count_nonzero(~missing)
    cells = column.count(~missing)
    free_text = survey.is_id or distinct > max(_MOST_LABELS, cells / 2) or distinct == cells >= 10
    spellings: dict[str, list[int]] = defaultdict(list)
    for at in sorted(np.flatnonzero(~missing).tolist(), key=lambda at: (-counts[at], texts[at].swapcase())):
        spellings[texts[at] if free_text or exact else " ".join(texts[at].casefold().split())].append(at)
    keys, meanings = sorted(spellings), np.full(len(texts), np.nan)
    for code, key in enumerate(keys):
        meanings[spellings[key]] = code
    if merged := ["/".join(texts[at] for at in spellings[key]) for key in keys if len(spellings[key]) > 1]:
        interview.notes.append(f"{column.name}: spellings merged: {', '.join(merged[:6])}.")
    labels = tuple(texts[spellings[key][0]] for key in keys)
    return Attribute(column.name, Kind.STRING if free_text else Kind.NOMINAL, labels), meanings[column.codes]
