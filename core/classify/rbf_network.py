"""A normalised Gaussian radial basis function network, with Weka's conventions."""

from dataclasses import dataclass

import numpy as np

from ..algorithm import option
from ..arrays import Floats, Ints
from ..arrays.matrices import dense
from ..data import Dataset, Encoder, Kind
from ..data.encoding import EncodedAttribute
from ..progress import report
from ..runtime.parallel import cache_sized, parallel_map, serial_blas, serial_openmp
from ..runtime.timing import one_off
from .base import Classifier, FitResult, Population
from .densities import LabelCounts, moments

_NOT_CONVERGED = "The network's output layer stopped before it converged. Raise the ridge."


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
    gaps: Floats
    """The log-likelihood of a missing value, with a row per attribute and a column per cluster."""

    def memberships(self, data: Dataset) -> Floats:
        with one_off:
            from scipy.special import softmax

        found = np.tile(self.log_priors, (len(data), 1))

        def fill(rows: slice) -> None:
            for attribute, density, gap in zip(self.encoder.attributes, self.densities, self.gaps, strict=True):
                values = data.column(attribute.name)[rows]
                logs = density.log_likelihoods(_standardised(attribute, values, attribute.fill))
                logs[np.isnan(values)] = gap
                found[rows] += logs
            found[rows] = softmax(found[rows], axis=1)

        parallel_map(fill, cache_sized(*found.shape))
        return found


@dataclass(frozen=True, eq=False)
class NetworkPredictor:
    basis: Basis
    weights: Floats
    intercepts: Floats

    def scores(self, data: Dataset) -> Floats:
        return self.basis.memberships(data) @ self.weights + self.intercepts


def _standardised(attribute: EncodedAttribute, values: Floats, fill: Floats | float) -> Floats:
    return (np.where(np.isnan(values), fill, values) - attribute.offset) / attribute.spread


def _k_means(matrix: Floats, weights: Floats, count: int, random: np.random.Generator) -> Ints:
    """Each row's cluster. As in Weka, it starts from distinct rows drawn at random, of which there may be too few."""
    with one_off:
        from sklearn.cluster import KMeans

    starts: list[Floats] = []
    remaining = weights.copy()
    while len(starts) < count and remaining.any():
        starts.append(matrix[random.choice(len(matrix), p=remaining / remaining.sum())])
        remaining[(matrix == starts[-1]).all(axis=1)] = 0
    with serial_openmp():
        return np.asarray(
            KMeans(len(starts), init=np.array(starts), max_iter=100, tol=0).fit_predict(matrix, None, weights)
        )


@dataclass(kw_only=True)
class RbfNetwork(Classifier):
    """Finds a few typical cases of each class and judges a row by its likeness to them."""

    name = "rbf-network"
    title = "RBF network"
    missing_values = "taken by each cluster for the mean or commonest label of its own class"

    clusters: int = option(2, "Clusters per class", "Typical cases to find in each class.", least=1, most=100)
    min_deviation: float = option(
        0.1, "Least deviation", "The narrowest that a cluster may be, in standard deviations.", above=0
    )
    ridge: float = option(1e-8, "Ridge", "The penalty on the output layer's weights.", above=0)

    def _fit(self, data: Dataset, population: Population, seed: int) -> FitResult:
        with one_off:
            from .logistic import fit_logistic

        present, classes = np.unique(data.classes, return_inverse=True)
        with serial_blas():
            basis = self._basis(data, population.encoder, *self._cluster(data, np.random.default_rng(seed)))
            report("Fitting the output layer", 0.6)
            output = fit_logistic(basis.memberships(data), classes, data.weights, self.ridge)
        count = len(data.outcome.labels)
        weights, intercepts = np.zeros((len(output.weights), count)), np.full(count, -np.inf)
        weights[:, present], intercepts[present] = output.weights, output.intercepts
        return FitResult(NetworkPredictor(basis, weights, intercepts), () if output.converged else (_NOT_CONVERGED,))

    def _cluster(self, data: Dataset, random: np.random.Generator) -> tuple[Ints, Floats]:
        """Each row's cluster, from k-means within its class; and by attribute, each class's mean or commonest label."""
        cluster_of = data.classes * self.clusters
        typical = np.zeros((len(data.predictors), len(data.outcome.labels)))
        for own in np.flatnonzero(data.class_counts()):
            report("Clustering", 0.5 * own / len(data.outcome.labels))
            members = data.take(rows := np.flatnonzero(data.classes == own))
            encoder = Encoder.fit(members, "minmax")
            cluster_of[rows] += _k_means(dense(encoder.transform(members)), members.weights, self.clusters, random)
            typical[:, own] = [attribute.fill for attribute in encoder.attributes]
        return np.unique(cluster_of, return_inverse=True)[1], typical

    def _basis(self, data: Dataset, encoder: Encoder, cluster_of: Ints, typical: Floats) -> Basis:
        """To a cluster, a missing value is the typical one of the cluster's own class."""
        sizes = np.bincount(cluster_of, data.weights)
        class_of = np.zeros(len(sizes), np.intp)
        class_of[cluster_of] = data.classes
        densities: list[LabelCounts | Gaussians] = []
        gaps, classes = np.empty((len(typical), len(sizes))), len(data.outcome.labels)
        for attribute, encoded, fills, gap in zip(data.predictors, encoder.attributes, typical, gaps, strict=True):
            measured = data.column(attribute.name)
            fills[data.class_counts(np.flatnonzero(~np.isnan(measured))) == 0] = encoded.fill
            values = _standardised(encoded, measured, fills[data.classes])
            if attribute.kind is Kind.NOMINAL:
                densities.append(LabelCounts.fit(attribute, values, cluster_of, data.weights, len(sizes)))
            else:
                means, deviations = moments(values, cluster_of, data.weights, len(sizes))
                fallback = np.maximum(
                    moments(values, data.classes, data.weights, classes)[1][class_of], self.min_deviation
                )
                densities.append(Gaussians(means, np.where(deviations > self.min_deviation, deviations, fallback)))
            gap[:] = densities[-1].log_likelihoods(_standardised(encoded, fills[class_of], 0.0)).diagonal()
        return Basis(encoder, np.log(sizes / sizes.sum()), tuple(densities), gaps)
