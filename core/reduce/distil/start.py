"""The rows from which distilling sets out."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...arrays.matrices import Matrix, dense
from ...classify.validation import minority_patients
from ...dgsot import Growth, Tree
from ..base import Task
from ..boundary import boundary_rows
from ..budget import share_out
from ..margin_selection import Selection
from .gradient import Teacher

_MANY_ATTRIBUTES = 200
"""From here on, a real row is mostly its own noise, which a cluster's mean averages away."""
_ROWS_PER_CLUSTER = 30
_GROWTH = Growth(max_children=3, k_level=0, sample=32)
_PATIENTS_PER_ATTRIBUTE = 50
"""With this many, beside those of the commonest class, the labels are trusted as much as the guide."""


class Start(NamedTuple):
    rows: Floats
    """Encoded, and sorted by class."""
    classes: Ints
    teacher: Teacher | None = None


def start_from(task: Task, rows: Ints, budget: int, weighted: bool) -> Start:
    """At most `budget` rows that are made from `rows` alone: `boundary`'s, or for wide data the means of clusters."""
    if len(task.data.predictors) >= _MANY_ATTRIBUTES:
        return _class_cluster_means(task, rows, budget)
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


def _class_cluster_means(task: Task, rows: Ints, budget: int) -> Start:
    classes = task.data.classes[rows]
    counts = task.data.class_counts(rows)
    shares = share_out(budget, np.sqrt(counts), counts)  # A small class has more border for its size.
    random = task.random()
    means = []
    for own in np.flatnonzero(counts):
        sample = random.permutation(rows[classes == own])[: _ROWS_PER_CLUSTER * shares[own]]
        means.append(_cluster_means(task.matrix[sample], task.data.weights[sample], shares[own], task.seed))
    return Start(np.vstack(means), np.repeat(np.flatnonzero(counts), [len(each) for each in means]))


def _cluster_means(matrix: Matrix, weights: Floats, count: int, seed: int) -> Floats:
    tree = Tree(matrix, weights, growth=_GROWTH, seed=seed)
    tree.grow_to(count)
    # The tree's own vectors lie in a projection of wide rows, so the means are taken anew.
    shares = (tree.leaf_of == tree.leaves[:, None]) * weights
    return np.asarray(shares / shares.sum(axis=1, keepdims=True) @ matrix)
