"""Naive Bayes for mixed attributes, with Weka's conventions."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..data import Attribute, Dataset, Kind
from ..runtime.timing import one_off
from .base import Classifier, FitResult, Population
from .densities import LabelCounts, moments

_LEAST_LIKELIHOOD = 1e-75


@dataclass(frozen=True, eq=False)
class RoundedNormal:
    """A normal distribution per class, for a measurement known to within `precision`."""

    name: str
    precision: float
    means: Floats
    deviations: Floats

    @classmethod
    def fit(cls, attribute: Attribute, data: Dataset) -> "RoundedNormal":
        values = data.column(attribute.name)
        distinct = np.unique(values[~np.isnan(values)])
        precision = float(np.ptp(distinct)) / (len(distinct) - 1) if len(distinct) > 1 else 0.01
        rounded = np.rint(values / precision) * precision
        means, deviations = moments(rounded, data.classes, data.weights, len(data.outcome.labels))
        return cls(attribute.name, precision, means, np.maximum(deviations, precision / 6))

    def log_likelihoods(self, values: Floats) -> Floats:
        with one_off:
            from scipy.special import ndtr

        steps, step_of = np.unique(np.rint(values / self.precision), return_inverse=True)
        offsets, half = steps[:, None] * self.precision - self.means, self.precision / 2
        mass = ndtr((offsets + half) / self.deviations) - ndtr((offsets - half) / self.deviations)
        return np.asarray(np.log(np.maximum(mass, _LEAST_LIKELIHOOD))[step_of])


@dataclass(frozen=True, eq=False)
class BayesPredictor:
    log_priors: Floats
    estimates: tuple[LabelCounts | RoundedNormal, ...]

    def scores(self, data: Dataset) -> Floats:
        scores = np.tile(self.log_priors, (len(data), 1))
        for estimate in self.estimates:
            values = data.column(estimate.name)
            known = ~np.isnan(values) if np.isnan(values).any() else slice(None)
            scores[known] += estimate.log_likelihoods(values[known])
        return scores


@dataclass(kw_only=True)
class NaiveBayes(Classifier):
    """Weighs each attribute's evidence separately, as if they were independent."""

    name = "naive-bayes"
    title = "Naive Bayes"
    missing_values = "skipped"

    def _fit(self, data: Dataset, population: Population, seed: int) -> FitResult:
        priors = data.class_weights() + 1
        estimates = tuple(
            LabelCounts.fit(attribute, data.column(attribute.name), data.classes, data.weights, len(priors))
            if attribute.kind is Kind.NOMINAL
            else RoundedNormal.fit(attribute, data)
            for attribute in data.predictors
        )
        return FitResult(BayesPredictor(np.log(priors / priors.sum()), estimates))
