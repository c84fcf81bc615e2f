"""Guessing the outcome and its positive class, until the user says."""

import re

import numpy as np

from ..errors import quoted
from .dataset import Dataset

_NEGATIVE = re.compile(r"0|n|false|no([-_ nt].*)?|neg(ative)?|benign|healthy|normal|control|absent|well")


_POSITIVE_WORDS = {"1", "yes", "y", "true", "positive", "pos", "+", "present"}


def likely_outcome(data: Dataset) -> str | None:
    """To offer as a table's outcome: a column that is named as one, else the last."""
    named = [
        a.name for a in data.attributes if a.name.casefold() in ("outcome", "class", "target", "label", "diagnosis")
    ]
    return named[-1] if named else data.roles.outcome


def positive_class(data: Dataset) -> int:
    """The class chosen as positive; failing that one named like "yes" or opposite "no", or else the rarest."""
    labels = data.outcome.labels
    if data.roles.positive in labels:
        return labels.index(data.roles.positive)
    named = [code for code, label in enumerate(labels) if label.casefold().split("_")[-1] in _POSITIVE_WORDS]
    if len(named) != 1:
        named = [code for code, label in enumerate(labels) if not _NEGATIVE.fullmatch(label.casefold())]
    counts = data.class_counts()
    return named[0] if len(named) == 1 else int(np.where(counts > 0, counts, len(data) + 1).argmin())


def outcome_named(outcome: str, positive: str) -> str:
    return f"Outcome {quoted(outcome)}, positive class {quoted(positive)}"


def outcome_in_words(data: Dataset) -> str:
    return outcome_named(data.outcome.name, data.outcome.labels[positive_class(data)])
