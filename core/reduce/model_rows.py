"""The few rows on which a classifier learns nearly what it learns from all, to be added to a tolerance cover."""

import numpy as np

from ..progress import part
from .base import Reduction, Task
from .boundary import boundary_rows
from .contest import Contest
from .margin_selection import Selection
from .random_sample import RandomSample

_FIRST_BUDGET_EXPONENT = 0.55
"""Of the number of rows: 160 of 10,000, and 2,000 of a million. A smooth boundary needs no more."""
_ENOUGH_OF_FEW = 100
"""A small set starts with this many, or with a tenth of its rows if that is fewer."""
_GROWTH = 3
_LARGEST_SHARE = 0.12
_WORTHWHILE = 0.003
"""The gain in validation for which three times the rows are kept."""
_SAMPLE_SHARE = 0.04


def model_rows(task: Task) -> Reduction:
    """Real rows and their relative weights: from the margin for an SVM, and otherwise a random sample."""
    count = len(task.data)
    budget = max(int(count**_FIRST_BUDGET_EXPONENT), min(_ENOUGH_OF_FEW, count // 10), 2 * task.data.classes_present())
    if budget >= count:
        return Reduction(task.data, np.arange(count), kept=np.arange(count))
    if not task.classifier.is_margin_based:
        _, sample = RandomSample().samples(task, max(budget, int(_SAMPLE_SHARE * count)))
        return sample

    budgets = [budget]
    while _GROWTH * budgets[-1] <= _LARGEST_SHARE * count:
        budgets.append(_GROWTH * budgets[-1])
    selection = Selection(task)
    if len(budgets) == 1:
        return boundary_rows(task, selection, budget, weighted=True)
    contest = Contest(task)
    for number, budget in enumerate(budgets):
        with part("Choosing rows for the classifier", number, len(budgets)):
            if not contest.enter(boundary_rows(task, selection, budget, weighted=True), lead=_WORTHWHILE):
                break
    return contest.best
