"""Real rows from along the SVM's margin, weighted so that they alone give nearly the same boundary.

Most support vectors of noisy data are label noise, which no small subset can average out. So a guide
does the averaging, and the subset is chosen to reproduce the guide: only rows that it gets right.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..classify import Predictor
from ..classify.base import accuracy_of
from ..cluster import Growth, Tree
from ..progress import stage
from ..svm.margins import estimated_margins, margins_under
from .base import Reduction, Task
from .dgsot import Dgsot
from .random_sample import RandomSample
from .representatives import real_rows
from .sized import SizedReducer

_BAND = (0.4, 1.1)
"""The margins, under the guide, of the rows to choose from."""
_FIRST_SHARE = 0.5
_CORRECTIONS = 2
_CANDIDATES_PER_ROW = 5
_ROWS_EXAMINED_PER_ROW = 40
_VALIDATION_ROWS = 10_000


class _Selection:
    """The distinct rows with their margins, and the groups of them chosen so far."""

    def __init__(self, task: Task) -> None:
        self.task = task
        problem, _ = task.svm.problem(task.matrix, task.data.classes, task.data.weights, task.kernel)
        self.margins = estimated_margins(problem, task.seed)
        self.originals, self.costs, self.merged_into, _ = problem.distinct
        self.classes = problem.distinct_classes
        self.weights = np.bincount(self.merged_into, task.data.weights)
        self.groups = np.full(len(self.margins), -1)
        self.kept, self.sizes = np.empty(0, np.int64), np.empty(0)

    def extreme_of_each_class(self) -> Ints:
        """The row of each class that is furthest on its own side."""
        owned = (np.flatnonzero(self.classes == own) for own in range(self.classes.max() + 1))
        return np.array([rows[self.margins[rows].argmax()] for rows in owned])

    def keep_whole_margin(self, budget: int) -> Reduction:
        """Every row that can be a support vector, as it is, which gives the very same SVM."""
        remote = self.extreme_of_each_class()
        others = np.delete(np.arange(len(self.margins)), remote)
        self.kept = np.append(remote, others[np.argsort(self.margins[others])[: budget - len(remote)]])
        # The remote rows, which no solution leans on, carry the rest of their class's weight.
        self.groups = self.classes.copy()
        self.groups[self.kept] = np.arange(len(self.kept))
        self.sizes = np.bincount(self.groups, self.weights)
        return self.reduction(weighted=True)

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
        tree = Tree(self._matrix(rows), self.costs[rows], roots, Growth(max_children=4, sample=64), self.task.seed)
        tree.grow_to(count)
        cluster_of = np.searchsorted(tree.leaves, tree.leaf_of)
        sizes = np.bincount(cluster_of, self.weights[rows])
        if len(self.kept):  # Corrections come from thin pools, yet must pull as hard as the first choice.
            sizes *= self.sizes.mean() / sizes.mean()
        self.groups[rows] = len(self.kept) + cluster_of
        self.kept = np.append(self.kept, rows[tree.nodes.nearest[tree.leaves]])
        self.sizes = np.append(self.sizes, sizes)

    def _matrix(self, rows: Ints) -> Floats:
        return self.task.matrix.take(self.originals[rows], axis=0)

    def _class_totalled(self) -> Floats:
        """Weights that sum to each class's total, so that class weights mean the same on the kept rows."""
        classes = self.classes[self.kept]
        return self.sizes * (np.bincount(self.classes, self.weights) / np.bincount(classes, self.sizes))[classes]

    def reduction(self, weighted: bool) -> Reduction:
        weights = self._class_totalled() if weighted else None
        return real_rows(self.task.data, self.originals[self.kept], self.groups[self.merged_into], weights)

    def accuracy(self, rows: Ints, balanced: bool) -> float:
        """The guide's own, on these original rows."""
        data = self.task.data.take(rows)
        return accuracy_of(np.where(self.margins[self.merged_into[rows]] > 0, data.classes, -1), data, balanced)


@dataclass(kw_only=True)
class Boundary(SizedReducer):
    """Keeps the real rows that mark out the border between classes. The best choice for an SVM."""

    name = "boundary"
    title = "Boundary"

    def _shrink(self, task: Task, budget: int) -> Reduction:
        with stage("Finding the boundary", 0, 0.6):
            selection = _Selection(task)
        classes = int(selection.classes.max()) + 1
        inside = np.count_nonzero(selection.margins < _BAND[1])
        if self.weights and task.classifier is task.svm and min(inside + classes, len(selection.margins)) <= budget:
            return selection.keep_whole_margin(budget)
        with stage("Choosing rows", 0.6, 0.9):
            selection.cover_band(max(classes, int(_FIRST_SHARE * budget)), budget)
            for left in range(_CORRECTIONS, 0, -1):
                selection.correct((budget - len(selection.kept)) // left, self.weights)
        with stage("Checking against a random sample", 0.9, 1):
            return self._validated(task, budget, selection)

    def _validated(self, task: Task, budget: int, selection: _Selection) -> Reduction:
        """The selection, unless a simpler one does better on training rows that none of them kept."""
        candidates = {"": selection.reduction(self.weights), "a random sample": RandomSample()._shrink(task, budget)}
        balanced = task.svm.class_weight == "balanced"

        def compare() -> tuple[dict[str, float], float]:
            kept = np.concatenate([candidate.data.row_ids for candidate in candidates.values()])
            rows = np.flatnonzero(~np.isin(task.data.row_ids, kept))
            rows = rows[:: 1 + len(rows) // _VALIDATION_ROWS] if len(rows) >= classes else np.arange(len(task.data))
            held_out = task.data.take(rows)
            for name, candidate in candidates.items():
                if name not in predictors:
                    predictors[name] = task.classifier.fit(candidate.data, task.population, task.seed).predictor
            scores = {
                name: accuracy_of(predictor.scores(held_out).argmax(axis=1), held_out, balanced)
                for name, predictor in predictors.items()
            }
            return scores, selection.accuracy(rows, balanced)

        predictors: dict[str, Predictor] = {}
        classes = len(task.data.outcome.labels)
        scores, guide = compare()
        if guide - scores[""] > max(0.02, (guide - scores["a random sample"]) / 2):
            covering = Dgsot(representative="nearest", weights=self.weights)._shrink(task, budget)
            candidates["a cover of each class"] = covering
            scores, _ = compare()
        best = max(scores, key=lambda name: scores[name])
        note = f"At this size, {best} did better in validation than boundary rows, and was kept instead."
        return candidates[best].noting(note) if best else candidates[best]
