"""Two clustering trees (Awad, Khan, Bastani and Yen, section 5.1), for any number of classes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Ints
from ..dgsot import Tree
from ..progress import stage
from .base import Epoch, Reduction, Task
from .dgsot import stalled
from .representatives import PAPER
from .supervised_growth import NodeTrainer, SupervisedTreeReducer

_FIRST_NODES_PER_CLASS = 8


@dataclass(kw_only=True)
class Tct(SupervisedTreeReducer):
    """Grows a tree for each class, in detail only where an SVM finds support vectors."""

    name = "tct"
    title = "TCT"
    presets: ClassVar = {"As in the paper": PAPER}
    _mark: ClassVar[str] = "support-vector node"

    def _shrink(self, task: Task, budget: int) -> Reduction:
        tree = self._new_tree(task, task.data.classes)
        # The first SVM needs a few nodes of each class, but half the budget is left for it to direct.
        first_size = min(budget // 2, _FIRST_NODES_PER_CLASS * len(tree.leaves))
        tree.grow_to(first_size, lambda: self._below_depth_limit(tree, tree.leaves))
        trainer = NodeTrainer(task, tree, self.weights)
        epochs: list[Epoch] = []
        dropped = np.empty(0, np.int64)
        while True:
            leaves = np.setdiff1d(tree.leaves, dropped, assume_unique=True)
            classes = task.data.classes[tree.nodes.nearest[leaves]]
            progress = len(leaves) / budget
            with stage(f"Epoch {len(epochs) + 1}", progress, progress):
                is_support = trainer.train(leaves, classes)
                epoch, newly_dropped = self._review(tree, Epoch(leaves, classes, marked=is_support))
            epochs.append(epoch)
            dropped = np.append(dropped, newly_dropped)
            stop_reason = self._accurate_enough(trainer)
            if stop_reason:
                break
            to_divide = self._below_depth_limit(tree, epoch.nodes[epoch.marked])
            grew = tree.grow(to_divide, budget - len(epoch.nodes))
            if not grew:
                stop_reason = self._exhausted(self._mark)
                break
        reduction = self._last_epoch_as_rows(task, tree, epochs, self._mark)
        return reduction.noting(*stalled(len(epoch.nodes), budget, stop_reason))

    def _review(self, tree: Tree, epoch: Epoch) -> tuple[Epoch, Ints]:
        """For a subclass to overrule the SVM. Returns the epoch as it should stand, and the leaves dropped from it."""
        return epoch, epoch.nodes[:0]
