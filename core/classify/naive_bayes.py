"""Naive Bayes for mixed attributes, with Weka's conventions."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..data import Attribute, Dataset, Kind
from ..runtime.timing import one_off
from .base import Classifier, FitResult, Population
from .densities import LabelCounts, moments, normal_line, share_line
from .printout import Listing

_LEAST_LIKELIHOOD = 1e-75
"""Keeps one outlying value from ruling a class out altogether."""
_DEFAULT_PRECISION = 0.01
"""For an attribute with fewer than two distinct values."""


@dataclass(frozen=True, eq=False)
class RoundedNormal:
    """A normal distribution per class, for a measurement known to within `precision`."""

    name: str
    precision: float
    means: Floats
    deviations: Floats

    @classmethod
    def fit(cls, attribute: Attribute, data: Dataset) -> RoundedNormal:
        values = data.column(attribute.name)
        distinct = np.unique(values[~np.isnan(values)])
        precision = _DEFAULT_PRECISION
        if len(distinct) > 1:
            precision = float(np.ptp(distinct)) / (len(distinct) - 1)  # The mean gap between neighbouring values.
        rounded = np.rint(values / precision) * precision
        means, deviations = moments(rounded, data.classes, data.weights, len(data.outcome.labels))
        least_deviation = precision / 6  # Three deviations either side of the mean then fill one interval.
        return cls(attribute.name, precision, means, np.maximum(deviations, least_deviation))

    def log_likelihoods(self, values: Floats) -> Floats:
        """The log-probability of the interval that each value rounds to, with a column per class."""
        with one_off:
            from scipy.special import ndtr

        # Many values share an interval, so each interval is computed once.
        intervals, interval_of = np.unique(np.rint(values / self.precision), return_inverse=True)
        offsets = intervals[:, None] * self.precision - self.means
        half_width = self.precision / 2
        below_upper_end = ndtr((offsets + half_width) / self.deviations)
        below_lower_end = ndtr((offsets - half_width) / self.deviations)
        probabilities = np.maximum(below_upper_end - below_lower_end, _LEAST_LIKELIHOOD)
        return np.asarray(np.log(probabilities)[interval_of])


@dataclass(frozen=True, eq=False)
class BayesPredictor:
    log_priors: Floats
    estimates: tuple[LabelCounts | RoundedNormal, ...]

    def scores(self, data: Dataset) -> Floats:
        """The joint log-probability of each row and class. A missing value adds nothing."""
        scores = np.tile(self.log_priors, (len(data), 1))
        for estimate in self.estimates:
            values = data.column(estimate.name)
            known = ~np.isnan(values)
            if known.all():  # Quicker than indexing by a mask.
                scores += estimate.log_likelihoods(values)
            else:
                scores[known] += estimate.log_likelihoods(values[known])
        return scores

    def printout(self, columns: Dataset) -> list[Listing]:
        rows = [share_line("(share of the rows)", np.exp(self.log_priors))]
        for estimate in self.estimates:
            attribute = columns.attribute(estimate.name)
            if isinstance(estimate, LabelCounts):
                rows += estimate.lines(attribute)
            else:
                rows.append(normal_line(attribute, estimate.means, estimate.deviations))
        title = "Each class's mean ± standard deviation, or share of a label"
        return [Listing(title, ("Attribute", *columns.outcome.labels), rows)]


@dataclass(kw_only=True)
class NaiveBayes(Classifier):
    """Weighs each attribute's evidence separately, as if they were independent."""

    name = "naive-bayes"
    title = "Naive Bayes"
    missing_values = "skipped"

    def _fit(self, data: Dataset, population: Population, seed: int) -> FitResult:
        smoothed_totals = data.class_weights() + 1
        log_priors = np.log(smoothed_totals / smoothed_totals.sum())
        estimates: list[LabelCounts | RoundedNormal] = []
        for attribute in data.predictors:
            if attribute.kind is Kind.NOMINAL:
                values = data.column(attribute.name)
                estimates.append(LabelCounts.fit(attribute, values, data.classes, data.weights, len(log_priors)))
            else:
                estimates.append(RoundedNormal.fit(attribute, data))
        return FitResult(BayesPredictor(log_priors, tuple(estimates)))
