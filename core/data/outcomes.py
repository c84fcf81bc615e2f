"""Guessing the outcome and its positive class, until the user says."""

import re

import numpy as np

from ..arrays import Ints
from ..errors import quoted
from .dataset import Attribute, Dataset, Kind
from .serials import is_serial_number
from .words import words_of

MOST_NUMBERED_CLASSES = 30
WORD_COUNT = "counts a word"

_FEWEST_ROWS = 10
_FEWEST_WORD_COLUMNS = 20
_OUTCOME_NAMES = ("outcome", "class", "target", "label")
_OUTCOME_WORDS = {*_OUTCOME_NAMES, "diagnosis", "died", "death", "dead", "survived", "mortality", "event", "result"}
_FORM_STATES = {"0", "1", "2", "incomplete", "unverified", "complete"}

_POSITIVE_WORDS = {"1", "yes", "y", "true", "positive", "pos", "+", "present"}
_NEGATIVE = re.compile(r"0|n|false|no([-_ nt].*)?|neg(ative)?|benign|healthy|normal|control|absent|well")
_POSITIVE_OF_TWO = re.compile(r"po[sz]iti\w+|dead|died|death|deceased|expired|malignant|case|si|sim|oui|ja")
_NEGATIVE_OF_TWO = re.compile(r"negati\w+|alive|live[ds]?|living|surviv(ed|or)|censored|nein|nee|nao")
_NEGATIONS = ("no", "non", "not", "un", "without")


def is_form_status(data: Dataset, attribute: Attribute) -> bool:
    """REDCap ends each form with a column that says whether the form was filled in."""
    if not attribute.name.casefold().endswith(("_complete", "complete?")):
        return False
    values = np.unique(data.column(attribute.name))
    return all(attribute.text(value).casefold() in _FORM_STATES for value in values[~np.isnan(values)])


def _are_word_counts(data: Dataset, attribute: Attribute) -> bool:
    """Whether it ends a long run of columns that hold mostly zeros."""
    position = data.index(attribute.name)
    run = data.attributes[max(0, position - _FEWEST_WORD_COLUMNS) : position + 1]
    if len(run) <= _FEWEST_WORD_COLUMNS or attribute.kind is not Kind.NUMERIC or _is_named_as_outcome(attribute):
        return False
    zeros = [np.mean(data.column(each.name) == 0) for each in run]
    return bool(np.median(zeros) > 0.7 and zeros[-1] > 0.5)


def why_no_outcome(data: Dataset, attribute: Attribute) -> str:
    """What keeps the column from being the default outcome; empty if nothing does."""
    if is_form_status(data, attribute):
        return "says only whether a form was completed"
    if len(data) < _FEWEST_ROWS:
        return ""
    values = data.column(attribute.name)
    known = values[~np.isnan(values)]
    if len(known) < len(values) / 4 and not _is_named_as_outcome(attribute):
        return "is nearly empty"
    if attribute.is_coded and _is_free_text(attribute, len(np.unique(known)), len(known)):
        return "is free text"
    if attribute.kind is Kind.DATE:
        return "holds dates"
    if is_serial_number(data, attribute):
        return "is a serial number"
    return WORD_COUNT if _are_word_counts(data, attribute) else ""


def _is_free_text(attribute: Attribute, distinct: int, known: int) -> bool:
    if attribute.kind is Kind.STRING:
        return distinct > min(MOST_NUMBERED_CLASSES, known / 2)
    return distinct > max(_FEWEST_ROWS, known / 2) and not _is_named_as_outcome(attribute)


def _is_named_as_outcome(attribute: Attribute) -> bool:
    return attribute.name in ("y", "Y") or not _OUTCOME_WORDS.isdisjoint(words_of(attribute.name).split())


def possible_outcomes(data: Dataset) -> list[Attribute]:
    """The columns that could hold classes, the likeliest first: those named as outcomes, then from the last."""
    columns = [each for each in data.attributes if each.name not in (data.roles.patient, *data.roles.ignored)]
    classes = [each for each in columns if each.kind is Kind.NOMINAL and 2 <= len(each.labels) <= MOST_NUMBERED_CLASSES]
    classes += [each for each in columns if each.kind is Kind.NUMERIC and _is_named_as_outcome(each)]
    classes.sort(key=lambda each: (_is_named_as_outcome(each), each.is_coded, data.index(each.name)), reverse=True)
    return [each for each in classes[:10] if not why_no_outcome(data, each)]


def outcome_rivals(data: Dataset) -> list[str]:
    """Columns with as good a claim as an outcome that the user did not choose."""
    name = data.roles.outcome
    if name is None or name in data.roles.confirmed or _is_named_as_outcome(data.attribute(name)):
        return []
    others = [each.name for each in possible_outcomes(data) if each.name != name]
    if name in data.roles.guessed:
        return others
    return [other for other in others if other.casefold() in _OUTCOME_NAMES and data.attribute(other).is_coded]


def likely_outcome(data: Dataset) -> str | None:
    """To offer as a table's outcome: a column that is named as one, else the default."""
    named = [each for each in data.attributes if each.name.casefold() in (*_OUTCOME_NAMES, "diagnosis")]
    usable = [each.name for each in named if not why_no_outcome(data, each)]
    return usable[-1] if usable and data.roles.outcome not in data.roles.confirmed else data.roles.outcome


def positive_class(data: Dataset, counts: Ints | None = None) -> int:
    """The class chosen as positive; failing that one named like "yes" or opposite "no", or else the rarest.

    `counts` are the rows of each class in the file, if the data is a sample in other proportions.
    """
    evident = _evident_positive(data)
    if evident is not None:
        return evident
    counts = data.class_counts() if counts is None else counts
    return int(np.where(counts > 0, counts, np.inf).argmin())


def positive_is_guessed(data: Dataset) -> bool:
    """Whether, of two classes, the rarer is positive for want of anything better."""
    return len(data.outcome.labels) == 2 and _evident_positive(data) is None


def _evident_positive(data: Dataset) -> int | None:
    if data.roles.positive in data.outcome.labels:
        return data.outcome.labels.index(data.roles.positive)
    labels = [label.casefold() for label in data.outcome.labels]
    is_pair = len(labels) == 2 and data.roles.checked
    if is_pair and set(labels) == {"1", "2"}:  # As often "1 alive, 2 dead" as "1 yes, 2 no".
        return None
    readings = [
        [label.split("_")[-1] in _POSITIVE_WORDS for label in labels],
        [not _NEGATIVE.fullmatch(label) for label in labels],
    ]
    if is_pair:
        first, second = map(words_of, labels)
        readings += [
            [bool(_POSITIVE_OF_TWO.fullmatch(words)) for words in (first, second)],
            [not _NEGATIVE_OF_TWO.fullmatch(words) for words in (first, second)],
            [_negates(second, first), _negates(first, second)],
        ]
    return next((reading.index(True) for reading in readings if sum(reading) == 1), None)


def _negates(words: str, other: str) -> bool:
    """As "unchecked" does "checked"."""
    return any(words.replace(" ", "") == negation + other.replace(" ", "") for negation in _NEGATIONS)


def outcome_named(outcome: str, positive: str) -> str:
    return f"Outcome {quoted(outcome)}, positive class {quoted(positive)}"


def outcome_in_words(data: Dataset) -> str:
    return outcome_named(data.outcome.name, data.outcome.labels[positive_class(data)])
