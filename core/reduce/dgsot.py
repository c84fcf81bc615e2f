"""The leaves of one tree per class, and the tree settings that Awad's reducers share."""

from dataclasses import dataclass, replace

import numpy as np

from ..algorithm import option
from ..arrays import Ints
from ..dgsot import Growth, Tree
from .base import Epoch, Reduction, Task, Trace
from .representatives import GroupingReducer, numbered


@dataclass(kw_only=True)
class TreeReducer(GroupingReducer):
    """A reducer whose groups are the leaves of a dynamically growing self-organising tree (DGSOT)."""

    max_depth: int = option(0, "Depth limit", "Stop at this level of the tree; 0 for no limit.", least=0, advanced=True)
    max_children: int = option(8, "Most children", "The cap on a node's children.", least=2, most=64, advanced=True)
    horizontal: float = option(
        0.05, "Gain per child", "A further child must lower the distortion by this share.",
        least=0, most=1, advanced=True,
    )  # fmt: skip
    k_level: int = option(
        1, "K-level", "Rows may move to any leaf under the ancestor this many levels up.",
        least=0, most=10, advanced=True,
    )  # fmt: skip

    def _new_tree(self, task: Task, groups: Ints | None) -> Tree:
        """A tree with a root for each group of rows, or with one root for all."""
        growth = Growth(
            max_children=int(self.max_children), horizontal=float(self.horizontal), k_level=int(self.k_level)
        )
        return Tree(task.matrix, task.data.weights, groups, growth, task.seed)

    def _below_depth_limit(self, tree: Tree, leaves: Ints) -> Ints:
        """Those of the leaves that may still be divided."""
        if not self.max_depth:
            return leaves
        return leaves[tree.nodes.depth[leaves] < self.max_depth]

    def _last_epoch_as_rows(self, task: Task, tree: Tree, epochs: list[Epoch], mark: str = "") -> Reduction:
        last = epochs[-1]
        groups = numbered(tree.leaf_of, last.nodes)
        reduction = self._represent(task, groups, last.classes)
        return replace(reduction, trace=trace_of(tree, epochs, mark))


def trace_of(tree: Tree, epochs: list[Epoch], mark: str) -> Trace:
    nodes = tree.nodes
    return Trace(
        parent=nodes.parent,
        vectors=nodes.vector,
        as_rows=tree.space.rows,
        weight=nodes.weight,
        distortion=nodes.distortion,
        epochs=tuple(epochs),
        mark=mark,
    )


def stalled(kept: int, budget: int, reason: str) -> tuple[str, ...]:
    """A note that gives the reason, if growth stopped short of the budget."""
    if kept >= budget:
        return ()
    return (f"Growth stopped at {kept:,} of the {budget:,} rows allowed: {reason}.",)


@dataclass(kw_only=True)
class Dgsot(TreeReducer):
    """Clusters each class in a tree and keeps one row for each cluster. Suits an SVM, but not trees or forests."""

    name = "dgsot"
    title = "DGSOT leaves"
    keeps_distribution = True

    def _shrink(self, task: Task, budget: int) -> Reduction:
        tree = self._new_tree(task, task.data.classes)
        epochs = []

        def record_epoch() -> None:
            classes = task.data.classes[tree.nodes.nearest[tree.leaves]]
            epochs.append(Epoch(tree.leaves, classes, marked=np.zeros(len(classes), bool)))

        def leaves_to_divide() -> Ints:
            record_epoch()  # The tree asks once before each round of growth.
            return self._below_depth_limit(tree, tree.leaves)

        tree.grow_to(budget, leaves_to_divide)
        record_epoch()
        reason = "the depth limit was reached" if self.max_depth else "the remaining rows are duplicates"
        reduction = self._last_epoch_as_rows(task, tree, epochs)
        return reduction.noting(*stalled(len(tree.leaves), budget, reason))
