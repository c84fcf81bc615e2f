"""Real rows from along the SVM's margin, weighted so that they alone give nearly the same boundary.

Most support vectors of noisy data are label noise, which no small subset can average out. So a guide
does the averaging, and the subset is chosen to reproduce the guide: only rows that it gets right.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..progress import stage
from ..scoring import Scorecard
from .base import Reduction, Task
from .contest import Contest
from .dgsot import Dgsot
from .margin_selection import Selection
from .random_sample import RandomSample
from .sized import SizedReducer
from .without_weights import mended

_CROWDING = 2.5
"""The whole margin is worth trying while it holds at most this many rows for each one allowed."""
_AS_GOOD = 0.0005
"""The shortfall from the guide below which no further candidate is tried."""
_POOR = 0.01
"""The shortfall from which DGSOT leaves are tried."""
_ALARMING = 0.05
"""The shortfall from which the user is told."""


class _GuidedContest(Contest):
    """Several ways to spend a budget, tried while the best of them falls short of the guide."""

    def __init__(self, task: Task, selection: Selection, budget: int, weighted: bool) -> None:
        self.plain_sample, self._weighted_sample = RandomSample().samples(task, budget)
        super().__init__(task, self.plain_sample)
        self._selection = selection
        self._budget = budget
        self._weighted = weighted
        self._classes = task.data.classes_present()

    def run(self) -> None:
        selection = self._selection
        room = self._budget - self._classes
        margin_may_fit = self._weighted and self.task.classifier.is_margin_based
        if margin_may_fit and selection.inside(surely=True) <= room:
            self._enter_whole_margin()
            return
        with stage("Choosing rows", 0, 0.75):
            if margin_may_fit and room >= self._classes and selection.inside() <= _CROWDING * room:
                self._enter_whole_margin()
            if not self.entries or self.shortfall > _AS_GOOD:
                self._enter_band()
        with stage("Validating", 0.75, 1):
            self._enter_simpler_methods()

    def _enter_whole_margin(self) -> None:
        self._selection.clear()
        self._selection.cover_margin(self._budget)
        self.enter(self._selection.reduction(weighted=True))

    def _enter_band(self) -> None:
        selection = self._selection
        budget = self._budget
        selection.clear()
        selection.cover_band(max(self._classes, budget // 2), budget)
        # A small budget needs more rounds. But each trains every pair of classes, and must add a row a class to pay.
        rounds = int(np.clip(min(4000 // budget, budget // (2 * self._classes)), 2, 7))
        for left in range(rounds, 0, -1):
            selection.correct((budget - len(selection.kept)) // left, self._weighted)
        self.enter(selection.reduction(self._weighted))

    def _enter_simpler_methods(self) -> None:
        # The guide itself may rank rows poorly, so even rows that match it have to beat the sample.
        self.enter(self.plain_sample)
        if self._weighted:
            self.enter(self._weighted_sample)
        # A kernel that can memorise rows has more detail than the guide's landmarks, so matching it proves nothing.
        if self.shortfall > _POOR or self.best.chosen_by or self.memorises:
            cover = Dgsot(representative="nearest", weights=self._weighted)
            self.enter(replace(cover._shrink(self.task, self._budget), chosen_by=cover))

    def _merit(self, card: Scorecard) -> float:
        """Accuracy counts double, or rows that rank a rare class better could win with decisions that are far worse."""
        merit = super()._merit(card)
        return merit if self.balanced else (2 * merit + card.accuracy.value) / 3

    @property
    def may_lose_much(self) -> bool:
        """Whether the margin is far too large for the budget, and the best rows or the guide itself fall short."""
        if self._selection.inside() <= _CROWDING * self._budget:
            return False
        guide_is_in_doubt = self.memorises and self.best.chosen_by is not None
        return guide_is_in_doubt or self.shortfall > _ALARMING

    @cached_property
    def _guide_card(self) -> Scorecard:
        return self.scorecard(self._selection.guide_scores(self.rows))

    @property
    def shortfall(self) -> float:
        """Of the best candidate from the guide."""
        guide = self._guide_card
        best = self.scorecard(self.leader.scores)
        shortfall = guide.decision_measure(self.balanced).value - best.decision_measure(self.balanced).value
        if len(self.task.data.outcome.labels) > 2:  # The guide's margins do not rank rows across many classes.
            return shortfall
        return max(shortfall, guide.auc.value - best.auc.value)


@dataclass(kw_only=True)
class Boundary(SizedReducer):
    """Keeps the real rows that mark out the border between classes. The best choice for an SVM."""

    name = "boundary"
    title = "Boundary"

    @property
    def consults_classifier(self) -> bool:
        return True

    def _shrink(self, task: Task, budget: int) -> Reduction:
        with stage("Finding the boundary", 0, 0.5):
            selection = Selection(task)
        contest = _GuidedContest(task, selection, budget, self.weights)
        with stage("Choosing rows", 0.5, 0.85):
            contest.run()
        rows = contest.best
        if task.classifier.is_margin_based and not isinstance(rows.chosen_by, RandomSample):
            with stage("Checking the rows without weights", 0.85, 1):
                rows = mended(contest, selection, contest.plain_sample, self.weights)
        if contest.may_lose_much:
            rows = rows.noting(
                f"An SVM on all rows rests on about {selection.inside():,} of them, so {budget:,} may lose much. "
                "Test the loss, or use keep=auto."
            )
        if rows.chosen_by is None:
            return rows
        rival = rows.chosen_by.replace(keep=self.keep)
        note = f"{rival.spec} did better in validation than boundary rows, and was kept instead."
        return replace(rows, chosen_by=rival).noting(note)


def boundary_rows(task: Task, selection: Selection, budget: int, weighted: bool) -> Reduction:
    """The best in validation of several ways to spend the budget. If it is another method's, `chosen_by` says so."""
    contest = _GuidedContest(task, selection, budget, weighted)
    contest.run()
    return contest.best
