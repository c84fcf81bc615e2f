"""Rocchio bundling (Shih and others), as Awad and others describe it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..algorithm import redefault
from ..runtime.parallel import serial_blas
from .base import Reduction, Task
from .budget import share_out
from .representatives import PAPER, GroupingReducer, Representative


@dataclass(kw_only=True)
class Rocchio(GroupingReducer):
    """Lines each class up from least to most typical, and keeps a row for each bundle of neighbours."""

    name = "rocchio"
    title = "Rocchio bundling"
    presets: ClassVar = {"As in the paper": PAPER}

    weights: bool = redefault(GroupingReducer, "weights", False)
    representative: Representative = redefault(GroupingReducer, "representative", "nearest")

    def _shrink(self, task: Task, budget: int) -> Reduction:
        data, counts, totals = task.data, task.data.class_counts(), task.data.class_weights()
        shares = share_out(budget, totals, counts)
        groups = np.empty(len(data), np.intp)
        with serial_blas():
            everything = data.weights @ task.matrix
            for own in np.flatnonzero(shares):
                rows = np.flatnonzero(data.classes == own)
                members = task.matrix[rows]
                summed = data.weights[rows] @ members
                direction = summed / totals[own] - (everything - summed) / np.delete(totals, own).sum()
                ranked = rows[np.argsort(members @ direction, kind="stable")]
                groups[ranked] = shares[:own].sum() + np.arange(len(rows)) * shares[own] // len(rows)
        return self._represent(task, groups, np.repeat(np.arange(len(shares)), shares))
