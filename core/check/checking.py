"""Running every check on a table."""

from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

from ..data import Dataset
from ..errors import InputError, counted
from .finding import Finding, Level
from .leaks import leaks
from .outcome import doubtful_outcome, guessed_positive
from .rows import copies_in_test_file, duplicates, repeated_patients
from .unmeasured import identifiers_and_dates
from .values import doubtful_values

_MOST_QUESTIONS_SHOWN = 20

_questions: WeakKeyDictionary[Dataset, list[Finding]] = WeakKeyDictionary()
"""They are asked for before every run, and a table never changes."""


def check(data: Dataset, test: Dataset | None = None) -> list[Finding]:
    """Look for what could make a result on this data wrong.

    Parameters
    ----------
    data : Dataset
        The table, after any edits. Nothing is asked about a column whose role a step has set.
    test : Dataset, optional
        A separate test file, to be searched for copies of the training rows.

    Returns
    -------
    list of Finding
        Questions first, then warnings, then what is handled already. Each has steps that settle it.

    Examples
    --------
    >>> from parelab.core.data.samples import breast_cancer
    >>> [finding for finding in check(breast_cancer()) if finding.level is Level.QUESTION]
    []
    """
    checks = (doubtful_outcome, guessed_positive, repeated_patients, leaks)
    findings = _run(data, *checks, identifiers_and_dates, duplicates, doubtful_values)
    if test is not None:
        findings += copies_in_test_file(data, test)
    return sorted(findings, key=lambda finding: list(Level).index(finding.level))


def open_questions(data: Dataset) -> list[Finding]:
    """The questions among `check`'s findings, which take less time to find."""
    if not data.roles.checked:
        return []
    if data not in _questions:
        findings = _run(data, doubtful_outcome, repeated_patients, leaks)
        _questions[data] = [each for each in findings if each.level is Level.QUESTION]
    return list(_questions[data])


def _run(data: Dataset, *checks: Callable[[Dataset], Iterable[Finding]]) -> list[Finding]:
    if data.reduced_by or not len(data):  # A reducer's rows are no sample to judge by.
        return []
    return [finding for each in checks for finding in each(data)]


def require_answers(name: str, questions: list[Finding], in_plan: bool = False) -> None:
    """Stop if there are questions on the data of this name, and say how to answer each."""
    if not questions:
        return
    lines = [f"{name}: the data check has {counted(len(questions), 'question')}."]
    for question in questions[:_MOST_QUESTIONS_SHOWN]:
        steps = " or ".join(f'"{fix.spec}"' for fix in question.fixes)
        lines.append(f"{question.text} Add {steps} to its steps." if in_plan else question.for_command_line())
    if len(questions) > _MOST_QUESTIONS_SHOWN:
        lines.append("`parelab check` lists the others.")
    raise InputError("\n".join(lines))
