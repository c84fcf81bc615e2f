"""Compression within an expert's tolerances (after Li and Yang).

The guarantee says which rows *may* stand for others. The smallest cover trains badly, because an arbitrary row
then carries its whole group's weight, with its own noise in every attribute that was not compared. Keeping further
rows never breaks the guarantee. So the rows that the classifier needs are kept too, and carry most of the weight.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from ..algorithm import option
from ..arrays import Floats, Ints
from ..data import Dataset
from ..errors import counted
from ..progress import stage
from ..tolerance import Groups, Profile, group_rows
from .base import Reducer, Reduction, Task
from .model_rows import model_rows
from .representatives import class_totalled, group_weights, numbered, real_rows

_LEAST_COVER_WEIGHT = 0.02
"""The share of all weight that the cover keeps, however small it is."""


@dataclass(kw_only=True)
class ToleranceReducer(Reducer):
    """Keeps a real row for each set of rows that agree within an expert's tolerances."""

    name = "tolerance"
    title = "Tolerances"
    keeps_distribution = True
    reads_raw_values = True

    profile: Profile = option(Profile(), "Profile", "The tolerances, as a TOML file.")
    rows: Literal["fitted", "fewest"] = option(
        "fitted", "Kept rows", "Chosen and weighted for the classifier, or the fewest, each with its group's weight."
    )

    @property
    def consults_classifier(self) -> bool:
        return self.rows == "fitted" and self.profile.rule == "guaranteed"

    @property
    def tolerances(self) -> Profile:
        return self.profile

    @property
    def description(self) -> str:
        has_own_file = self.profile.source != Profile().source
        if has_own_file:
            return self.spec
        fewest = ", fewest rows" if self.rows == "fewest" else ""
        return f"tolerances on {counted(len(self.profile.tolerances), 'attribute')}{fewest}"

    def _reduce(self, task: Task) -> Reduction:
        if self.profile.rule == "paper":
            return _as_in_the_paper(task.data, self.profile)
        if self.rows == "fewest":
            return _weighted_by_group(task.data, group_rows(task.data, self.profile))
        return _fitted(task, self.profile)


def _weighted_by_group(data: Dataset, groups: Groups) -> Reduction:
    kept = groups.kept
    numbers = numbered(groups.stand_ins, kept)
    return real_rows(data, kept, numbers, group_weights(data, numbers))


def _as_in_the_paper(data: Dataset, profile: Profile) -> Reduction:
    groups = group_rows(data, profile)
    kept = groups.kept
    # The paper's rule only deletes rows: a kept row gains no weight from them.
    reduction = real_rows(data, kept, numbered(groups.stand_ins, kept), data.weights[kept])
    crossed = int(np.count_nonzero(data.classes != data.classes[groups.stand_ins]))
    if crossed:
        rows = counted(crossed, "row is", "rows are")
        return reduction.noting(f"Under the paper's rule, {rows} represented by a row of another class.")
    return reduction


def _fitted(task: Task, profile: Profile) -> Reduction:
    data = task.data
    profile.check(data)
    with stage("Choosing rows for the classifier", 0, 0.7):
        needed = model_rows(task.after_steps())
    assert needed.kept is not None
    cover = _weighted_by_group(data, group_rows(data, profile, needed.kept))
    assert cover.kept is not None

    covered = Covered(len(data), data.class_weights(), _squared_weights(data))
    weights = blended_weights(task, covered, cover.data, needed.data, cover.stand_ins[needed.kept])
    return replace(cover, data=replace(cover.data, weights=weights))


class Covered(NamedTuple):
    """The rows that a cover stands for: their number, and each class's sum of weights and of their squares."""

    rows: int
    totals: Floats
    squares: Floats


def blended_weights(task: Task, covered: Covered, cover: Dataset, needed: Dataset, places: Ints) -> Floats:
    """The cover's weights, shifted to the rows that the classifier needs, which are at these `places` in it."""
    cover_share = _cover_shares(task, covered, cover, needed)[cover.classes]
    needed_weights = np.zeros(len(cover))
    needed_weights[places] = class_totalled(needed.weights, needed.classes, covered.totals)
    # Both sets of weights sum to each class's total, and so does any blend of them.
    return cover_share * cover.weights + (1 - cover_share) * needed_weights


def _squared_weights(rows: Dataset) -> Floats:
    return np.bincount(rows.classes, np.square(rows.weights), len(rows.outcome.labels)).astype(np.float64)


def _cover_shares(task: Task, covered: Covered, cover: Dataset, needed: Dataset) -> Floats:
    """For each class, the share of its weight that follows the cover's groups."""
    class_count = len(covered.totals)
    if task.classifier.is_margin_based:
        # The larger the cover, the less noisy its own weights are, until with all rows they are exact.
        return np.full(class_count, max(_LEAST_COVER_WEIGHT, (len(cover) / covered.rows) ** 2))

    # The cover and the random sample both estimate the distribution, and count inversely to the variance they add.
    cover_variance = np.maximum(0, _squared_weights(cover) - covered.squares)
    sample_variance = np.maximum(0, _squared_weights(needed) - covered.squares)
    total = cover_variance + sample_variance
    shares = np.ones(class_count)
    np.divide(sample_variance, total, out=shares, where=total > 0)
    return shares
