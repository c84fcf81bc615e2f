"""One clustering tree (Awad, Khan, Bastani and Yen, section 5.3)."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from ..algorithm import option, redefault
from ..arrays import Ints
from ..data import Dataset
from ..dgsot import Tree
from ..progress import report
from .base import Epoch, Reduction, Task
from .budget import AUTO
from .dgsot import stalled, trace_of
from .representatives import PAPER, Representative, numbered
from .supervised_growth import NodeTrainer, SupervisedTreeReducer

_MARK = "mixed node"
_PATIENCE = 5
"""Epochs to go on for without a larger training set. Mixed nodes dwindle as the tree nears single rows."""


@dataclass(kw_only=True)
class Oct(SupervisedTreeReducer):
    """Grows one tree over all rows, in detail only where classes mix, and labels nodes by majority."""

    name = "oct"
    title = "OCT"
    presets: ClassVar = {"As in the paper": f"{PAPER} pure=drop"}

    representative: Representative = redefault(SupervisedTreeReducer, "representative", "nearest")
    pure: Literal["keep", "drop"] = option("keep", "Pure nodes", "Whether nodes of one class stay in the training set.")

    @property
    def consults_classifier(self) -> bool:
        return self.keep == AUTO or self.target_accuracy > 0

    def _shrink(self, task: Task, budget: int) -> Reduction:
        tree = self._new_tree(task, None)
        epoch = self._label_leaves(task.data, tree)
        epochs = [epoch]
        # The best epoch is the one that met the target accuracy, or else the one with most nodes.
        best = 0
        groups = numbered(tree.leaf_of, epoch.nodes)
        stop_reason = ""
        while not stop_reason:
            report(f"Epoch {len(epochs)}", len(epoch.nodes) / budget)
            grew = False
            if len(epochs) - best <= _PATIENCE:
                mixed_nodes = self._below_depth_limit(tree, epoch.nodes[epoch.marked])
                grew = bool(tree.grow(mixed_nodes, budget - len(epoch.nodes)))
            if not grew:
                stop_reason = self._exhausted(_MARK)
                break
            epoch = self._label_leaves(task.data, tree)
            epochs.append(epoch)
            if self.target_accuracy and len(set(epoch.classes)) > 1:
                trainer = NodeTrainer(task, tree, self.weights)
                trainer.train(epoch.nodes, epoch.classes)
                stop_reason = self._accurate_enough(trainer)
            if stop_reason or len(epoch.nodes) > len(epochs[best].nodes):
                best = len(epochs) - 1
                groups = numbered(tree.leaf_of, epoch.nodes)
        groups, classes = _with_every_class(task.data, groups, epochs[best].classes, budget)
        reduction = self._represent(task, groups, classes)
        reduction = replace(reduction, trace=trace_of(tree, epochs[: best + 1], _MARK))
        return reduction.noting(*stalled(len(reduction.data), budget, stop_reason))

    def _label_leaves(self, data: Dataset, tree: Tree) -> Epoch:
        """The leaves, each with its majority class, and marked if it holds several classes."""
        class_count = len(data.outcome.labels)
        cells = numbered(tree.leaf_of, tree.leaves) * class_count + data.classes
        totals = np.bincount(cells, data.weights, minlength=len(tree.leaves) * class_count).reshape(-1, class_count)
        majority = totals.argmax(axis=1)
        mixed = np.count_nonzero(totals, axis=1) > 1
        kept = mixed if self.pure == "drop" else np.ones(len(mixed), bool)
        return Epoch(nodes=tree.leaves[kept], classes=majority[kept], marked=mixed[kept])


def _with_every_class(data: Dataset, groups: Ints, classes: Ints, budget: int) -> tuple[Ints, Ints]:
    """Give each class that won no node a group of all its rows, and drop the smallest groups to make room."""
    groups = groups.copy()
    absent_classes = np.setdiff1d(data.classes, classes)
    for group, class_index in enumerate(absent_classes, start=len(classes)):
        groups[data.classes == class_index] = group
    classes = np.append(classes, absent_classes)

    # Here and below, adding 1 turns the -1 of a dropped row into a valid index.
    sizes = np.bincount(groups + 1)[1:]
    largest_first = np.argsort(-sizes, kind="stable")
    _, first_of_each_class = np.unique(classes[largest_first], return_index=True)
    essential = largest_first[np.sort(first_of_each_class)]
    optional = np.delete(largest_first, first_of_each_class)
    kept = np.sort(np.append(essential, optional)[:budget])
    return numbered(groups + 1, kept + 1), classes[kept]
