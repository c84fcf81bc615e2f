"""What TCT, TCTD and OCT share: an SVM on a tree's nodes, epoch after epoch, and when to stop."""

from dataclasses import dataclass

import numpy as np

from ..algorithm import option
from ..arrays import Ints, Mask
from ..dgsot import Tree
from .base import Task
from .dgsot import TreeReducer

_VALIDATION_ROWS = 5000


class NodeTrainer:
    """Trains on a tree's leaves, starting each epoch from the solution of the last."""

    def __init__(self, task: Task, tree: Tree, weighted: bool) -> None:
        self._task, self._tree, self._weighted = task, tree, weighted
        self._alphas = np.zeros((0, 0))
        self._present: Ints = np.zeros(0, np.intp)

    def train(self, leaves: Ints, classes: Ints) -> Mask:
        """Which of the leaves are support vectors."""
        nodes = self._tree.nodes
        weights = nodes.weight[leaves] if self._weighted else np.ones(len(leaves))
        centroids = self._tree.space.narrow_rows(nodes.vector[leaves])
        problem, present = self._task.svm.problem(centroids, classes, weights, self._task.kernel)
        start = None
        if np.array_equal(present, self._present):  # A new leaf inherits its share of its parent's alpha.
            donors = np.where(leaves < self._alphas.shape[1], leaves, nodes.parent[leaves])
            start = self._alphas[:, donors] * (nodes.weight[leaves] / nodes.weight[donors])
        training = problem.train(start=start)
        self._machine, self._present = training.machine, present
        self._alphas = np.zeros((len(present) - 1, len(nodes.parent)))
        self._alphas[:, leaves[training.support]] = np.abs(training.machine.coefficients)
        return np.asarray(self._alphas[:, leaves].any(axis=0))

    def accuracy(self) -> float:
        """The last SVM's accuracy, in percent, on a sample of the rows. It was trained on nodes, not on them."""
        task, tree = self._task, self._tree
        rows = task.random().permutation(len(task.data))[:_VALIDATION_ROWS]
        predicted = self._present[self._machine.scores(tree.space.narrow_rows(tree.matrix[rows])).argmax(axis=1)]
        return 100 * float(np.average(predicted == task.data.classes[rows], weights=task.data.weights[rows]))


@dataclass(kw_only=True)
class SupervisedTreeReducer(TreeReducer):
    target_accuracy: float = option(
        0.0, "Stop at accuracy", "Stop once this percentage of validation rows is right; 0 never to check.",
        least=0, most=100, advanced=True,
    )  # fmt: skip

    @property
    def consults_classifier(self) -> bool:
        return True

    def _accurate_enough(self, trainer: NodeTrainer) -> str:
        """Why to stop, if the target is set and met."""
        if self.target_accuracy and (accuracy := trainer.accuracy()) >= self.target_accuracy:
            return f"validation accuracy reached {accuracy:.1f}%"
        return ""

    def _exhausted(self, what: str) -> str:
        return f"no {what} can be divided further" + (" within the depth limit" if self.max_depth else "")
