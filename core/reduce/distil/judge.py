"""Choosing, on held-out training rows, the stage at which the moving rows were best."""

import numpy as np

from ...arrays import Floats, Ints
from ...classify.validation import can_hold_out, minority_patients, thinned, validation_splits
from ...svm import Machine
from ...svm.margins import margins_under
from ..base import Task
from ..representatives import class_totalled
from .gradient import losses

_FOLDS = (5, 20)
"""One fold is held out. With more patients, a smaller share of them is enough."""
_ENOUGH_PATIENTS = 500
"""Beside those of the commonest class."""
_LEAST_SAY = 0.005
"""However rare a class is, it counts this share of the commonest, or the descent would never look at it."""
_MOST_ROWS = 10_000
_SHARPNESSES = np.geomspace(0.5, 64, 22)


class Judge:
    """Holds whole patients out of the descent, and scores each stage's SVM on them.

    Attributes
    ----------
    classes : int array with an entry per row of the task
        Its class, numbered as the SVM does: among those that have rows.
    training_weights : array with an entry per row of the task
        How much it counts in the descent: 0 if it is held out.
    rows : int array
        The rows that are scored on. If too few patients can be spared, they are the training rows.
    """

    def __init__(self, task: Task) -> None:
        data = task.data
        self.classes = classes = np.searchsorted(np.flatnonzero(data.class_counts()), data.classes)
        balanced = task.svm.balances_classes
        totals = np.bincount(classes, data.weights)
        totals = np.maximum(totals, totals.max() * (1 if balanced else _LEAST_SAY))
        self.training_weights = np.array(data.weights)
        rows: Ints = np.arange(len(data))
        fold_count = int(np.clip(minority_patients(data) // _ENOUGH_PATIENTS, *_FOLDS))
        if can_hold_out(data, fold_count):
            training, held_out = validation_splits(data, fold_count, 0, task.random())[0]
            rows = held_out[np.isin(classes[held_out], classes[training])]  # A class's only patient has to train.
            self.training_weights[rows] = 0
        self.training_weights *= (totals / np.bincount(classes, self.training_weights))[classes]

        self.rows = thinned(data, rows, _MOST_ROWS, True, task.random())
        self._matrix = task.matrix[self.rows]
        weights = class_totalled(data.weights[self.rows], classes[self.rows], totals)
        self._weights = weights / weights.sum()

    def loss(self, machine: Machine) -> float:
        return float(self.loss_shares(margins_under(machine, self._matrix, self.classes[self.rows])).sum())

    def loss_shares(self, margins: Floats) -> Floats:
        """Each held-out row's share of the loss, at the sharpness that suits these margins best."""
        shares = self._weights * losses(margins, _SHARPNESSES[:, None])
        return np.asarray(shares[shares.sum(axis=1).argmin()])


def is_acceptable(stages: list[Floats]) -> bool:
    """Given each stage's loss shares, whether the last is no worse than the first, and about as good as the best.

    The best of many noisy scores is partly luck. So a later stage, which has learned from more rows, is preferred
    as long as it is within a standard error.
    """
    behind = stages[-1] - min(stages, key=np.sum)
    standard_error = behind.std() * np.sqrt(len(behind))
    return bool(behind.sum() <= standard_error and stages[-1].sum() <= stages[0].sum())
