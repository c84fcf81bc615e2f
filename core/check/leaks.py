"""Columns that give the outcome away, because they were recorded with it or after it.

A measurement that separates the classes may just be a good test, so it gets a warning. It takes a category, or the
mere presence of a value, that matches a class almost row for row to raise a question.
"""

import re
from collections.abc import Iterator

import numpy as np

from ..arrays import Array, Floats
from ..data import Attribute, Dataset
from ..data.words import words_of
from ..errors import quoted
from .contingency import Contingency, cutoff_skill, examined_predictors, lookup_skill, marker_skill, sampled_rows
from .finding import Finding, Level, role_fix
from .outcome import has_usable_outcome

_FEWEST_ROWS = 20
_ROWS_TO_PROVE_A_COPY = 30
_ROWS_TO_PROVE_A_RULE = 300
"""In a copy, one value marks a class. A rule needs several values for each class."""
_MOST_CODES = 50
_FEWEST_CASES = 5
_FEW_CLASSES = 8
"""Among more classes, some are apt to be easy, so a column must give them all."""
_SMALLEST_CLASS = 0.05
_CERTAIN = 0.95
_STRONG = 0.9
_NOTABLE = 0.4
"""These three are values of Youden's J."""
_FOLLOW_UP = re.compile(
    r"(time|days|months|years|t)|.*\b(follow ?up|fu ?time|surv(ival)? ?(time|days|months)|(time|days|months) to)\b.*"
)
_SURPRISE = 100
"""Minus the natural logarithm of the chance that so many rows would all be of one class."""


def leaks(data: Dataset) -> Iterator[Finding]:
    if not has_usable_outcome(data) or len(rows := sampled_rows(data)) < _FEWEST_ROWS:
        return
    classes = data.classes[rows]
    totals = data.class_counts(rows)
    if np.count_nonzero(totals >= _FEWEST_CASES) < 2:
        return
    for attribute in examined_predictors(data):
        name = attribute.name
        if name in data.roles.confirmed:
            continue
        table = Contingency.of(data.column(name)[rows], classes, len(totals))
        is_certain, evidence = _evidence(data, attribute, table, totals)
        if evidence:
            level = Level.QUESTION if is_certain and len(data.predictors) > 1 else Level.WARNING
            text = f"{quoted(name)} {evidence}. Is it known at the time when a prediction is needed?"
            fixes = (role_fix("No, ignore it", "ignored", name), role_fix("Yes, keep it", "predictor", name))
            yield Finding("leak", level, (name,), text, fixes)


def _evidence(data: Dataset, attribute: Attribute, table: Contingency, totals: Array) -> tuple[bool, str]:
    """Whether the column is almost surely a leak, and what it gives away; empty if it gives nothing away."""
    classes = int(np.count_nonzero(totals))
    is_category = attribute.is_coded or len(table.counts) <= max(classes, 3)
    counts = table.with_missing if is_category else table.presence
    skill, given = _best(data, lookup_skill(counts), totals)
    if skill >= _STRONG:
        is_copy = _best(data, marker_skill(counts), totals)[0] >= _CERTAIN
        is_certain = skill >= _CERTAIN and totals.sum() >= (_ROWS_TO_PROVE_A_COPY if is_copy else _ROWS_TO_PROVE_A_RULE)
        how = "alone" if is_category else "alone, by having a value or none,"
        return bool(is_certain), f"{how} gives {given} {_how_well(skill)}"
    if not attribute.is_coded:
        skill = _overall(np.maximum(cutoff_skill(table), lookup_skill(table.with_missing)), totals)
        gives = f"gives the outcome {quoted(data.outcome.name)} {_how_well(skill)}"
        if skill >= _STRONG:
            return False, f"alone {gives}"
        if skill >= _NOTABLE and _FOLLOW_UP.fullmatch(words_of(attribute.name)):
            return False, f"looks like a follow-up time, which ends with the outcome. Alone, it {gives}"
    return False, _deciding_values(data, table, totals) if attribute.is_coded or len(
        table.counts
    ) <= _MOST_CODES else ""


def _how_well(skill: float) -> str:
    return f"with a balanced accuracy of {(1 + skill) / 2:.0%}"


def _overall(skills: Floats, totals: Array) -> float:
    return float(skills[totals >= _FEWEST_CASES].mean())


def _best(data: Dataset, skills: Floats, totals: Array) -> tuple[float, str]:
    """The skill at the whole outcome or, failing that, at one large class; and which it is."""
    overall = _overall(skills, totals)
    shares = totals / totals.sum()
    is_large = (totals >= _FEWEST_CASES) & (shares >= _SMALLEST_CLASS) & (shares <= 1 - _SMALLEST_CLASS)
    if overall >= _CERTAIN or not 2 < np.count_nonzero(totals) <= _FEW_CLASSES or not is_large.any():
        return overall, f"the outcome {quoted(data.outcome.name)}"
    best = int(np.where(is_large, skills, -1).argmax())
    return float(skills[best]), f"the class {quoted(data.outcome.labels[best])} of {quoted(data.outcome.name)}"


def _deciding_values(data: Dataset, table: Contingency, totals: Array) -> str:
    """Values whose rows all have one outcome, as "discharged dead" rules out a readmission."""
    if np.count_nonzero(totals) > _FEW_CLASSES or not len(table.counts):
        return ""
    sizes = table.counts.sum(axis=1)
    commonest = table.counts.argmax(axis=1)
    is_pure = table.counts.max(axis=1) >= 0.995 * sizes
    surprise = -sizes * np.log(totals[commonest] / totals.sum()) * is_pure
    value = int(surprise.argmax())
    if surprise[value] < _SURPRISE:
        return ""
    label = quoted(data.outcome.labels[commonest[value]])
    share = sizes[value] / totals.sum()
    return f"has a value, in {share:.1%} of the rows, with which the outcome is nearly always {label}"
