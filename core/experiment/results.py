"""What an experiment found: each cell's measures, and its verdict against all rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Literal, NamedTuple, get_args

import numpy as np

from ..arrays import Floats
from ..evaluate.result import Evaluation, gains
from ..scoring import Change, Statistic
from .plan import Metric, Plan

MEASURES = get_args(Metric)
COSTS = ("kept_rows", "support_vectors", "seconds")
"""What else methods can be ranked by. Less is better."""

CellVerdict = Literal["acceptable", "inconclusive", "worse", "not shown to beat guessing"]


@dataclass(frozen=True)
class CellResult:
    """Measures by name and an entry per split, or else why the cell failed."""

    measures: Mapping[str, Statistic] = field(default_factory=dict)
    seconds: Sequence[float] = ()
    kept_rows: Sequence[int] = ()
    beats_guessing: bool = True
    outcome: str = ""
    positive: str = ""
    notes: Sequence[str] = ()
    error: str = ""
    support_vectors: Sequence[int] = ()
    """Empty if the classifier has none."""

    @classmethod
    def of(cls, evaluation: Evaluation) -> CellResult:
        arm = evaluation.arms[0]
        return cls(
            measures={name: getattr(evaluation.scorecard, name) for name in MEASURES},
            seconds=(arm.reduce_seconds + arm.train_seconds).tolist(),
            kept_rows=arm.kept_rows.tolist(),
            beats_guessing=evaluation.scorecard.beats_guessing,
            outcome=evaluation.outcome,
            positive=evaluation.labels[evaluation.positive],
            notes=[*evaluation.notes, *evaluation.choices],
            support_vectors=list(arm.support_vectors),
        )

    def value(self, name: str) -> float:
        """A measure, or a cost's mean over the splits. NaN if the cell has none."""
        if name in COSTS:
            return fmean(getattr(self, name) or [math.nan])
        return self.measures[name].value if name in self.measures else math.nan


class Summary(NamedTuple):
    """A finished cell beside its all-rows baseline. For the baseline itself, there are no changes."""

    measures: Mapping[str, Statistic]
    changes: Mapping[str, Change]
    gains: tuple[float, float] | None
    verdict: CellVerdict | None


@dataclass(frozen=True)
class Experiment:
    plan: Plan
    results: tuple[CellResult | None, ...]
    """One for each of the plan's cells; None while it is still to run."""

    def by_data(self) -> list[tuple[CellResult | None, ...]]:
        """For each data set, its methods' results."""
        method_count = len(self.results) // len(self.plan.data)
        return [self.results[start : start + method_count] for start in range(0, len(self.results), method_count)]

    def only(self, data: int) -> Experiment:
        """The part that concerns one data set."""
        plan = replace(self.plan, data=(self.plan.data[data],), attached=(self.plan.attached[data],))
        return Experiment(plan, self.by_data()[data])

    def values(self, name: str) -> Floats:
        """A measure or a cost, with a line per data set and a column per method. NaN where there is none."""
        return np.array([[each.value(name) if each else math.nan for each in results] for results in self.by_data()])

    def changes(self, measure: str, baseline: int) -> list[list[Change | None]]:
        """Likewise, the paired change from the method at this index, where both have the measure."""

        def change(result: CellResult | None, base: CellResult | None) -> Change | None:
            if result and base and measure in result.measures and measure in base.measures:
                return result.measures[measure].change_from(base.measures[measure])
            return None

        return [[change(each, results[baseline]) for each in results] for results in self.by_data()]

    def kept_shares(self) -> Floats:
        """Likewise, the share of the training rows that were kept."""
        kept = self.values("kept_rows")
        return kept / kept[:, :1]  # The first method is always all rows.

    def summaries(self) -> list[Summary | None]:
        summaries: list[Summary | None] = []
        baseline = None
        for cell, result in zip(self.plan.cells(), self.results, strict=True):
            finished = result if result and not result.error else None
            if cell.reducer is None:
                baseline = finished
            summaries.append(self._summary(finished, baseline if cell.reducer else None) if finished else None)
        return summaries

    def _summary(self, result: CellResult, baseline: CellResult | None) -> Summary:
        guessing: CellVerdict | None = None if result.beats_guessing else "not shown to beat guessing"
        if baseline is None:
            return Summary(result.measures, {}, None, guessing)
        changes = {name: measure.change_from(baseline.measures[name]) for name, measure in result.measures.items()}
        score = result.measures[self.plan.metric].value
        full_score = baseline.measures[self.plan.metric].value
        gained = gains(sum(result.seconds), score, sum(baseline.seconds), full_score)
        return Summary(result.measures, changes, gained, guessing or self._verdict(changes))

    def _verdict(self, changes: Mapping[str, Change]) -> CellVerdict:
        """Any one measure can be kept up by giving up on a class, so AUC and balanced accuracy have a say too."""

        def verdicts(*names: str) -> set[str]:
            return {changes[name].verdict(self.plan.acceptable_loss / 100) for name in names if name in changes}

        if "worse" in verdicts(self.plan.metric, "mean_auc", "balanced_accuracy"):
            return "worse"
        return "acceptable" if verdicts(self.plan.metric, "mean_auc") == {"acceptable"} else "inconclusive"
