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
        tree = self._plant(task, task.data.classes)
        first_size = min(budget // 2, _FIRST_NODES_PER_CLASS * len(tree.leaves))
        tree.grow_to(first_size, lambda: self._shallow(tree, tree.leaves))
        trainer, epochs, dropped = NodeTrainer(task, tree, self.weights), list[Epoch](), np.empty(0, np.int64)
        while True:
            leaves = np.setdiff1d(tree.leaves, dropped, assume_unique=True)
            classes = task.data.classes[tree.nodes.nearest[leaves]]
            with stage(f"Epoch {len(epochs) + 1}", len(leaves) / budget, len(leaves) / budget):
                epoch, unwanted = self._review(tree, Epoch(leaves, classes, trainer.train(leaves, classes)))
            epochs.append(epoch)
            dropped = np.append(dropped, unwanted)
            if reason := self._accurate_enough(trainer):
                break
            if not tree.grow(self._shallow(tree, epoch.nodes[epoch.marked]), budget - len(epoch.nodes)):
                reason = self._exhausted(self._mark)
                break
        return self._harvest(task, tree, epochs, self._mark).noting(*stalled(len(epoch.nodes), budget, reason))

    def _review(self, tree: Tree, epoch: Epoch) -> tuple[Epoch, Ints]:
        """A chance to overrule the SVM: the epoch as it should stand, and the leaves dropped from it."""
        return epoch, epoch.nodes[:0]
