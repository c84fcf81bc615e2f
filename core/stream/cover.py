"""Tolerances over a whole file.

A cover of covers would double the tolerance, so every row of the file is compared with kept rows themselves. The
summary's cover is the start. A second pass adds each row's weight to the kept row that covers it, and hands on only
the rows that none does. Those are then covered in turn, with every row kept so far staying kept.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..data import Dataset
from ..data.pieces.labels import joined, without_unused_text
from ..progress import stage
from ..reduce import Reduction, Task, ToleranceReducer
from ..reduce.model_rows import model_rows
from ..reduce.representatives import group_weights, numbered
from ..reduce.tolerance import Covered, blended_weights
from ..runtime import limits
from ..tolerance import Profile, group_rows
from .held_out import Exclusion
from .summary import Summary

_LEAST_BATCH = 100_000


@dataclass(kw_only=True)
class WholeFileTolerances(ToleranceReducer):
    """`tolerance`, for a task whose rows are those of `summary`."""

    summary: Any = field(default=None, compare=False)

    def _reduce(self, task: Task) -> Reduction:
        summary: Summary = self.summary
        sample = summary.sample.rows
        self.profile.check(sample)
        needed = None
        if self.consults_classifier:
            with stage("Choosing rows for the classifier", 0, 0.2):
                needed = model_rows(task.after_steps())
        groups = group_rows(sample, self.profile, needed.kept if needed else None)
        with stage("Second pass", 0.2, 1):
            cover, rows = _whole_cover(summary, sample.take(groups.kept), self.profile)
        stand_ins = np.searchsorted(cover.row_ids, sample.row_ids[groups.stand_ins])
        if needed:
            squares = np.bincount(sample.classes, sample.weights * task.data.weights, len(sample.outcome.labels))
            covered = Covered(rows, cover.class_weights(), squares.astype(np.float64))
            weights = blended_weights(task, covered, cover, needed.data, stand_ins[needed.kept])
            cover = replace(cover, weights=weights)
        return Reduction(cover, stand_ins, chosen_by=ToleranceReducer(profile=self.profile, rows=self.rows))


def _compared(data: Dataset, profile: Profile) -> Dataset:
    """Only the columns that grouping looks at."""
    names = {data.outcome.name, *(tolerance.attribute for tolerance in profile.tolerances)}
    return data.with_columns(data.columns_except(set(data.positions) - names))


@dataclass(frozen=True, eq=False)
class _Compare:
    """The job that gives a piece's rows that `start` does not cover, and the weight and number of those it does."""

    start: Dataset
    profile: Profile
    excluded: Exclusion | None

    def __call__(self, data: Dataset, number: int, hint: None) -> tuple[Dataset, tuple[Floats, int]]:
        kept = len(self.start)
        wanted = (data.classes >= 0) & (data.weights > 0) & ~np.isin(data.row_ids, self.start.row_ids)
        if self.excluded:
            wanted &= ~self.excluded.of(data)
        rows = np.flatnonzero(wanted)
        both = joined([self.start, _compared(data, self.profile).take(rows)])
        stand_ins = group_rows(both, self.profile, required=np.arange(kept)).stand_ins[kept:]
        is_covered = stand_ins < kept
        gains = np.bincount(stand_ins[is_covered], data.weights[rows[is_covered]], kept).astype(np.float64)
        return data.take(rows[~is_covered]), (gains, len(rows))


def _whole_cover(summary: Summary, start: Dataset, profile: Profile) -> tuple[Dataset, int]:
    """The kept rows in the file's order, each with its group's weight, and how many rows they stand for."""
    cover = without_unused_text(start)
    job = _Compare(without_unused_text(_compared(start, profile)), profile, summary.excluded)
    gains = np.zeros(len(start))
    count = len(start)
    waiting: list[Dataset] = []
    for uncovered, (gained, rows) in summary.file.scan("Comparing", job):
        gains += gained
        count += rows
        waiting.append(uncovered)
        # Each round goes over the whole cover, so it waits for as many new rows. That keeps the time linear.
        if sum(map(len, waiting)) >= max(len(cover), _LEAST_BATCH):
            cover = _extended(cover, waiting, profile)
            waiting = []
    cover = _extended(cover, waiting, profile)
    weights = cover.weights + np.pad(gains, (0, len(cover) - len(start)))
    order = np.argsort(cover.row_ids)
    return cover.take(order, weights[order]), count


def _extended(cover: Dataset, waiting: list[Dataset], profile: Profile) -> Dataset:
    """The cover's own rows stay first."""
    both = joined([cover, *waiting])
    groups = group_rows(both, profile, required=np.arange(len(cover)))
    kept = groups.kept
    cover = without_unused_text(both.take(kept, group_weights(both, numbered(groups.stand_ins, kept))))
    limits.COVER_CELLS.check(cover.storage.size)
    return cover
