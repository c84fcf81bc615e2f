"""What a user should know before trusting a score."""

import numpy as np

from ..check import open_questions
from ..check.outcome import guessed_positive
from ..data import Dataset
from ..errors import counted, quoted
from .protocols import CrossValidation, OnTraining, Protocol

NOT_VALID = (
    "NOT VALID: these rows were chosen by a reducer, so they are no sample of the population, and a score on "
    "them says nothing about new cases. Test on a separate, unreduced file."
)
OPEN_QUESTION = "The data check's questions were not answered."
UNLESS_NEW = "The scores are optimistic if the model was trained on any of these patients."
_ENOUGH_SPLITS = 5


def is_optimistic(note: str) -> bool:
    """Whether the note says that test rows were trained on. Each such note ends alike, in saved projects too."""
    return note.endswith(" are optimistic.")


def unused_rows(data: Dataset, kind: str = "") -> list[str]:
    unused = len(data) - int(np.count_nonzero((data.classes >= 0) & (data.weights > 0)))
    return [f"Left out for lack of an outcome or a weight: {counted(unused, f'{kind}row')}."] if unused else []


def cautions(data: Dataset, test: Dataset, protocol: Protocol) -> list[str]:
    notes = [NOT_VALID] if test.reduced_by else []
    if isinstance(protocol, OnTraining):
        notes.append("Scores on the training rows are optimistic.")
    if data.roles.checked:
        notes += [finding.text for finding in guessed_positive(data)]
    if questions := open_questions(data):
        notes += [OPEN_QUESTION, *(question.text for question in questions)]
    counts = data.class_counts()
    rarest = int(np.where(counts > 0, counts, len(data)).argmin())
    if isinstance(protocol, CrossValidation) and counts[rarest] < protocol.folds:
        advice = f" {counts[rarest]} folds would test it in each." if counts[rarest] > 1 else ""
        notes.append(
            f"The class {quoted(data.outcome.labels[rarest])} has fewer rows ({counts[rarest]}) than there are "
            f"folds ({protocol.folds}), so some folds test none of it.{advice}"
        )
    return notes


def advice_on_folds(protocol: Protocol) -> str:
    """A few splits tell the luck of training so roughly that a good model's interval may reach guessing."""
    if isinstance(protocol, CrossValidation) and protocol.folds * protocol.repeats < _ENOUGH_SPLITS:
        return f"With only {protocol.folds} folds, the intervals can be too wide to tell. Use 10."
    return ""


def condensed(by_split: list[list[str]]) -> list[str]:
    """Of notes that differ only in their numbers, the first, and how many splits had one."""
    kinds: dict[str, list[tuple[int, str]]] = {}
    for split, notes in enumerate(by_split):
        for note in notes:
            kinds.setdefault("".join(filter(str.isalpha, note)), []).append((split, note))
    summaries = []
    for found in kinds.values():
        splits = {split for split, _ in found}
        wordings = {note for _, note in found}
        where = f"In {len(splits)} of {len(by_split)} folds: " if len(splits) < len(by_split) else ""
        summaries.append(where + found[0][1] + (" Other folds differ." if len(wordings) > 1 else ""))
    return summaries
