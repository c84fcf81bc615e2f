"""Compression within an expert's tolerances (after Li and Yang)."""

from dataclasses import dataclass

import numpy as np

from ..algorithm import option
from ..errors import counted
from ..tolerance import Profile, group_rows
from .base import Reducer, Reduction, Task
from .representatives import group_weights, numbered, real_rows


@dataclass(kw_only=True)
class ToleranceReducer(Reducer):
    """Keeps one real row for each set of rows that agree within an expert's tolerances."""

    name = "tolerance"
    title = "Tolerances"
    keeps_distribution = True
    reads_raw_values = True

    profile: Profile = option(Profile(), "Profile", "The tolerances, as a TOML file.")

    @property
    def tolerances(self) -> Profile:
        return self.profile

    @property
    def description(self) -> str:
        has_own_file = self.profile.source != Profile().source
        if has_own_file:
            return self.spec
        return f"tolerances on {counted(len(self.profile.tolerances), 'attribute')}"

    def _reduce(self, task: Task) -> Reduction:
        data = task.data
        grouping = group_rows(data, self.profile)
        kept = grouping.kept
        groups = numbered(grouping.stand_ins, kept)
        if self.profile.rule == "guaranteed":
            return real_rows(data, kept, groups, group_weights(data, groups))
        # The paper's rule only deletes rows: a kept row gains no weight from them.
        reduction = real_rows(data, kept, groups, data.weights[kept])
        crossed = int(np.count_nonzero(data.classes != data.classes[grouping.stand_ins]))
        if crossed:
            rows = counted(crossed, "row is", "rows are")
            return reduction.noting(f"Under the paper's rule, {rows} represented by a row of another class.")
        return reduction
