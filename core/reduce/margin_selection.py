"""Choosing rows by their margins under the guide, a quick approximation of the SVM on all rows.

A margin is negative for a row that the guide gets wrong, and about 1 or less for a support vector.
"""

import numpy as np

from ..arrays import Array, Floats, Ints
from ..arrays.matrices import Matrix
from ..dgsot import Growth, Tree
from ..svm.margins import CLEAR, estimated_margins, margins_under
from .base import Reduction, Task
from .class_ranks import across_classes
from .representatives import class_totalled, real_rows

# The band: the margins of the rows to choose from.
_BAND_LOW = 0.4
_BAND_HIGH = 1.1
_CANDIDATES_PER_ROW = 4
"""How many badly fitted rows are clustered for each correction that is kept."""
_ROWS_EXAMINED_PER_ROW = 20
"""Bounds the work by the budget, however large the data is."""
_GROWTH = Growth(max_children=3, k_level=0, sample=32)


class Selection:
    """The distinct rows with their margins, and the groups of them chosen so far.

    Rows are numbered among the distinct rows, unless a method says otherwise.

    Attributes
    ----------
    originals, margins, classes, weights, costs : arrays with an entry per distinct row
        `originals` is its position in the task's data. Weights and costs are summed over its copies.
    merged_into : array with an entry per row of the task
        Its distinct row.
    groups : array with an entry per distinct row
        Its group, or -1.
    kept, sizes : arrays with an entry per group
        The row that stands for the group, and the weight that it carries.
    """

    def __init__(self, task: Task) -> None:
        self.task = task
        problem, _ = task.svm.problem(task.matrix, task.data.classes, task.data.weights, task.kernel)
        self.margins = estimated_margins(problem, task.seed)
        self.originals = problem.distinct.rows
        self.costs = problem.distinct.costs
        self.merged_into = problem.distinct.merged_into
        self.classes = problem.distinct_classes
        self.weights = np.bincount(self.merged_into, task.data.weights)
        self.clear()

    def clear(self) -> None:
        """Forget the rows chosen so far."""
        self.groups = np.full(len(self.margins), -1)
        self.kept: Ints = np.empty(0, np.int64)
        self.sizes: Array = np.empty(0)

    def extreme_of_each_class(self) -> Ints:
        """The row of each class that is furthest on its own side."""
        extremes = []
        for class_index in range(self.classes.max() + 1):
            rows = np.flatnonzero(self.classes == class_index)
            extremes.append(rows[self.margins[rows].argmax()])
        return np.array(extremes)

    def inside(self, surely: bool = False) -> int:
        """How many rows are probably support vectors. With `surely`, the count allows for the guide's error."""
        limit = _BAND_HIGH if surely else CLEAR
        return int(np.count_nonzero(self.margins < limit))

    def cover_margin(self, budget: int) -> None:
        """Take the rows that may be support vectors, right or wrong, each with the weight that it has.

        If they all fit, that gives the very same SVM as all rows do; otherwise they are clustered.
        """
        extremes = self.extreme_of_each_class()
        room = budget - len(extremes)
        others = np.delete(np.arange(len(self.margins)), extremes)
        by_margin = others[np.argsort(self.margins[others])]
        rows = by_margin[: max(room, self.inside())]
        if len(rows) > room:
            self._add_clusters(rows, room)
        else:
            self.kept = rows
            self.groups[rows] = np.arange(len(rows))
        # The extremes are no support vectors, so they can carry the rest of their class's weight without effect.
        self.groups = np.where(self.groups < 0, len(self.kept) + self.classes, self.groups)
        self.kept = np.append(self.kept, extremes)
        self.sizes = np.bincount(self.groups, self.weights)

    def cover_band(self, count: int, budget: int) -> None:
        """Keep `count` clusters of the band's rows. The band is widened outwards if it holds fewer than the budget."""
        rows = np.flatnonzero(self.margins > _BAND_LOW)
        if len(rows) > budget:
            margin_at_budget = np.partition(self.margins[rows], budget)[budget]
            rows = rows[self.margins[rows] <= max(_BAND_HIGH, margin_at_budget)]
            rows = rows[: _ROWS_EXAMINED_PER_ROW * budget]  # Distinct rows come shuffled, so this is a sample.
        class_is_absent = np.bincount(self.classes[rows], minlength=self.classes.max() + 1) == 0
        rows = np.append(rows, self.extreme_of_each_class()[class_is_absent])
        self._add_clusters(rows, count)

    def correct(self, count: int, weighted: bool) -> None:
        """Add `count` rows where an SVM on the chosen rows falls furthest short of the guide."""
        rows = self.examined_beside(self.kept)
        if not count or not len(rows):
            return
        task = self.task
        weights = self._kept_weights() if weighted else np.ones(len(self.kept))
        problem, _ = task.svm.problem(self._matrix(self.kept), self.classes[self.kept], weights, task.kernel)
        achieved = margins_under(problem.train().machine, self._matrix(rows), self.classes[rows])
        # Clustering keeps a row of every class that it is given, which could overrun a small count.
        room_for_every_class = count > self.classes.max()
        candidate_count = _CANDIDATES_PER_ROW * count if room_for_every_class else count
        worst_first = self.worst_first(rows, achieved)
        self._add_clusters(worst_first[across_classes(self.classes[worst_first], candidate_count)], count)

    def examined_beside(self, kept: Ints) -> Ints:
        """A sample of the other rows that the guide gets right, from which to correct those kept."""
        eligible = self.margins > _BAND_LOW
        eligible[kept] = False
        return np.flatnonzero(eligible)[: 2 * _ROWS_EXAMINED_PER_ROW * len(kept)]

    def worst_first(self, rows: Ints, achieved: Floats, enough: float = 1) -> Ints:
        """The rows by how far their `achieved` margins fall short of the guide's, or of `enough` if that is less."""
        wanted = np.minimum(self.margins[rows], enough)
        return rows[np.argsort(achieved - wanted)]

    def _add_clusters(self, rows: Ints, count: int) -> None:
        """Cluster these rows, class by class, into `count` new groups, and keep the row nearest each centre."""
        _, roots = np.unique(self.classes[rows], return_inverse=True)
        tree = Tree(self._matrix(rows), self.costs[rows], roots, _GROWTH, self.task.seed)
        tree.grow_to(count)
        cluster_of = np.searchsorted(tree.leaves, tree.leaf_of)
        sizes = np.bincount(cluster_of, self.weights[rows])
        if len(self.kept):
            # Corrections stand for few rows each. They need the earlier rows' mean weight to move the boundary.
            sizes *= self.sizes.mean() / sizes.mean()
        self.groups[rows] = len(self.kept) + cluster_of
        self.kept = np.append(self.kept, rows[tree.nodes.nearest[tree.leaves]])
        self.sizes = np.append(self.sizes, sizes)

    def _matrix(self, rows: Ints) -> Matrix:
        return self.task.matrix[self.originals[rows]]

    def _kept_weights(self) -> Floats:
        """Weights that sum to each class's total, so that class weights mean the same on the kept rows."""
        return class_totalled(self.sizes, self.classes[self.kept], np.bincount(self.classes, self.weights))

    def reduction(self, weighted: bool) -> Reduction:
        """The rows chosen so far, as rows of the task's data."""
        weights = self._kept_weights() if weighted else None
        return real_rows(self.task.data, self.originals[self.kept], self.groups[self.merged_into], weights)

    def guide_scores(self, rows: Ints) -> Floats:
        """For these original rows: the margin as the score of the row's own class, and 0 for each other."""
        data = self.task.data
        scores = np.zeros((len(rows), len(data.outcome.labels)))
        scores[np.arange(len(rows)), data.classes[rows]] = self.margins[self.merged_into[rows]]
        return scores
