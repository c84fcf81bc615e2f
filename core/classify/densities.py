"""Per-group statistics of one attribute, shared by Naive Bayes and the RBF network."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..data import Attribute


@dataclass(frozen=True, eq=False)
class LabelCounts:
    """How likely each label of a nominal attribute is in each group, with counts starting at 1."""

    name: str
    log_probabilities: Floats
    """A row per label and a column per group."""

    @classmethod
    def fit(cls, attribute: Attribute, values: Floats, groups: Ints, weights: Floats, count: int) -> "LabelCounts":
        known, labels = ~np.isnan(values), len(attribute.labels)
        cells = values[known].astype(np.intp) * count + groups[known]
        counts = 1 + np.bincount(cells, weights[known], labels * count).reshape(labels, count)
        return cls(attribute.name, np.log(counts / counts.sum(axis=0)))

    def log_likelihoods(self, values: Floats) -> Floats:
        return self.log_probabilities[values.astype(np.intp)]


def moments(values: Floats, groups: Ints, weights: Floats, count: int) -> tuple[Floats, Floats]:
    """Each group's weighted mean and standard deviation, skipping missing values; 0 where it has none."""
    known = ~np.isnan(values)
    values, groups, weights = values[known], groups[known], weights[known]
    totals = np.bincount(groups, weights, count).astype(np.float64)
    totals[totals == 0] = 1
    means = np.bincount(groups, weights * values, count) / totals
    return means, np.sqrt(np.bincount(groups, weights * np.square(values - means[groups]), count) / totals)
