"""Telling codes from quantities, as far as their spelling shows."""

import re

import numpy as np

from ...arrays import Mask
from ...io.questions import Interview
from .survey import Survey

_PADDED_OR_LONG = r"0\d+(\.\d+)?|\d{16,}"
_TRAILING_ZERO = r"\d+\.\d+0"
_ICD9 = r"\d{3}(\.\d{1,2})?"
_NAMED_ICD = re.compile(r"(?<![a-z])icd[-_ ]?9", re.IGNORECASE)
_NAMED_CODE = re.compile(r"(?<![a-z])(icd|dx|diag|code)", re.IGNORECASE)
_OPTIONS = r"\d{1,2}(, ?\d{1,2})*"
_FEW_CODES = 30


def holds_codes(survey: Survey, other_marks: set[str], interview: Interview) -> bool:
    """Whether a column that reads as numbers is one of labels. `other_marks` are the others' decimal marks."""
    column = survey.column
    if survey.expected or column.declared:
        return False
    answer = interview.given("codes", column.name)
    # An answer for the whole file settles the doubtful columns only, or every number would become a label.
    if interview.given_for_column("codes", column.name) == "labels":
        return True
    if answer != "numbers" and _are_surely_codes(survey):
        return True
    if (twins := _twins(survey)) is not None:
        if not answer and _NAMED_CODE.search(column.name):
            return True
        text = f"{column.example(twins)} is also written with fewer zeros, so these may be codes that differ."
    elif (lists := _option_lists(survey, other_marks)) is not None:
        if not answer and column.has(r".*,.*,.*|.*, .*"):  # No number is written so.
            return True
        text = f"{column.example(lists)} may be a list of ticked options or a number with a decimal comma."
    else:
        return False
    return interview.ask("codes", text, column.name) == "labels"


def _are_surely_codes(survey: Survey) -> bool:
    column = survey.column
    if column.has(_PADDED_OR_LONG) and column.matching(r"[\d.]+")[survey.numbers.valid].all():
        return True
    return bool(_NAMED_ICD.search(column.name) and survey.distinct and column.matching(_ICD9)[survey.present].all())


def _twins(survey: Survey) -> Mask | None:
    """Texts such as 345.10 beside 345.1, in a column whose values recur as codes do."""
    column = survey.column
    if survey.distinct > survey.cells / 2 or not column.has(_TRAILING_ZERO):
        return None
    if survey.distinct > _FEW_CODES and not column.matching(_ICD9)[survey.numbers.valid].all():
        return None
    texts = column.texts.to_pylist()
    known = set(texts)
    twins = column.matching(_TRAILING_ZERO) & np.array([text[:-1] in known for text in texts])
    return twins if column.count(twins) > 1 else None


def _option_lists(survey: Survey, other_marks: set[str]) -> Mask | None:
    """Texts such as 1,3, if each lists options in rising order, as forms export their tick boxes."""
    column = survey.column
    if survey.numbers.is_plain or not column.matching(_OPTIONS)[survey.present].all():
        return None
    lists = survey.present & ~column.matching(r"\d+")
    listed: set[int] = set()
    for text in column.chosen_texts(lists):
        options = [int(option) for option in text.split(",")]
        if options != sorted(set(options)) or ",0" in text:
            return None
        listed.update(options)
    alone = set(map(int, column.chosen_texts(survey.present & ~lists)))
    if "comma" in other_marks:
        return lists if listed <= alone else None
    return lists if "point" in other_marks or listed & alone else None
