"""Real rows from along the SVM's margin, weighted so that they alone give nearly the same boundary.

Most support vectors of noisy data are label noise, which no small subset can average out. So a guide
does the averaging, and the subset is chosen to reproduce the guide: only rows that it gets right.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..progress import stage
from .base import Reduction, Task
from .contest import Contest
from .dgsot import Dgsot
from .margin_selection import Selection
from .random_sample import RandomSample
from .sized import SizedReducer

_CROWDING = 2.5
"""The whole margin is worth trying while it holds at most this many rows for each one allowed."""
_AS_GOOD = 0.0005
"""The shortfall from the guide below which no further candidate is tried."""
_POOR = 0.02


class _GuidedContest(Contest):
    """A contest that knows how far its best candidate falls short of the guide."""

    def __init__(self, task: Task, selection: Selection, sample: Reduction) -> None:
        super().__init__(task, sample)
        self._guide = self.scorecard(selection.guide_scores(self.rows))

    @property
    def shortfall(self) -> float:
        if self.best_card is None:
            return np.inf
        balanced = self._task.classifier.balances_classes
        shortfall = self._guide.decision_measure(balanced).value - self.best_card.decision_measure(balanced).value
        if len(self._task.data.outcome.labels) > 2:  # The guide's margins do not rank rows across many classes.
            return shortfall
        return max(shortfall, self._guide.auc.value - self.best_card.auc.value)


@dataclass(kw_only=True)
class Boundary(SizedReducer):
    """Keeps the real rows that mark out the border between classes. The best choice for an SVM."""

    name = "boundary"
    title = "Boundary"

    @property
    def consults_classifier(self) -> bool:
        return True

    def _shrink(self, task: Task, budget: int) -> Reduction:
        with stage("Finding the boundary", 0, 0.6):
            selection = Selection(task)
        with stage("Choosing rows", 0.6, 1):
            rows = boundary_rows(task, selection, budget, self.weights)
        if rows.chosen_by is None:
            return rows
        rival = rows.chosen_by.replace(keep=self.keep)
        note = f"{rival.spec} did better in validation than boundary rows, and was kept instead."
        return replace(rows, chosen_by=rival).noting(note)


def boundary_rows(task: Task, selection: Selection, budget: int, weighted: bool) -> Reduction:
    """The best in validation of several ways to spend the budget. If it is another method's, `chosen_by` says so."""
    selection.clear()
    classes = int(selection.classes.max()) + 1
    margin_may_fit = weighted and task.classifier.is_margin_based
    if margin_may_fit and selection.inside(surely=True) + classes <= budget:
        selection.cover_margin(budget)
        return selection.reduction(weighted=True)

    plain_sample, weighted_sample = RandomSample().samples(task, budget)
    contest = _GuidedContest(task, selection, plain_sample)
    with stage("Choosing rows", 0, 0.75):
        if margin_may_fit and budget >= 2 * classes and selection.inside() <= _CROWDING * (budget - classes):
            selection.cover_margin(budget)
            contest.enter(selection.reduction(weighted=True))
            selection.clear()
        if contest.shortfall > _AS_GOOD:
            selection.cover_band(max(classes, budget // 2), budget)
            rounds = int(np.clip(4000 // budget, 2, 7))  # A small budget needs more.
            for left in range(rounds, 0, -1):
                selection.correct((budget - len(selection.kept)) // left, weighted)
            contest.enter(selection.reduction(weighted))
    with stage("Validating", 0.75, 1):
        # The guide itself may rank rows poorly, so even rows that match it have to beat the sample.
        contest.enter(plain_sample)
        if weighted:
            contest.enter(weighted_sample)
        if contest.shortfall > _POOR or contest.best.chosen_by:
            cover = Dgsot(representative="nearest", weights=weighted)
            contest.enter(replace(cover._shrink(task, budget), chosen_by=cover))
    return contest.best
