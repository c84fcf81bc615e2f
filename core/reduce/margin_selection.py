"""Choosing rows by their margins under the guide."""

import numpy as np

from ..arrays import Array, Floats, Ints
from ..arrays.matrices import Matrix
from ..dgsot import Growth, Tree
from ..svm.margins import CLEAR, estimated_margins, margins_under
from .base import Reduction, Task
from .representatives import real_rows

_BAND = (0.4, 1.1)
"""The margins of the rows to choose from."""
_CANDIDATES_PER_ROW = 4
_ROWS_EXAMINED_PER_ROW = 20


class Selection:
    """The distinct rows with their margins, and the groups of them chosen so far."""

    def __init__(self, task: Task) -> None:
        self.task = task
        problem, _ = task.svm.problem(task.matrix, task.data.classes, task.data.weights, task.kernel)
        self.margins = estimated_margins(problem, task.seed)
        self.originals, self.costs, self.merged_into, _ = problem.distinct
        self.classes = problem.distinct_classes
        self.weights = np.bincount(self.merged_into, task.data.weights)
        self.clear()

    def clear(self) -> None:
        self.groups = np.full(len(self.margins), -1)
        self.kept: Ints = np.empty(0, np.int64)
        self.sizes: Array = np.empty(0)

    def extreme_of_each_class(self) -> Ints:
        """The row of each class that is furthest on its own side."""
        owned = (np.flatnonzero(self.classes == own) for own in range(self.classes.max() + 1))
        return np.array([rows[self.margins[rows].argmax()] for rows in owned])

    def inside(self, surely: bool = False) -> int:
        """How many rows are probably support vectors; or, to be sure, may be."""
        return int(np.count_nonzero(self.margins < (_BAND[1] if surely else CLEAR)))

    def cover_margin(self, budget: int) -> None:
        """Take the rows that may be support vectors, right or wrong, each with the weight that it has.

        If they all fit, that gives the very same SVM as all rows do; otherwise they are clustered.
        """
        remote = self.extreme_of_each_class()
        others, room = np.delete(np.arange(len(self.margins)), remote), budget - len(remote)
        rows = others[np.argsort(self.margins[others])[: max(room, self.inside())]]
        if len(rows) > room:
            self._add_clusters(rows, room)
        else:
            self.kept, self.groups[rows] = rows, np.arange(len(rows))
        # The remote rows, which no solution leans on, carry the rest of their class's weight.
        self.groups = np.where(self.groups < 0, len(self.kept) + self.classes, self.groups)
        self.kept, self.sizes = np.append(self.kept, remote), np.bincount(self.groups, self.weights)

    def cover_band(self, count: int, budget: int) -> None:
        """Cluster the rows of the band, widened outwards if it holds fewer than the budget."""
        clear = np.flatnonzero(self.margins > _BAND[0])
        if len(clear) > budget:
            edge = max(_BAND[1], np.partition(self.margins[clear], budget)[budget])
            clear = clear[self.margins[clear] <= edge][: _ROWS_EXAMINED_PER_ROW * budget]
        absent = np.bincount(self.classes[clear], minlength=self.classes.max() + 1) == 0
        self._add_clusters(np.append(clear, self.extreme_of_each_class()[absent]), count)

    def correct(self, count: int, weighted: bool) -> None:
        """Add rows where an SVM on the chosen rows falls furthest short of the guide."""
        task, open_ = self.task, self.margins > _BAND[0]
        open_[self.kept] = False
        rows = np.flatnonzero(open_)[: 2 * _ROWS_EXAMINED_PER_ROW * len(self.kept)]
        if not count or not len(rows):
            return
        weights = self._class_totalled() if weighted else np.ones(len(self.kept))
        problem, _ = task.svm.problem(self._matrix(self.kept), self.classes[self.kept], weights, task.kernel)
        reached = margins_under(problem.train().machine, self._matrix(rows), self.classes[rows])
        worst = rows[np.argsort(reached - np.minimum(self.margins[rows], 1))[: _CANDIDATES_PER_ROW * count]]
        self._add_clusters(worst if count > self.classes.max() else worst[:count], count)

    def _add_clusters(self, rows: Ints, count: int) -> None:
        roots = np.unique(self.classes[rows], return_inverse=True)[1]
        tree = Tree(
            self._matrix(rows), self.costs[rows], roots, Growth(max_children=3, k_level=0, sample=32), self.task.seed
        )
        tree.grow_to(count)
        cluster_of = np.searchsorted(tree.leaves, tree.leaf_of)
        sizes = np.bincount(cluster_of, self.weights[rows])
        if len(self.kept):  # Corrections come from thin pools, yet must pull as hard as the first choice.
            sizes *= self.sizes.mean() / sizes.mean()
        self.groups[rows] = len(self.kept) + cluster_of
        self.kept = np.append(self.kept, rows[tree.nodes.nearest[tree.leaves]])
        self.sizes = np.append(self.sizes, sizes)

    def _matrix(self, rows: Ints) -> Matrix:
        return self.task.matrix[self.originals[rows]]

    def _class_totalled(self) -> Floats:
        """Weights that sum to each class's total, so that class weights mean the same on the kept rows."""
        classes = self.classes[self.kept]
        return self.sizes * (np.bincount(self.classes, self.weights) / np.bincount(classes, self.sizes))[classes]

    def reduction(self, weighted: bool) -> Reduction:
        weights = self._class_totalled() if weighted else None
        return real_rows(self.task.data, self.originals[self.kept], self.groups[self.merged_into], weights)

    def guide_scores(self, rows: Ints) -> Floats:
        """For these original rows: the margin as the score of the row's own class, and 0 for each other."""
        data = self.task.data
        scores = np.zeros((len(rows), len(data.outcome.labels)))
        scores[np.arange(len(rows)), data.classes[rows]] = self.margins[self.merged_into[rows]]
        return scores
