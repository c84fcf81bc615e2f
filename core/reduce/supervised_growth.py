"""What TCT, TCTD and OCT share: an SVM on a tree's nodes, epoch after epoch, and when to stop."""

from dataclasses import dataclass

import numpy as np

from ..algorithm import option
from ..arrays import Floats, Ints, Mask
from ..dgsot import Tree
from .base import Task
from .dgsot import TreeReducer

_VALIDATION_ROWS = 5000


class NodeTrainer:
    """Trains on a tree's leaves, starting each epoch from the solution of the last."""

    def __init__(self, task: Task, tree: Tree, weighted: bool) -> None:
        self._task = task
        self._tree = tree
        self._weighted = weighted
        self._alphas = np.zeros((0, 0))
        """The last solution, with a column for every node that the tree then had."""
        self._present: Ints = np.zeros(0, np.intp)
        """The classes that it was trained on."""

    def train(self, leaves: Ints, classes: Ints) -> Mask:
        """Which of the leaves are support vectors."""
        nodes = self._tree.nodes
        weights = nodes.weight[leaves] if self._weighted else np.ones(len(leaves))
        centroids = self._tree.space.narrow_rows(nodes.vector[leaves])
        problem, present = self._task.svm.problem(centroids, classes, weights, self._task.kernel)
        start = self._warm_start(leaves) if np.array_equal(present, self._present) else None
        training = problem.train(start=start)
        self._machine = training.machine
        self._present = present
        self._alphas = np.zeros((len(present) - 1, len(nodes.parent)))
        self._alphas[:, leaves[training.support]] = np.abs(training.machine.coefficients)
        return np.asarray(self._alphas[:, leaves].any(axis=0))

    def _warm_start(self, leaves: Ints) -> Floats:
        """An old leaf keeps its alpha, and a new one inherits its share of its parent's."""
        nodes = self._tree.nodes
        is_old = leaves < self._alphas.shape[1]
        sources = np.where(is_old, leaves, nodes.parent[leaves])
        return np.asarray(self._alphas[:, sources] * (nodes.weight[leaves] / nodes.weight[sources]))

    def accuracy(self) -> float:
        """The last SVM's accuracy, in percent, on a sample of the rows. It was trained on nodes, not on them."""
        data = self._task.data
        rows = self._task.random().permutation(len(data))[:_VALIDATION_ROWS]
        scores = self._machine.scores(self._tree.space.narrow_rows(self._tree.matrix[rows]))
        predicted = self._present[scores.argmax(axis=1)]
        return 100 * float(np.average(predicted == data.classes[rows], weights=data.weights[rows]))


@dataclass(kw_only=True)
class SupervisedTreeReducer(TreeReducer):
    """A tree reducer that can stop early, once an SVM on its nodes is accurate enough."""

    target_accuracy: float = option(
        0.0, "Stop at accuracy", "Stop once this percentage of validation rows is right; 0 never to check.",
        least=0, most=100, advanced=True,
    )  # fmt: skip

    @property
    def consults_classifier(self) -> bool:
        return True

    def _accurate_enough(self, trainer: NodeTrainer) -> str:
        """Why to stop, if the target is set and met; otherwise empty."""
        if not self.target_accuracy:
            return ""
        accuracy = trainer.accuracy()
        return f"validation accuracy reached {accuracy:.1f}%" if accuracy >= self.target_accuracy else ""

    def _exhausted(self, node_kind: str) -> str:
        """Why growth stopped, when no node of this kind could be divided."""
        limit = " within the depth limit" if self.max_depth else ""
        return f"no {node_kind} can be divided further{limit}"
