"""Holding some of the training rows out, to choose between candidates without touching the test rows."""

import math

import numpy as np

from ..arrays import Ints
from ..data import Dataset
from ..data.groups import has_groups
from ..data.splits import Split, folds
from ..scoring.held_out import patients_of

_RARE = 0.5
"""A class is rare if it weighs less than this share of the commonest."""


def has_rare_class(data: Dataset) -> bool:
    totals = data.class_weights()
    return bool(totals[totals > 0].min() < _RARE * totals.max())


def patients_by_class(data: Dataset) -> Ints:
    """How many patients have a row of each class that is present."""
    count = len(data.outcome.labels)
    if not has_groups(data):
        patients = data.class_counts()
    else:
        patients = np.bincount(np.unique(patients_of(data) * count + data.classes) % count)
    return patients[patients > 0]


def minority_patients(data: Dataset) -> int:
    """The patients beside those of the commonest class. They limit what can be learned, or told from noise."""
    patients = patients_by_class(data)
    return int(patients.sum() - patients.max())


def can_hold_out(data: Dataset, fold_count: int) -> bool:
    """Whether at least two classes have a patient for each fold."""
    return int(np.count_nonzero(patients_by_class(data) >= fold_count)) >= 2


def validation_splits(
    data: Dataset, fold_count: int, enough: int, random: np.random.Generator, least: int = 1
) -> list[Split]:
    """As many of the folds as it takes to hold out `enough` patients beside those of the commonest class."""
    per_fold = minority_patients(data) / fold_count
    splits = folds(data, fold_count, random)
    usable = [split for split in splits if np.count_nonzero(data.class_counts(split[0])) > 1]
    return usable[: max(least, math.ceil(enough / per_fold))]


def thinned(data: Dataset, rows: Ints, most: int, balanced: bool, random: np.random.Generator) -> Ints:
    """About `most` of the rows, in their order. If `balanced`, a rare class keeps all that it can."""
    if len(rows) <= most:
        return rows
    counts = data.class_counts(rows)
    if balanced:
        shares = np.zeros(len(counts))
        for rank, code in enumerate(np.argsort(counts)):  # What a small class cannot use goes to the larger ones.
            shares[code] = min(counts[code], (most - shares.sum()) / (len(counts) - rank))
    else:
        shares = counts * most / len(rows)
    classes = data.classes[rows]
    drawn = [random.permutation(rows[classes == code])[: math.ceil(share)] for code, share in enumerate(shares)]
    return np.sort(np.concatenate(drawn))
