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
        tree, reason = self._plant(task, None), ""
        epochs = [self._survey(task.data, tree)]
        best, groups = 0, numbered(tree.leaf_of, epochs[0].nodes)
        while not reason:
            nodes, _, mixed = epochs[-1]
            report(f"Epoch {len(epochs)}", len(nodes) / budget)
            if len(epochs) - best > _PATIENCE or not tree.grow(self._shallow(tree, nodes[mixed]), budget - len(nodes)):
                reason = self._exhausted(_MARK)
                break
            epochs.append(epoch := self._survey(task.data, tree))
            if self.target_accuracy and len(set(epoch.classes)) > 1:
                trainer = NodeTrainer(task, tree, self.weights)
                trainer.train(epoch.nodes, epoch.classes)
                reason = self._accurate_enough(trainer)
            if reason or len(epoch.nodes) > len(epochs[best].nodes):
                best, groups = len(epochs) - 1, numbered(tree.leaf_of, epoch.nodes)
        reduction = self._represent(task, *_with_every_class(task.data, groups, epochs[best].classes, budget))
        reduction = replace(reduction, trace=trace_of(tree, epochs[: best + 1], _MARK))
        return reduction.noting(*stalled(len(reduction.data), budget, reason))

    def _survey(self, data: Dataset, tree: Tree) -> Epoch:
        count = len(data.outcome.labels)
        cells = numbered(tree.leaf_of, tree.leaves) * count + data.classes
        totals = np.bincount(cells, data.weights, len(tree.leaves) * count).reshape(-1, count)
        mixed = np.count_nonzero(totals, axis=1) > 1
        kept = mixed if self.pure == "drop" else np.ones(len(mixed), bool)
        return Epoch(tree.leaves[kept], totals.argmax(axis=1)[kept], mixed[kept])


def _with_every_class(data: Dataset, groups: Ints, classes: Ints, budget: int) -> tuple[Ints, Ints]:
    """Give each class that won no node a group of all its rows, and drop the smallest groups to make room."""
    groups, lost = groups.copy(), np.setdiff1d(data.classes, classes)
    for number, own in enumerate(lost, len(classes)):
        groups[data.classes == own] = number
    classes = np.append(classes, lost)
    order = np.argsort(-np.bincount(groups + 1)[1:], kind="stable")
    spare = np.ones(len(order), bool)
    spare[np.unique(classes[order], return_index=True)[1]] = False
    kept = np.sort(order[np.argsort(spare, kind="stable")[:budget]])
    return numbered(groups + 1, kept + 1), classes[kept]
