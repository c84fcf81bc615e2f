"""Comparing methods across data sets by their ranks, as Demšar recommends for classifiers.

Each data set counts once, however many rows it has, and scores of different data sets are never averaged to reach
a verdict. Friedman's test asks whether the methods differ at all. Wilcoxon's signed-rank test compares each with a
baseline, and Holm's correction allows for making several such comparisons. Nemenyi's critical difference is the gap
in mean rank that tells any two apart.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .results import COSTS, Experiment

LEVEL = 0.05
"""Of significance."""
DIGITS = 12
"""Scores that agree this far differ only by rounding, and tie."""


class Friedman(NamedTuple):
    chi_squared: float
    p_value: float


class Duel(NamedTuple):
    """One method against the baseline."""

    wins: int
    ties: int
    losses: int
    p_value: float
    """Of Wilcoxon's two-sided signed-rank test, which leaves out the ties."""
    holm_p_value: float
    is_ahead: bool
    """Whether its wins outweigh its losses in that test."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """The scores of methods on data sets, and what follows from them."""

    measure: str
    data_names: tuple[str, ...]
    methods: tuple[str, ...]
    scores: Floats
    """A line per data set and a column per method. NaN, for a method that failed, counts as the worst score."""
    kept_shares: Floats
    """Likewise, the share of the training rows that were kept."""
    left_out: tuple[str, ...] = ()
    """The data sets that are unfinished, or on which no method has a score."""

    @classmethod
    def of(cls, experiment: Experiment, measure: str | None = None) -> Ranking:
        """By the plan's metric, unless another measure or a cost is named."""
        plan = experiment.plan
        measure = measure or plan.metric
        scores = experiment.values(measure)
        is_finished = np.array([all(results) for results in experiment.by_data()])
        is_used = is_finished & ~np.isnan(scores).all(axis=1)
        # Such as Naive Bayes, for support vectors. A method that failed everywhere is still ranked.
        has_failed = np.array([[bool(each and each.error) for each in results] for results in experiment.by_data()])
        applies = (~np.isnan(scores) | has_failed)[is_used].any(axis=0) | (measure != "support_vectors")
        cells = np.ix_(is_used, applies)
        names = np.array(plan.data_names, object)
        methods = tuple(np.array(plan.method_names, object)[applies])
        shares = experiment.kept_shares()[cells]
        return cls(measure, tuple(names[is_used]), methods, scores[cells], shares, tuple(names[~is_used]))

    @property
    def is_possible(self) -> bool:
        """Whether there are data sets and methods enough to rank."""
        return len(self.data_names) > 1 and len(self.methods) > 1

    @cached_property
    def _merits(self) -> Floats:
        """The scores with more being better, and with a failure further below the rest than any two are apart."""
        merits = -self.scores if self.measure in COSTS else self.scores
        known = merits[~np.isnan(merits)]
        failure = known.min() - np.ptp(known) - 1 if len(known) else 0.0
        return np.where(np.isnan(merits), failure, merits).round(DIGITS)

    @cached_property
    def ranks(self) -> Floats:
        """On each data set, from 1 for the best. Methods that tie share the mean of their ranks."""
        from scipy.stats import rankdata

        return np.asarray(rankdata(-self._merits, axis=1))

    @property
    def mean_ranks(self) -> Floats:
        return np.asarray(self.ranks.mean(axis=0))

    @property
    def order(self) -> list[int]:
        """The methods from best to worst."""
        return list(np.argsort(self.mean_ranks, kind="stable").tolist())

    @cached_property
    def friedman(self) -> Friedman | None:
        """With the correction for ties. None for two methods, which Wilcoxon's test alone compares."""
        from scipy.stats import friedmanchisquare

        if len(self.methods) < 3:
            return None
        if not np.ptp(self.ranks):
            return Friedman(0.0, 1.0)
        return Friedman(*map(float, friedmanchisquare(*self._merits.T)))

    @cached_property
    def critical_difference(self) -> float:
        """Nemenyi's, at `LEVEL`."""
        from scipy.stats import studentized_range

        count = len(self.methods)
        quantile = studentized_range.ppf(1 - LEVEL, count, math.inf) / math.sqrt(2)
        return float(quantile * math.sqrt(count * (count + 1) / (6 * len(self.data_names))))

    def cliques(self) -> list[tuple[int, int]]:
        """The longest runs of methods that cannot be told apart, as their first and last places in `order`."""
        last_place = len(self.methods) - 1
        if self.friedman and self.friedman.p_value >= LEVEL:  # Nemenyi's test may only follow a significant one.
            return [(0, last_place)]
        ranks = np.sort(self.mean_ranks)
        ends = (np.searchsorted(ranks, ranks + self.critical_difference) - 1).tolist()
        return [(start, end) for start, end in enumerate(ends) if end > start and (start == 0 or end > ends[start - 1])]

    def against(self, baseline: int) -> dict[int, Duel]:
        """Each other method's record against this one."""
        from scipy.stats import rankdata, wilcoxon

        others = [method for method in range(len(self.methods)) if method != baseline]
        differences = (self._merits[:, others].T - self._merits[:, baseline]).round(DIGITS)
        p_values = np.array([wilcoxon(each).pvalue if each.any() else 1.0 for each in differences])
        duels = {}
        for method, each, p_value, corrected in zip(others, differences, p_values, holm(p_values), strict=True):
            decided = each[each != 0]
            wins = int((decided > 0).sum())
            is_ahead = bool(np.sign(decided) @ rankdata(np.abs(decided)) > 0)
            ties = len(each) - len(decided)
            duels[method] = Duel(wins, ties, len(decided) - wins, float(p_value), float(corrected), is_ahead)
        return duels


def holm(p_values: Floats) -> Floats:
    """Holm's step-down correction: the i-th smallest of m is multiplied by m − i, and none falls below an earlier."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(corrected, 1.0)
