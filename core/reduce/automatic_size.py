"""`keep=auto`: the smallest size whose loss on held-out training rows is surely acceptable."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..classify.validation import can_hold_out, thinned, validation_splits
from ..progress import part, stage
from ..scoring import HeldOut, Scorecard
from .base import Reduction, Task
from .budget import Keep

SIZES = tuple(map(Keep, ("0.25%", "0.5%", "1%", "2%", "4%", "8%", "16%", "32%", "64%")))
ALL = Keep("100%")

_FOLDS = 4
_ENOUGH_HELD_OUT = 15_000
_MOST_ROWS = 80_000
"""The size is chosen on a sample of this many, since training on all of a large noisy set can take minutes.

The same share of more rows is more rows, so this errs towards keeping too many.
"""

Shrink = Callable[[Task, int], Reduction]
"""Reduces a task to a number of rows."""


def automatic_size(task: Task, shrink: Shrink, loss: float) -> tuple[Keep, str]:
    """The size, and a sentence that says why. `loss` is in points of both AUC and balanced accuracy.

    A size passes only if the whole 95% interval of its change is within the loss. Among nine sizes, one would
    often pass on its estimate by luck.
    """
    promise = f"within {loss:g} points of AUC and balanced accuracy"
    too_few = f"There are too few rows or patients to tell whether any size stays {promise}, so all rows are kept."
    if not can_hold_out(task.data, 2 * _FOLDS):
        return ALL, f"{too_few} Give a size to reduce them anyway."
    if len(task.data) > _MOST_ROWS:
        sample = thinned(
            task.data, np.arange(len(task.data)), _MOST_ROWS, task.classifier.balances_classes, task.random()
        )
        task = replace(task, data=task.data.take(sample))
        promise += f" (in a sample of {len(sample):,})"
    trials = _Trials(task, shrink)
    with stage("Measuring all rows", 0, 0.3):
        full = trials.scorecard(ALL)
    sizes = [size for size in SIZES if size.rows(len(task.data)) >= 2 * task.data.classes_present()]
    verdicts = set()
    for number, size in enumerate(sizes):
        with stage("Choosing the size", 0.3, 0.95), part(size, number, len(sizes)):
            card = trials.scorecard(size)
        auc = card.mean_auc.change_from(full.mean_auc)
        accuracy = card.balanced_accuracy.change_from(full.balanced_accuracy)
        verdicts = {auc.verdict(loss / 100), accuracy.verdict(loss / 100)}
        if verdicts == {"acceptable"}:
            return size, (
                f"keep=auto chose {size}, the smallest size that is surely {promise} on held-out training rows "
                f"(changes: {auc.in_points()} and {accuracy.in_points()})."
            )
    if "worse" in verdicts:
        return ALL, f"No size up to {SIZES[-1]} stays {promise}, so all rows are kept."
    return ALL, f"{too_few} Accept a larger loss, or give a size."


class _Trials:
    """The splits on which every size is tried."""

    def __init__(self, task: Task, shrink: Shrink) -> None:
        data = task.data
        # Two at least, or the luck of one draw of rows would not show.
        splits = validation_splits(data, _FOLDS, _ENOUGH_HELD_OUT, task.random(), least=2)
        self._shrink = shrink
        self._splits = [
            (Task.of(data.take(training), task.classifier, task.seed), data.take(test)) for training, test in splits
        ]
        self._held_out = HeldOut.of(data, [test for _, test in splits], 1 / (_FOLDS - 1))

    def scorecard(self, size: Keep) -> Scorecard:
        scores = []
        for task, test in self._splits:
            budget = max(task.data.classes_present(), size.rows(len(task.data)))
            kept = self._shrink(task, budget).data
            scores.append(task.classifier.fit(kept, task.population, task.seed).predictor.scores(test))
        return Scorecard.of_scores(self._held_out, np.vstack(scores))
