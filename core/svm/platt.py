"""`SVC`'s probabilities, found as LIBSVM finds them: a sigmoid for each pair of classes, and pairwise coupling.

It differs for tiny classes, where LIBSVM's probabilities can contradict its decisions. Here no fold lacks a class,
and a sigmoid always rises.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from ..arrays import Floats, Ints
from ..progress import part
from ..runtime.parallel import cache_sized
from .machine import OneAgainstOne, all_pairs

_FOLDS = 5
_SUREST = 16.0
"""The largest log-odds within a pair. Coupling needs every class to be possible."""


@dataclass(frozen=True, eq=False)
class Sigmoids:
    """For each pair, the log-odds of its first class are `slope` × the decision + `offset`."""

    slopes: Floats
    offsets: Floats

    @classmethod
    def fit(cls, decisions: Floats, classes: Ints, weights: Floats) -> Sigmoids:
        """`decisions` are those of `held_out_decisions`."""
        from ..scoring.calibration import Calibration

        members = [np.flatnonzero((classes == own) & (weights > 0)) for own in range(decisions.shape[1])]
        sigmoids = []
        for first, second in all_pairs(len(members)):
            rows = np.append(members[first], members[second])
            is_first = classes[rows] == first
            if is_first.all() or not is_first.any():  # A class that had no weight loses.
                sigmoids.append((0.0, _SUREST if is_first.any() else -_SUREST))
                continue
            scores = np.zeros((len(rows), 2))
            scores[:, 1] = decisions[rows, np.where(is_first, second, first)]
            fitted = Calibration.fit(scores, is_first.astype(int), weights[rows], patients=rows, straight=True)
            sigmoids.append((fitted.slopes[0], fitted.offsets[1] - fitted.offsets[0]))
        return cls(*np.transpose(sigmoids))

    def probabilities(self, machine: OneAgainstOne, matrix: Any) -> Floats:
        """Shaped (rows, classes)."""
        class_count = len(machine.counts)
        pieces = []
        for piece in machine.pieces(matrix.shape[0]):
            log_odds = np.clip(self.slopes * machine.decisions(matrix[piece]) + self.offsets, -_SUREST, _SUREST)
            pieces += [_coupled(log_odds[rows], class_count) for rows in cache_sized(len(log_odds), class_count**2)]
        return np.vstack(pieces)


def held_out_decisions(
    train: Callable[[Floats], OneAgainstOne], matrix: Any, classes: Ints, costs: Floats, random: np.random.RandomState
) -> Floats:
    """Each row's decision in its pair with each other class, by cross-validation. `train` takes each row's cost."""
    class_count = classes.max() + 1
    rows = random.permutation(np.flatnonzero(costs > 0))
    rows = rows[np.argsort(classes[rows], kind="stable")]
    fold_of = np.full(len(classes), -1)
    fold_of[rows] = np.arange(len(rows)) % _FOLDS
    is_only_row = np.bincount(classes[rows], minlength=class_count)[classes] == 1

    first, second = all_pairs(class_count).T
    pair_of = np.zeros((class_count, class_count), int)
    pair_of[first, second] = pair_of[second, first] = np.arange(len(first))
    decisions = np.zeros((len(classes), class_count))
    for fold in range(min(_FOLDS, len(rows))):
        is_tested = fold_of == fold
        with part("Calibrating probabilities", fold, _FOLDS):
            machine = train(np.where(is_tested & ~is_only_row, 0, costs))
        tested = np.flatnonzero(is_tested)
        for piece in machine.pieces(len(tested)):
            some = tested[piece]
            decisions[some] = np.take_along_axis(machine.decisions(matrix[some]), pair_of[classes[some]], axis=1)
    return decisions


def _coupled(log_odds: Floats, class_count: int) -> Floats:
    """Wu, Lin and Weng's second method: minimise Σ (r[j, i]·p[i] − r[i, j]·p[j])² subject to Σp = 1.

    r[i, j] is the probability of class i within its pair with j.
    """
    if class_count == 2:
        return np.asarray(expit(log_odds * [1, -1]))
    first, second = all_pairs(class_count).T
    own = np.arange(class_count)
    r = np.zeros((len(log_odds), class_count, class_count))
    r[:, first, second] = expit(log_odds)
    r[:, second, first] = expit(-log_odds)
    # The last line and column are the constraint's.
    system = np.ones((len(r), class_count + 1, class_count + 1))
    system[:, :-1, :-1] = -r * r.transpose(0, 2, 1)
    system[:, own, own] = np.square(r).sum(axis=1)
    system[:, -1, -1] = 0
    solution = np.linalg.solve(system, np.eye(class_count + 1)[-1])
    return np.maximum(solution[:, :-1], np.finfo(float).tiny)
