"""A normalised Gaussian radial basis function network, with Weka's conventions."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from ..algorithm import option
from ..arrays import Floats, Ints
from ..data import Dataset, Encoder, Kind
from ..data.encoding import EncodedAttribute
from ..parallel import serial_blas
from ..progress import report
from ..timing import one_off
from .base import Classifier, Fitted, Population
from .densities import LabelCounts, moments

_MOST_ITERATIONS = 1000


@dataclass(frozen=True, eq=False)
class Gaussians:
    means: Floats
    deviations: Floats

    def log_likelihoods(self, values: Floats) -> Floats:
        return -0.5 * np.square((values[:, None] - self.means) / self.deviations) - np.log(self.deviations)


@dataclass(frozen=True, eq=False)
class Basis:
    """The hidden layer: a density for each cluster."""

    encoder: Encoder
    log_priors: Floats
    densities: tuple[LabelCounts | Gaussians, ...]

    def memberships(self, data: Dataset) -> Floats:
        logs = np.tile(self.log_priors, (len(data), 1))
        for attribute, density in zip(self.encoder.attributes, self.densities, strict=True):
            logs += density.log_likelihoods(_standardised(attribute, data))
        return np.asarray(softmax(logs, axis=1))


@dataclass(frozen=True, eq=False)
class NetworkPredictor:
    basis: Basis
    weights: Floats
    intercepts: Floats

    def scores(self, data: Dataset) -> Floats:
        return self.basis.memberships(data) @ self.weights + self.intercepts


def _standardised(attribute: EncodedAttribute, data: Dataset) -> Floats:
    values = data.column(attribute.name)
    return (np.where(np.isnan(values), attribute.fill, values) - attribute.offset) / attribute.spread


@dataclass(kw_only=True)
class RbfNetwork(Classifier):
    """Finds a few typical cases of each class and judges a row by its likeness to them."""

    name = "rbf-network"
    title = "RBF network"

    clusters: int = option(2, "Clusters per class", "Typical cases to find in each class.", least=1, most=100)
    min_deviation: float = option(
        0.1, "Least deviation", "The narrowest that a cluster may be, in standard deviations.", above=0
    )
    ridge: float = option(1e-8, "Ridge", "The penalty on the output layer's weights.", above=0)

    def _fit(self, data: Dataset, population: Population, seed: int) -> Fitted:
        with one_off:
            from sklearn.cluster import KMeans
            from sklearn.linear_model import LogisticRegression

        # Its warnings are of too few distinct rows to cluster, or of not converging, which is noted below.
        with serial_blas(), warnings.catch_warnings(action="ignore", category=UserWarning):
            basis = self._basis(
                data, population.encoder, self._cluster(data, KMeans(init="random", n_init=1, random_state=seed))
            )
            report("Fitting the output layer", 0.6)
            memberships = basis.memberships(data)
            spread = np.maximum(memberships.std(axis=0), 1e-6)
            centre = memberships.mean(axis=0)
            output = LogisticRegression(C=0.5 / self.ridge, max_iter=_MOST_ITERATIONS)
            output.fit((memberships - centre) / spread, data.classes, data.weights)
        count = len(data.outcome.labels)
        weights, intercepts = np.zeros((len(spread), count)), np.full(count, -np.inf)
        scored = output.classes_[-len(output.coef_) :]  # Of two classes, only the second has weights.
        weights[:, scored], intercepts[output.classes_] = (output.coef_ / spread).T, 0.0
        intercepts[scored] = output.intercept_ - centre @ weights[:, scored]
        stopped = output.n_iter_.max() >= _MOST_ITERATIONS
        notes = ("The network's output layer stopped before it converged. Raise the ridge.",) if stopped else ()
        return Fitted(NetworkPredictor(basis, weights, intercepts), notes)

    def _cluster(self, data: Dataset, means: Any) -> Ints:
        """Each row's cluster, from k-means within its class."""
        matrix, cluster_of = Encoder.fit(data, "minmax").transform(data), data.classes * self.clusters
        for own in np.unique(data.classes):
            report("Clustering", 0.5 * own / len(data.outcome.labels))
            rows = np.flatnonzero(data.classes == own)
            means.set_params(n_clusters=min(self.clusters, len(rows)))
            cluster_of[rows] += means.fit(matrix[rows], sample_weight=data.weights[rows]).labels_
        return np.unique(cluster_of, return_inverse=True)[1]

    def _basis(self, data: Dataset, encoder: Encoder, cluster_of: Ints) -> Basis:
        sizes = np.bincount(cluster_of, data.weights)
        class_of = np.zeros(len(sizes), np.intp)
        class_of[cluster_of] = data.classes
        densities: list[LabelCounts | Gaussians] = []
        for attribute, encoded in zip(data.predictors, encoder.attributes, strict=True):
            values = _standardised(encoded, data)
            if attribute.kind is Kind.NOMINAL:
                densities.append(LabelCounts.fit(attribute, values, cluster_of, data.weights, len(sizes)))
                continue
            means, deviations = moments(values, cluster_of, data.weights, len(sizes))
            of_class = moments(values, data.classes, data.weights, len(data.outcome.labels))[1][class_of]
            fallback = np.maximum(of_class, self.min_deviation)
            densities.append(Gaussians(means, np.where(deviations > self.min_deviation, deviations, fallback)))
        return Basis(encoder, np.log(sizes / sizes.sum()), tuple(densities))
