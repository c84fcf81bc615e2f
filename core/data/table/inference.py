"""Deciding what each column of text holds, with what the rest of the file shows."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Mask
from ...errors import InputError, counted
from ...io.questions import Habits, Interview
from ..dataset import Attribute, Kind
from ..matching import column_positions
from .codes import holds_codes
from .column import Column
from .labels import read_labels
from .missing import MISSING_OR_LABEL, note_missing
from .pairs import split_pairs
from .quantities import read_quantity
from .survey import Survey


class _Conventions:
    """How the file writes numbers, dates and gaps, going by the cells that leave no doubt."""

    def __init__(self, surveys: list[Survey], point_is_decimal: bool) -> None:
        self.point_is_decimal = point_is_decimal
        measured = [survey for survey in surveys if survey.kind is not Kind.NOMINAL]
        self._marks: dict[Survey, set[str]] = {}
        if not point_is_decimal or not all(survey.numbers.is_plain for survey in measured):
            self._marks = {survey: survey.numbers.marks() for survey in measured}
        self._mark_counts = Counter(mark for marks in self._marks.values() for mark in marks)
        self.decimal_marks = set(self._mark_counts)
        self.date_orders: set[str] = set()
        self.gap_spellings: set[str] = set()
        for survey in measured:
            if not survey.numbers.is_plain:
                self.date_orders |= survey.moments.orders
            if survey.distinct < len(survey.present):
                gaps = survey.column.chosen_texts(survey.column.matching(MISSING_OR_LABEL))
                self.gap_spellings.update(map(str.casefold, gaps))

    @property
    def habits(self) -> Habits:
        return {"decimal": self.decimal_marks, "dates": self.date_orders, "gaps": self.gap_spellings}

    def follow(self, sample: Habits, surveys: list[Survey], interview: Interview) -> None:
        """Read a piece of a file as its sample was read. Earlier pieces have been, so no cell may contradict it."""
        for survey in surveys:
            if survey.kind is Kind.DATE:
                _refuse_others("dates", survey.moments.needing(), survey.column, sample, interview)
            elif survey.kind is Kind.NUMERIC and not survey.column.declared:
                _refuse_others("decimal", survey.numbers.needing(), survey.column, sample, interview)
        self.decimal_marks = sample["decimal"] or self.decimal_marks
        self.date_orders = sample["dates"]
        self.gap_spellings = sample["gaps"]

    def marks_of_others(self, survey: Survey) -> set[str]:
        """The decimal marks of the columns other than this one."""
        if survey not in self._marks:
            return self.decimal_marks
        return set(self._mark_counts - Counter(self._marks[survey]))


def _refuse_others(topic: str, needing: dict[str, Mask], column: Column, sample: Habits, interview: Interview) -> None:
    answer = interview.given_for_column(topic, column.name)
    ways = {answer} if answer else sample[topic] or {interview.given(topic) or ""}
    if len(ways) != 1 or (way := next(iter(ways))) not in needing:
        return
    for other, texts in needing.items():
        if other != way and texts.any():
            raise InputError(
                f"{column.example(texts)} cannot be read with --{topic} {way}, as the file's sample was. "
                "Write the column in one way throughout."
            )


def infer_columns(
    columns: list[Column], expected: Sequence[Attribute], point_is_decimal: bool, interview: Interview
) -> tuple[list[Attribute], Floats]:
    """Each column's attribute, and the values of all. One that is `expected` takes its type from there."""
    names = {column.name for column in columns}
    expected_names = [attribute.name for attribute in expected]
    wanted = set(expected_names)
    columns = [part for column in columns for part in split_pairs(column, names, wanted, interview)]

    expected_at: dict[int | None, Attribute] = {}
    for attribute, at in zip(expected, column_positions([c.name for c in columns], expected_names), strict=True):
        if at is not None and (at not in expected_at or attribute.name == columns[at].name):
            expected_at[at] = attribute
    surveys = [Survey(column, expected_at.get(at)) for at, column in enumerate(columns)]
    conventions = _Conventions(surveys, point_is_decimal)
    interview.shown = conventions.habits
    if interview.settled:
        conventions.follow(interview.settled, surveys, interview)
    attributes = []
    values = np.empty((len(columns[0].codes) if columns else 0, len(columns)), order="F")
    for at, survey in enumerate(surveys):  # Straight into place: a list of columns would double the memory.
        attribute, values[:, at] = _read(survey, conventions, interview)
        attributes.append(attribute)
    return attributes, values


def _read(survey: Survey, conventions: _Conventions, interview: Interview) -> tuple[Attribute, Floats]:
    column = survey.column
    if _holds_labels(survey, conventions, interview):
        return read_labels(survey, conventions.gap_spellings, interview)
    if survey.kind is Kind.DATE:
        note_missing(column, ~survey.present, interview)
        dates = survey.moments.values(conventions.date_orders, interview)
        return Attribute(column.name, Kind.DATE), dates[column.codes]
    values = survey.numbers.values(conventions.decimal_marks, conventions.point_is_decimal, interview)
    return read_quantity(survey, values, interview)


def _holds_labels(survey: Survey, conventions: _Conventions, interview: Interview) -> bool:
    if survey.kind is Kind.NOMINAL or survey.is_id:
        return True
    if survey.kind is Kind.NUMERIC:
        if holds_codes(survey, conventions.marks_of_others(survey), interview):
            return True
        if survey.numbers.is_plain and not interview.given_for_column("text", survey.column.name):
            return False
    return _text_makes_labels(survey, interview)


def _text_makes_labels(survey: Survey, interview: Interview) -> bool:
    """Ask about any text among numbers or dates. Either it is missing, or the whole column is one of labels."""
    column = survey.column
    is_date = survey.kind is Kind.DATE
    stray = survey.present & ~(survey.moments.valid if is_date else survey.numbers.valid)
    if not stray.any():
        return not survey.expected and interview.given_for_column("text", column.name) == "labels"
    count = column.count(stray)
    others = "most" if 2 * count <= survey.cells else "the rest"
    noun = "date" if is_date else "number"
    text = f"{column.example(stray)} is not a {noun}, unlike {others} of the column ({count} such)."
    if interview.ask("text", text, column.name) == "labels":
        return True
    interview.notes.append(f"{column.name}: text read as missing in {counted(count, 'cell')}.")
    return False
