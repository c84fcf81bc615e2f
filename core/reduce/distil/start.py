"""The rows from which distilling sets out."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...arrays.matrices import Matrix, SparseMatrix, dense
from ...classify.validation import minority_patients
from ...dgsot import Growth, Tree
from ..base import Task
from ..boundary import boundary_rows
from ..budget import share_out
from ..margin_selection import Selection
from ..representatives import class_totalled
from .gradient import Teacher
from .space import squared_lengths
from .valid_rows import ValidRows

_MANY_ATTRIBUTES = 200
"""From here on, a real row is mostly its own noise, which a cluster's mean averages away."""
_ROUNDED_AWAY = 0.1
"""The share of the means' squared length that rounding may change."""
_DENSE_SHARPNESS = 5.0
"""Wide dense rows can learn the training rows by heart, which a blunter loss holds back."""
_SPARSE_SHARPNESS = 16.0
"""A sparse row shares few columns with any kept row, so its margins are small."""
_STRETCHED_SHARPNESS = 32.0
"""Long kept rows give real rows small margins."""
_ROWS_TO_FIND_ERRORS = 3000
_ROWS_PER_CLUSTER = 30
_GROWTH = Growth(max_children=3, k_level=0, sample=32)
_PATIENTS_PER_ATTRIBUTE = 50
"""With this many, beside those of the commonest class, the labels are trusted as much as the guide."""


class Start(NamedTuple):
    rows: Floats
    """Encoded, and sorted by class."""
    classes: Ints
    teacher: Teacher | None = None
    most_sharpness: float = 8.0
    """Of the loss. Any sharper, and only the few rows on the boundary would have a say."""


def starts(task: Task, rows: Ints, budget: int, weighted: bool, valid: ValidRows) -> list[Start]:
    """The sets of at most `budget` rows that are worth setting out from. They are made from `rows` alone."""
    if len(task.data.predictors) < _MANY_ATTRIBUTES:
        return [_boundary_start(task, rows, budget, weighted)]
    means = _means_where_needed(task, rows, budget)
    space = valid.space
    kept = space.coordinates(means.rows)
    rounding = space.coordinates(valid.rounded(kept)) - kept
    if squared_lengths(rounding).sum() <= _ROUNDED_AWAY * squared_lengths(kept).sum():
        return [means]
    # Means of counts round to nearly all zeros. Stretched to twice the length of real rows, they keep more words.
    stretch = 2 * math.sqrt(space.squares.mean() / squared_lengths(kept).mean())
    stretched = np.clip(stretch * kept, valid.low, valid.high) + space.origin
    return [
        means._replace(rows=stretched, most_sharpness=_STRETCHED_SHARPNESS),
        _boundary_start(task, rows, budget, weighted),
    ]


def _boundary_start(task: Task, rows: Ints, budget: int, weighted: bool) -> Start:
    part = replace(task, data=task.data.take(rows))
    selection = Selection(part)
    margins = np.zeros(len(task.data))
    margins[rows] = selection.margins[selection.merged_into]
    evidence = minority_patients(part.data) / (_PATIENTS_PER_ATTRIBUTE * len(task.data.predictors))
    teacher = Teacher(margins, share=1 / (1 + evidence**2))

    if budget < len(rows):
        rows = rows[boundary_rows(part, selection, budget, weighted).kept]
    rows = rows[np.argsort(task.data.classes[rows], kind="stable")]
    return Start(dense(task.matrix[rows]), task.data.classes[rows], teacher)


def _means_where_needed(task: Task, rows: Ints, budget: int) -> Start:
    """Cluster means, of which a class gets the more, the more of its rows an SVM on a first set of them gets wrong."""
    counts = task.data.class_counts(rows)
    first = _class_cluster_means(task, rows, share_out(budget, np.sqrt(counts), counts))
    if np.count_nonzero(counts) == 2 or isinstance(task.matrix, SparseMatrix):
        return first
    weights = class_totalled(np.ones(len(first.classes)), first.classes, task.data.class_weights())
    problem, present = task.svm.problem(first.rows, first.classes, weights, task.kernel)
    sample = task.random().permutation(rows)[:_ROWS_TO_FIND_ERRORS]
    truth = task.data.classes[sample]
    predicted = present[problem.train().machine.scores(task.matrix[sample]).argmax(axis=1)]
    is_wrong = predicted != truth
    errors = np.bincount(np.append(truth[is_wrong], predicted[is_wrong]), minlength=len(counts))
    return _class_cluster_means(task, rows, share_out(budget, np.sqrt(errors + 1 + 0.05 * errors.mean()), counts))


def _class_cluster_means(task: Task, rows: Ints, shares: Ints) -> Start:
    classes = task.data.classes[rows]
    random = task.random()
    means = []
    for own in np.flatnonzero(shares):
        sample = random.permutation(rows[classes == own])[: _ROWS_PER_CLUSTER * shares[own]]
        means.append(_cluster_means(task.matrix[sample], task.data.weights[sample], shares[own], task.seed))
    kept_classes = np.repeat(np.flatnonzero(shares), [len(each) for each in means])
    sharpness = _SPARSE_SHARPNESS if isinstance(task.matrix, SparseMatrix) else _DENSE_SHARPNESS
    return Start(np.vstack(means), kept_classes, most_sharpness=sharpness)


def _cluster_means(matrix: Matrix, weights: Floats, count: int, seed: int) -> Floats:
    tree = Tree(matrix, weights, growth=_GROWTH, seed=seed)
    tree.grow_to(count)
    clusters = tree.leaf_of
    if isinstance(matrix, SparseMatrix):  # Most leaves would hold one odd row, so the tree's order is cut evenly.
        clusters = np.argsort(tree.depth_first_rows()) * count // len(weights)
    # The tree's own vectors lie in a projection of wide rows, so the means are taken anew.
    shares = (clusters == np.unique(clusters)[:, None]) * weights
    return np.asarray(shares / shares.sum(axis=1, keepdims=True) @ matrix)
