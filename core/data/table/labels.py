"""Reading a column as labels or free text."""

import re
from collections import defaultdict

import numpy as np

from ...arrays import Floats, Mask
from ...errors import quoted
from ...io.questions import Interview
from ..dataset import Attribute, Kind
from .column import unguarded
from .missing import ALWAYS_MISSING, DASH, MISSING_OR_LABEL, note_missing
from .survey import Survey

_MOST_LABELS = 50
_FEWEST_UNIQUE_TEXTS = 10
_PLUS = r"\(?(\d?\++|\+/?-|±)\)?"
_LATIN_WORD = re.compile("[A-Za-z]{2}")


def read_labels(survey: Survey, gap_spellings: set[str], interview: Interview) -> tuple[Attribute, Floats]:
    """`gap_spellings` are the ways, in lower case, in which the file's numbers and dates mark a missing value."""
    column = survey.column
    texts = [unguarded(text) for text in column.texts.to_pylist()]
    missing = _missing(survey, texts, gap_spellings, interview)
    note_missing(column, missing, interview)
    is_free_text = _is_free_text(survey, missing)
    if is_free_text and not survey.is_id and not column.is_ignored and not survey.expected:
        interview.notes.append(f"{quoted(column.name)} is read as free text, which only a text step learns from.")

    known = survey.expected.labels if survey.expected else ()
    case_matters = len(set(map(str.casefold, known))) < len(known)
    is_exact = is_free_text or case_matters or interview.given("case", column.name) == "keep"

    def key(text: str) -> str:
        # If the assumed encoding is wrong, two characters of another script may look like one letter in two cases.
        may_be_garbled = interview.assumed_encoding and not text.isascii() and not _LATIN_WORD.search(text)
        return text if is_exact or may_be_garbled else " ".join(text.casefold().split())

    # The commonest spelling comes first, and stands for the others.
    counts = np.bincount(column.codes, minlength=len(texts)).tolist()
    spellings: dict[str, list[int]] = defaultdict(list)
    for at in sorted(np.flatnonzero(~missing).tolist(), key=lambda at: (-counts[at], texts[at].swapcase())):
        spellings[key(texts[at])].append(at)
    groups = [spellings[each] for each in sorted(spellings)]
    codes = [np.nan] * len(texts)
    for code, group in enumerate(groups):
        for at in group:
            codes[at] = code
    if merged := ["/".join(texts[at] for at in group) for group in groups if len(group) > 1]:
        interview.notes.append(f"{column.name}: spellings merged: {', '.join(merged[:6])}.")
    labels = tuple(texts[group[0]] for group in groups)
    attribute = Attribute(column.name, Kind.STRING if is_free_text else Kind.NOMINAL, labels)
    return attribute, np.array(codes, np.float64)[column.codes]


def _is_free_text(survey: Survey, missing: Mask) -> bool:
    if survey.is_id or survey.column.declared is Kind.STRING:
        return True
    if survey.column.declared is Kind.NOMINAL:
        return False
    distinct = int(np.count_nonzero(~missing))
    cells = survey.column.count(~missing)
    return distinct > max(_MOST_LABELS, cells / 2) or distinct == cells >= _FEWEST_UNIQUE_TEXTS


def _missing(survey: Survey, texts: list[str], gap_spellings: set[str], interview: Interview) -> Mask:
    column = survey.column
    missing = column.matching(ALWAYS_MISSING).copy()
    for at in np.flatnonzero(column.matching(MISSING_OR_LABEL)).tolist():
        missing[at] = _marks_a_gap(survey, texts[at], gap_spellings, interview)
        if not missing[at]:
            interview.notes.append(f"{column.name}: {texts[at]} is kept as a label.")
    return missing


def _marks_a_gap(survey: Survey, text: str, gap_spellings: set[str], interview: Interview) -> bool:
    """Whether a text such as NA or - is a missing value, and not a label."""
    column = survey.column
    answer = interview.given("na-labels", column.name)
    is_known = survey.expected is not None and text in survey.expected.labels
    is_gap = text.casefold() in gap_spellings and not is_known
    if is_gap and re.fullmatch(DASH, text) and not survey.expected:
        if column.has(_PLUS):  # Beside +, it means negative.
            is_gap = False
        elif np.count_nonzero(~column.matching(f"{ALWAYS_MISSING}|{MISSING_OR_LABEL}")) == 1:
            # Beside a lone label, it may mean "no".
            question = f"{column.example(column.matching(DASH))} may be a label or a missing value."
            answer = interview.ask("na-labels", question, column.name)
    return answer == "missing" if answer else is_gap
