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
        data = task.data
        class_totals = data.class_weights()
        bundle_counts = share_out(budget, class_totals, data.class_counts())
        groups = np.empty(len(data), np.intp)
        with serial_blas():
            sum_of_all = data.weights @ task.matrix
            for class_index in np.flatnonzero(bundle_counts):
                rows = np.flatnonzero(data.classes == class_index)
                members = task.matrix[rows]
                sum_of_class = data.weights[rows] @ members
                class_mean = sum_of_class / class_totals[class_index]
                mean_of_others = (sum_of_all - sum_of_class) / np.delete(class_totals, class_index).sum()
                rocchio_scores = members @ (class_mean - mean_of_others)
                ranked = rows[np.argsort(rocchio_scores, kind="stable")]
                # Cut the ranking into bundles of equal size, numbered on from those of the earlier classes.
                first_bundle = bundle_counts[:class_index].sum()
                groups[ranked] = first_bundle + np.arange(len(rows)) * bundle_counts[class_index] // len(rows)
        bundle_classes = np.repeat(np.arange(len(bundle_counts)), bundle_counts)
        return self._represent(task, groups, bundle_classes)
