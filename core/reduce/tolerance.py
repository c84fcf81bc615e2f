"""Compression within an expert's tolerances (after Li and Yang)."""

from dataclasses import dataclass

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
        if self.profile.source != Profile().source:
            return self.spec
        return f"tolerances on {counted(len(self.profile.tolerances), 'attribute')}"  # The spec's file may not exist.

    def _reduce(self, task: Task) -> Reduction:
        data, found = task.data, group_rows(task.data, self.profile)
        kept = found.kept
        groups = numbered(found.stand_ins, kept)
        if self.profile.rule == "guaranteed":
            return real_rows(data, kept, groups, group_weights(data, groups))
        reduction = real_rows(data, kept, groups, data.weights[kept])
        if crossed := int((data.classes != data.classes[found.stand_ins]).sum()):
            rows = counted(crossed, "row is", "rows are")
            return reduction.noting(f"Under the paper's rule, {rows} represented by a row of another class.")
        return reduction
