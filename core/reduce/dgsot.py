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

    def _plant(self, task: Task, groups: Ints | None) -> Tree:
        growth = Growth(int(self.max_children), float(self.horizontal), int(self.k_level))
        return Tree(task.matrix, task.data.weights, groups, growth, task.seed)

    def _shallow(self, tree: Tree, leaves: Ints) -> Ints:
        return leaves[tree.nodes.depth[leaves] < self.max_depth] if self.max_depth else leaves

    def _harvest(self, task: Task, tree: Tree, epochs: list[Epoch], mark: str = "") -> Reduction:
        """The last epoch's nodes as rows."""
        reduction = self._represent(task, numbered(tree.leaf_of, epochs[-1].nodes), epochs[-1].classes)
        return replace(reduction, trace=trace_of(tree, epochs, mark))


def trace_of(tree: Tree, epochs: list[Epoch], mark: str) -> Trace:
    nodes = tree.nodes
    return Trace(nodes.parent, nodes.vector, tree.space.rows, nodes.weight, nodes.distortion, tuple(epochs), mark)


def stalled(kept: int, budget: int, reason: str) -> tuple[str, ...]:
    return (f"Growth stopped at {kept:,} of the {budget:,} rows allowed: {reason}.",) if kept < budget else ()


@dataclass(kw_only=True)
class Dgsot(TreeReducer):
    """Clusters each class in a tree and keeps one row for each cluster, covering the whole class."""

    name = "dgsot"
    title = "DGSOT leaves"
    keeps_distribution = True

    def _shrink(self, task: Task, budget: int) -> Reduction:
        tree, epochs = self._plant(task, task.data.classes), []

        def eligible() -> Ints:
            classes = task.data.classes[tree.nodes.nearest[tree.leaves]]
            epochs.append(Epoch(tree.leaves, classes, np.zeros(len(classes), bool)))
            return self._shallow(tree, tree.leaves)

        tree.grow_to(budget, eligible)
        eligible()
        reason = "the depth limit was reached" if self.max_depth else "the remaining rows are duplicates"
        return self._harvest(task, tree, epochs).noting(*stalled(len(tree.leaves), budget, reason))
