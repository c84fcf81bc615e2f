"""Swapping a few kept rows for those that a second SVM lacks, at the least cost to the SVM that they are for."""

import math
from typing import cast

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..arrays.matrices import SparseMatrix
from ..classify import Predictor
from ..classify.svm_predictor import SvmPredictor
from ..svm.margins import margins_under
from .base import Reduction, Task
from .class_ranks import across_classes, rank_in_class
from .margin_selection import Selection
from .representatives import class_totalled, real_rows

_SHARE = 0.06
"""Of the kept rows, in one swap. An unweighted SVM follows the class counts, so larger steps overshoot."""
_DEEP = 2.0
"""Newcomers are sought up to this margin, since rows deep inside their class are what a small C follows."""
_OUTLYING = 5.0
"""In standard deviations of all the rows."""
_SPACING = 8
"""One in so many of the worst fitted rows is taken, as the very worst are alike or are outliers."""
_MOST_SHARES = 1.4
"""Of the newcomers, for one class. If it got them all, the boundary would swing to the other side and back."""


def swapped(
    selection: Selection, rows: Reduction, first: Reduction, lagging: Predictor, weighted: bool, keep_support: bool
) -> Reduction | None:
    """The rows, with a few that remain of the `first` swapped. None if no more can be.

    `lagging` is the second SVM, trained on `rows`. With `keep_support`, no support vector of the task's SVM leaves.
    """
    assert rows.kept is not None
    assert first.kept is not None
    task = selection.task
    classes = rows.data.classes
    pull = _pull(task, rows)
    is_anchor = _least_of_each_class(pull, classes)  # It stays, so that no class is lost.
    may_leave = np.isin(rows.kept, first.kept) & ~is_anchor
    if keep_support:
        may_leave &= pull == 0
    # An outlier would set the scale of its column for a tool that sees only these rows, so a weak one leaves first.
    is_weak_outlier = _is_outlier(task, rows.kept) & (pull <= np.median(pull[pull > 0]))
    least_needed_first = np.lexsort((-_margins(selection, lagging, rows.kept), pull, ~is_weak_outlier))
    spare = least_needed_first[may_leave[least_needed_first]]
    leaving = spare[across_classes(classes[spare], math.ceil(_SHARE * len(classes)))]
    newcomers = _lacked(selection, lagging, rows.kept, len(leaving))
    if not len(newcomers):
        return None
    stays = np.ones(len(classes), bool)
    stays[leaving[: len(newcomers)]] = False
    kept = np.append(rows.kept[stays], newcomers)

    groups = np.append(np.where(stays, np.cumsum(stays) - 1, -1), -1)[rows.stand_ins]
    groups[kept] = np.arange(len(kept))
    if not weighted:
        return real_rows(task.data, kept, groups, None)
    # Support vectors keep their weights. The others share the rest of their class's, which has no effect.
    is_fixed = stays & (pull > 0) & ~is_anchor
    weights = np.pad(rows.data.weights[stays], (0, len(newcomers)))
    sharing = np.flatnonzero(~np.pad(is_fixed[stays], (0, len(newcomers))))
    released = np.bincount(classes, rows.data.weights * ~is_fixed)
    weights[sharing] = class_totalled(np.ones(len(sharing)), task.data.classes[kept[sharing]], released)
    return real_rows(task.data, kept, groups, weights)


def _pull(task: Task, rows: Reduction) -> Floats:
    """Each row's alphas in the task's SVM, summed over its rival classes."""
    data = rows.data
    problem, _ = task.svm.problem(task.population.matrix(data), data.classes, data.weights, task.kernel)
    result = problem.train()
    pull = np.zeros(len(data))
    pull[result.support] = np.abs(result.machine.coefficients).sum(axis=0)
    return pull


def _is_outlier(task: Task, rows: Ints) -> Mask:
    matrix = task.matrix[rows]
    if task.population.scale != "standard" or isinstance(matrix, SparseMatrix):
        return np.zeros(len(rows), bool)
    return np.asarray(np.abs(matrix).max(axis=1) > _OUTLYING)


def _least_of_each_class(values: Floats, classes: Ints) -> Mask:
    order = np.argsort(values, kind="stable")
    is_least = np.zeros(len(values), bool)
    is_least[order] = rank_in_class(classes[order]) == 0
    return is_least


def _lacked(selection: Selection, predictor: Predictor, kept: Ints, count: int) -> Ints:
    """Up to `count` other rows of the task, on which the SVM falls far short of the guide."""
    examined = selection.examined_beside(selection.merged_into[kept])
    if not count or not len(examined):
        return examined[:0]
    achieved = _margins(selection, predictor, selection.originals[examined])
    worst_first = selection.worst_first(examined, achieved, enough=_DEEP)
    spaced = worst_first[rank_in_class(selection.classes[worst_first]) % _SPACING == 0]
    chosen: Ints = spaced[across_classes(selection.classes[spaced], count, _MOST_SHARES)]
    return selection.originals[chosen]


def _margins(selection: Selection, predictor: Predictor, rows: Ints) -> Floats:
    """Of these rows of the task, under an SVM that was trained on every class."""
    svm = cast("SvmPredictor", predictor)
    data = selection.task.data.take(rows)
    return margins_under(svm.machine, svm.encoder.transform(data), np.searchsorted(svm.trained, data.classes))
