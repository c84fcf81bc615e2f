"""What a user should know before trusting a score."""

import numpy as np

from ..data import Dataset
from ..errors import counted, quoted
from .protocols import CrossValidation, OnTraining, Protocol

NOT_VALID = (
    "NOT VALID: these rows were chosen by a reducer, so they are no sample of the population, and a score on "
    "them says nothing about new cases. Test on a separate, unreduced file."
)


def unused_rows(data: Dataset, kind: str = "") -> list[str]:
    unused = len(data) - int(np.count_nonzero((data.classes >= 0) & (data.weights > 0)))
    return [f"Left out for lack of an outcome or a weight: {counted(unused, f'{kind}row')}."] if unused else []


def cautions(data: Dataset, test: Dataset, protocol: Protocol) -> list[str]:
    notes = [NOT_VALID] if test.reduced_by else []
    if isinstance(protocol, OnTraining):
        notes.append("Scores on the training rows are optimistic.")
    counts = data.class_counts()
    rarest = int(np.where(counts > 0, counts, len(data)).argmin())
    if isinstance(protocol, CrossValidation) and counts[rarest] < protocol.folds:
        advice = f" {counts[rarest]} folds would test it in each." if counts[rarest] > 1 else ""
        notes.append(
            f"The class {quoted(data.outcome.labels[rarest])} has fewer rows ({counts[rarest]}) than there are "
            f"folds ({protocol.folds}), so some folds test none of it.{advice}"
        )
    return notes


def condensed(notes: list[str]) -> list[str]:
    """Of notes that differ only in their numbers from fold to fold, the first."""
    kinds: dict[str, list[str]] = {}
    for note in notes:
        kinds.setdefault("".join(filter(str.isalpha, note)), []).append(note)
    return [same[0] + (" Other folds differ." if len(set(same)) > 1 else "") for same in kinds.values()]
