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
from .densities import LabelCounts, moments, normal_line, share_line
from .printout import Listing

_NOT_CONVERGED = "The network's output layer stopped before it converged. Raise the ridge."


@dataclass(frozen=True, eq=False)
class Gaussians:
    """One numeric attribute's normal distribution in each cluster."""

    means: Floats
    deviations: Floats

    def log_likelihoods(self, values: Floats) -> Floats:
        """A row per value and a column per cluster, less a constant that all clusters share."""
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
        """The probability that each row belongs to each cluster."""
        with one_off:
            from scipy.special import softmax

        # Holds joint log-probabilities until softmax replaces them, a batch of rows at a time.
        memberships = np.tile(self.log_priors, (len(data), 1))

        def compute(rows: slice) -> None:
            for attribute, density, if_missing in zip(self.encoder.attributes, self.densities, self.gaps, strict=True):
                values = data.column(attribute.name)[rows]
                log_likelihoods = density.log_likelihoods(_standardised(attribute, values, attribute.fill))
                log_likelihoods[np.isnan(values)] = if_missing
                memberships[rows] += log_likelihoods
            memberships[rows] = softmax(memberships[rows], axis=1)

        parallel_map(compute, cache_sized(*memberships.shape))
        return memberships


@dataclass(frozen=True, eq=False)
class NetworkPredictor:
    """The hidden layer, and a logistic regression on its memberships."""

    basis: Basis
    weights: Floats
    intercepts: Floats

    def scores(self, data: Dataset) -> Floats:
        return self.basis.memberships(data) @ self.weights + self.intercepts

    def printout(self, columns: Dataset) -> list[Listing]:
        basis = self.basis
        favoured = (self.weights + self.intercepts).argmax(axis=1)
        rows = [
            ["(class that it speaks for)", *(columns.outcome.labels[own] for own in favoured)],
            share_line("(share of the rows)", np.exp(basis.log_priors)),
        ]
        for encoded, density in zip(basis.encoder.attributes, basis.densities, strict=True):
            attribute = columns.attribute(encoded.name)
            if isinstance(density, LabelCounts):
                rows += density.lines(attribute)
            else:
                spread = encoded.spread if np.isfinite(encoded.spread) else 0.0  # A constant's is infinite.
                rows.append(
                    normal_line(attribute, encoded.offset + spread * density.means, spread * density.deviations)
                )
        title = "Each cluster's mean ± standard deviation, or share of a label"
        return [Listing(title, ("Attribute", *(f"Cluster {at + 1}" for at in range(len(favoured)))), rows)]


def _standardised(attribute: EncodedAttribute, values: Floats, fill: Floats | float) -> Floats:
    return (np.where(np.isnan(values), fill, values) - attribute.offset) / attribute.spread


def _k_means(matrix: Floats, weights: Floats, count: int, random: np.random.Generator) -> Ints:
    """Each row's cluster. As in Weka, it starts from distinct rows drawn at random, of which there may be too few."""
    with one_off:
        from sklearn.cluster import KMeans

    starts: list[Floats] = []
    remaining = weights.copy()
    while len(starts) < count and remaining.any():
        start = matrix[random.choice(len(matrix), p=remaining / remaining.sum())]
        starts.append(start)
        is_copy = (matrix == start).all(axis=1)
        remaining[is_copy] = 0
    k_means = KMeans(n_clusters=len(starts), init=np.array(starts), max_iter=100, tol=0)
    with serial_openmp():
        return np.asarray(k_means.fit_predict(matrix, sample_weight=weights))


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
            from .softmax_regression import fit_logistic

        present, classes = np.unique(data.classes, return_inverse=True)
        with serial_blas():
            cluster_of, class_fills = self._cluster(data, np.random.default_rng(seed))
            basis = self._basis(data, population.encoder, cluster_of, class_fills)
            report("Fitting the output layer", 0.6)
            output = fit_logistic(basis.memberships(data), classes, data.weights, self.ridge)
        # A class with no training rows scores minus infinity, so it is never predicted.
        class_count = len(data.outcome.labels)
        weights = np.zeros((len(output.weights), class_count))
        weights[:, present] = output.weights
        intercepts = np.full(class_count, -np.inf)
        intercepts[present] = output.intercepts
        notes = () if output.converged else (_NOT_CONVERGED,)
        return FitResult(NetworkPredictor(basis, weights, intercepts), notes)

    def _cluster(self, data: Dataset, random: np.random.Generator) -> tuple[Ints, Floats]:
        """Each row's cluster, from k-means within its class; and by attribute, each class's mean or commonest label."""
        class_count = len(data.outcome.labels)
        cluster_of = data.classes * self.clusters
        class_fills = np.zeros((len(data.predictors), class_count))
        for class_index in np.flatnonzero(data.class_counts()):
            report("Clustering", 0.5 * class_index / class_count)
            rows = np.flatnonzero(data.classes == class_index)
            members = data.take(rows)
            encoder = Encoder.fit(members, "minmax")
            cluster_of[rows] += _k_means(dense(encoder.transform(members)), members.weights, self.clusters, random)
            class_fills[:, class_index] = [attribute.fill for attribute in encoder.attributes]
        # A class may have had too few distinct rows for its clusters, so close the gaps in their numbers.
        _, cluster_of = np.unique(cluster_of, return_inverse=True)
        return cluster_of, class_fills

    def _basis(self, data: Dataset, encoder: Encoder, cluster_of: Ints, class_fills: Floats) -> Basis:
        """To a cluster, a missing value is the typical one of the cluster's own class."""
        sizes = np.bincount(cluster_of, data.weights)
        class_of = np.zeros(len(sizes), np.intp)
        class_of[cluster_of] = data.classes
        densities = []
        gaps = []
        for attribute, encoded, fills in zip(data.predictors, encoder.attributes, class_fills, strict=True):
            raw_values = data.column(attribute.name)
            known_counts = data.class_counts(np.flatnonzero(~np.isnan(raw_values)))
            fills[known_counts == 0] = encoded.fill  # A class with no value of its own takes the population's.
            values = _standardised(encoded, raw_values, fills[data.classes])
            density: LabelCounts | Gaussians
            if attribute.kind is Kind.NOMINAL:
                density = LabelCounts.fit(attribute, values, cluster_of, data.weights, len(sizes))
            else:
                density = self._gaussians(data, values, cluster_of, class_of)
            densities.append(density)
            # The diagonal pairs each cluster with its own class's fill.
            cluster_fills = _standardised(encoded, fills[class_of], 0.0)
            gaps.append(density.log_likelihoods(cluster_fills).diagonal().copy())
        log_priors = np.log(sizes / sizes.sum())
        return Basis(encoder=encoder, log_priors=log_priors, densities=tuple(densities), gaps=np.array(gaps))

    def _gaussians(self, data: Dataset, values: Floats, cluster_of: Ints, class_of: Ints) -> Gaussians:
        """A cluster that is too narrow takes the deviation of its whole class, or else the least allowed."""
        means, deviations = moments(values, cluster_of, data.weights, len(class_of))
        _, class_deviations = moments(values, data.classes, data.weights, len(data.outcome.labels))
        fallback = np.maximum(class_deviations[class_of], self.min_deviation)
        return Gaussians(means, np.where(deviations > self.min_deviation, deviations, fallback))
