"""Stratified folds and hold-outs that never part one patient's rows, or a row from its copies."""

import numpy as np

from ..arrays import Ints
from ..errors import InputError
from .dataset import Dataset
from .groups import groups_of, has_groups

Split = tuple[Ints, Ints]
"""Training rows and test rows."""


def _shuffled_groups(data: Dataset, random: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """Each row's group, the groups shuffled within class, and their classes."""
    group_of = groups_of(data)
    classes = data.classes
    if has_groups(data):
        # A patient with several outcomes counts under the rarest, which most needs spreading out.
        rarity = np.argsort(np.argsort(data.class_counts(), kind="stable"))
        classes = np.full(group_of.max() + 1, len(rarity))
        np.minimum.at(classes, group_of, rarity[data.classes])
    order = random.permutation(len(classes))
    order = order[np.argsort(classes[order].astype(np.int16), kind="stable")]
    return group_of, order, classes[order]


def _split(tested: np.ndarray) -> Split:
    return np.flatnonzero(~tested), np.flatnonzero(tested)


def folds(data: Dataset, count: int, random: np.random.Generator) -> list[Split]:
    group_of, order, _ = _shuffled_groups(data, random)
    if count > len(order):
        units = "patients" if data.roles.patient else "rows with an outcome"
        raise InputError(f"{count} folds need at least {count} {units}; there are {len(order)}. Use fewer folds.")
    fold_of = np.empty(len(order), np.intp)
    fold_of[order] = np.arange(len(order)) % count
    return [_split((fold_of == fold)[group_of]) for fold in range(count)]


def holdout(data: Dataset, training_share: float, random: np.random.Generator) -> Split:
    """Every class keeps at least one group for training."""
    group_of, order, classes = _shuffled_groups(data, random)
    _, starts, sizes = np.unique(classes, return_index=True, return_counts=True)
    trained = np.maximum(1, np.diff(np.round(np.cumsum(sizes) * training_share), prepend=0))
    tested = np.empty(len(order), bool)
    tested[order] = np.arange(len(order)) >= np.repeat(starts + trained, sizes)
    if not tested.any():
        raise InputError(f"Training on {training_share:.0%} of {len(data)} rows leaves none to test on.")
    return _split(tested[group_of])


def sample_of(data: Dataset, rows: int, random: np.random.Generator) -> Dataset:
    """About this many rows, of whole patients; or the data itself, if it has not many more."""
    return data.take(holdout(data, rows / len(data), random)[0]) if len(data) > 1.2 * rows else data
