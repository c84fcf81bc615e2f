"""Mending the kept rows, so that they also serve a tool that drops their weights.

Rows from along a margin rely on their weights. Without them C is too small, and the SVM follows the bulk of each
class, which they misrepresent. But many have little or no pull on the SVM that they were chosen for. Those are
swapped, a few at a time, for the rows that the unweighted SVM lacks most.
"""

from typing import NamedTuple

import numpy as np

from ..classify import Predictor
from ..progress import part
from ..scoring import Scorecard
from .base import Reduction
from .contest import Contest, Entry
from .margin_selection import Selection
from .outside_uses import outside_uses
from .swaps import swapped

_ROUNDS = 12
_LEAD = 0.5
"""The lead that is sought, since another sample could be luckier: in standard errors of a share of the kept rows."""
_NOISE = 0.001
_CLEARLY_BEHIND = 0.01

# What a point costs, where a point short of the lead costs 1.
_PRICE_OF_TRAILING = 3
_PRICE_OF_MERIT = 4
"""Of the merit that the rows lose with their weights."""

RELIES_ON_SETTINGS = (
    "These rows need their weights and this SVM's settings. Without them, a random sample did better in validation."
)


class _Lag(NamedTuple):
    """How far rows are behind in one use, by the worse of their decisions and their ranking."""

    behind_lead: float
    behind_sample: float
    predictor: Predictor

    @classmethod
    def of(cls, use: Contest, rows: Reduction) -> _Lag:
        def measures(card: Scorecard) -> list[float]:
            # With one class to score on there is no AUC, and none to be behind in.
            return [card.decision_measure(use.balanced).value, float(np.nan_to_num(card.mean_auc.value))]

        entry = use.entry(rows)
        own, sample = np.clip([measures(card) for card in use.cards(entry, use.sample_entry)], 0, 1)
        lead = _LEAD * np.sqrt(sample * (1 - sample) / len(rows.data))
        return cls(max(0, *(sample + lead - own)), max(0, *(sample - own)), entry.predictor)


class _Trial(NamedTuple):
    rows: Reduction
    lag: _Lag
    """In the use that they serve worst."""
    merit_lost: float

    @property
    def cost(self) -> float:
        return self.lag.behind_lead + _PRICE_OF_TRAILING * self.lag.behind_sample + _PRICE_OF_MERIT * self.merit_lost


def _is_futile(first: _Lag, latest: _Lag) -> bool:
    """Whether there is next to nothing to gain, and swaps hardly move it, as when very many rows are kept."""
    has_moved = abs(first.behind_lead - latest.behind_lead) > _NOISE / 2
    return latest.behind_sample <= 2 * _NOISE and not has_moved


class _Mending:
    def __init__(self, contest: Contest, uses: list[Contest], selection: Selection, weighted: bool) -> None:
        self._contest = contest
        self._selection = selection
        self._weighted = weighted
        self._uses = uses
        self._rivals = [entry for entry in contest.entries if entry.candidate.chosen_by]

    def best(self) -> _Trial:
        first = _Trial(self._contest.best, self._worst_lag(self._contest.best), merit_lost=0)
        if first.lag.behind_lead <= _NOISE:
            return first
        trials = [first]
        if first.lag.behind_sample > _NOISE:
            others = (rival for rival in self._rivals if rival is not self._contest.leader)
            trials += [self._trial(rival) for rival in others if self._holds_its_own(rival)]
        return self._swap_from(first, best=min(trials, key=lambda trial: trial.cost))

    def _swap_from(self, first: _Trial, best: _Trial) -> _Trial:
        """A swap that does harm is not undone, since the unweighted boundary improves by fits and starts."""
        latest = first
        for number in range(_ROUNDS):
            if _PRICE_OF_MERIT * latest.merit_lost > best.cost:
                break
            with part("Swapping rows", number, _ROUNDS):
                # Rows that needed no contest give the very same SVM as all rows, which only a real lag outweighs.
                keep_support = not self._rivals and latest.lag.behind_sample <= _NOISE
                rows = swapped(
                    self._selection, latest.rows, first.rows, latest.lag.predictor, self._weighted, keep_support
                )
                if rows is None:
                    break
                entry = self._contest.entry(rows)
                latest = self._trial(entry)
            if latest.cost < best.cost and self._holds_its_own(entry):
                best = latest
            if latest.lag.behind_lead <= _NOISE or (number > 0 and _is_futile(first.lag, latest.lag)):
                break
        return best

    def _trial(self, entry: Entry) -> _Trial:
        merit_lost = max(0, self._contest.advantage(self._contest.leader, entry))
        return _Trial(entry.candidate, self._worst_lag(entry.candidate), merit_lost)

    def _worst_lag(self, rows: Reduction) -> _Lag:
        return max((_Lag.of(use, rows) for use in self._uses), key=lambda lag: lag.behind_lead)

    def _holds_its_own(self, entry: Entry) -> bool:
        """Whether, with its weights, it is as good as each of the simpler methods."""
        return all(self._contest.advantage(rival, entry) <= _NOISE for rival in self._rivals)


def mended(contest: Contest, selection: Selection, sample: Reduction, weighted: bool) -> Reduction:
    """The contest's best rows, changed as little as it takes to beat the sample once weights are dropped.

    They never fall behind another method's rows in the contest. If that leaves them behind the sample, a note says so.
    """
    uses = outside_uses(contest.task, sample, weighted)
    if not uses:
        return contest.best
    best = _Mending(contest, uses, selection, weighted).best()
    return best.rows.noting(RELIES_ON_SETTINGS) if best.lag.behind_sample > _CLEARLY_BEHIND else best.rows
