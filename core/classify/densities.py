"""Per-group statistics of one attribute, shared by Naive Bayes and the RBF network."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from ..arrays import Floats, Ints
from ..data import Attribute, Kind


@dataclass(frozen=True, eq=False)
class LabelCounts:
    """How likely each label of a nominal attribute is in each group, with Laplace smoothing."""

    name: str
    log_probabilities: Floats
    """A row per label and a column per group."""

    @classmethod
    def fit(cls, attribute: Attribute, values: Floats, groups: Ints, weights: Floats, count: int) -> LabelCounts:
        """`groups` gives each row's group, of which there are `count`. Missing values are skipped."""
        known = ~np.isnan(values)
        label_count = len(attribute.labels)
        cells = values[known].astype(np.intp) * count + groups[known]
        totals = np.bincount(cells, weights[known], minlength=label_count * count).reshape(label_count, count)
        smoothed = 1 + totals
        return cls(attribute.name, np.log(smoothed / smoothed.sum(axis=0)))

    def log_likelihoods(self, values: Floats) -> Floats:
        """A row per value and a column per group."""
        return self.log_probabilities[values.astype(np.intp)]

    def lines(self, attribute: Attribute) -> list[list[str]]:
        """For a printout: a line per label, with its probability in each group."""
        shares = zip(attribute.labels, np.exp(self.log_probabilities), strict=True)
        return [share_line(f"{self.name} = {label}", line) for label, line in shares]


def share_line(name: str, shares: Floats) -> list[str]:
    return [name, *(f"{share:.1%}" for share in shares)]


def normal_line(attribute: Attribute, means: Floats, deviations: Floats) -> list[str]:
    """For a printout: the mean ± the standard deviation in each group."""
    pairs = zip(means.tolist(), deviations.tolist(), strict=True)
    if attribute.kind is Kind.DATE:
        cells = [f"{attribute.text(mean)[:10]} ± {timedelta(milliseconds=spread).days} days" for mean, spread in pairs]
    else:
        cells = [f"{mean:.4g} ± {spread:.3g}" for mean, spread in pairs]
    return [attribute.name, *cells]


def moments(values: Floats, groups: Ints, weights: Floats, count: int) -> tuple[Floats, Floats]:
    """Each group's weighted mean and standard deviation, skipping missing values; 0 where it has none."""
    known = ~np.isnan(values)
    values = values[known]
    groups = groups[known]
    weights = weights[known]
    totals = np.bincount(groups, weights, minlength=count).astype(np.float64)
    totals[totals == 0] = 1  # So that an empty group gives 0, not NaN.
    means = np.bincount(groups, weights * values, minlength=count) / totals
    squared_errors = np.square(values - means[groups])
    variances = np.bincount(groups, weights * squared_errors, minlength=count) / totals
    return means, np.sqrt(variances)
