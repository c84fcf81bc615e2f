"""Principal component analysis of the standardised predictors."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..algorithm import option
from ..arrays import Floats
from ..data import Attribute, Dataset, Encoder
from ..errors import InputError
from ..matrices import Matrix, SparseMatrix
from ..parallel import serial_blas
from ..timing import one_off
from .steps import Step

_MOST_COMPONENTS = 500


def _dense_axes(centred: Floats, shares: Floats, most: int) -> tuple[Floats, Floats, float]:
    """Variances, their axes, and the total variance. scikit-learn's PCA would take no row weights."""
    centred *= np.sqrt(shares)[:, None]
    total = float(np.einsum("ij,ij->", centred, centred))
    if centred.shape[1] <= min(len(centred), 2 * _MOST_COMPONENTS):
        variances, vectors = np.linalg.eigh(centred.T @ centred)
        return variances, vectors.T, total
    with one_off:
        from sklearn.utils.extmath import randomized_svd
    _, singular, axes = randomized_svd(centred, min(most, *centred.shape), random_state=0)
    return singular**2, axes, total


def _sparse_axes(centred: SparseMatrix, shares: Floats, most: int) -> tuple[Floats, Floats, float]:
    with one_off:
        from scipy.sparse.linalg import LinearOperator, svds
    if not centred.deviations.nnz or (total := float(shares @ centred.squared_lengths())) < 1e-9:
        return np.zeros(1), np.eye(1, centred.shape[1]), 0.0
    roots = np.sqrt(shares)
    weighted = LinearOperator(
        centred.shape, lambda axis: roots * (centred @ axis.ravel()), lambda rows: (roots * rows.ravel()) @ centred
    )
    start = np.random.default_rng(0).standard_normal(min(centred.shape))
    with serial_blas():  # Again, now that scipy's is loaded.
        _, singular, axes = svds(weighted, min(most, min(centred.shape) - 1), tol=1e-4, v0=start)
    return singular**2, axes, total


@dataclass(frozen=True, eq=False)
class Components:
    encoder: Encoder
    centre: Floats
    axes: Floats
    """A row per component and a column per encoded column."""
    variances: Floats
    total_variance: float

    @classmethod
    def fit(cls, data: Dataset, most: int = _MOST_COMPONENTS, encoder: Encoder | None = None) -> Components:
        if len(data) < 2 or not data.weights.any():
            raise InputError("PCA needs at least two rows.")
        encoder = encoder or Encoder.fit(data)
        matrix, shares = encoder.transform(data), data.weights / data.weights.sum()
        with serial_blas():
            centre = shares @ matrix
            if isinstance(matrix, SparseMatrix):
                variances, axes, total = _sparse_axes(matrix - centre, shares, most)
            else:
                variances, axes, total = _dense_axes(np.subtract(matrix, centre, out=matrix), shares, most)
        order = np.argsort(-variances, kind="stable")
        order = order[: np.clip(np.count_nonzero(variances > 1e-12 * variances.max()), 1, most)]
        axes = axes[order]
        # An axis may point either way. As in scikit-learn, its largest loading is made positive.
        axes *= np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1, keepdims=True), axis=1))
        return cls(encoder, centre, axes, np.maximum(variances[order], 0), total or 1.0)

    @property
    def shares(self) -> Floats:
        return self.variances / self.total_variance

    def project(self, matrix: Matrix) -> Floats:
        with serial_blas():
            return (matrix - self.centre) @ self.axes.T

    def apply(self, data: Dataset) -> Dataset:
        """The data with its predictors replaced by components."""
        others = data.kept_but({attribute.name for attribute in self.encoder.attributes})
        prefix, taken = "PC", [attribute.name for attribute, _ in others]
        while any(name.startswith(prefix) and name[len(prefix) :].isdigit() for name in taken):
            prefix += "_"
        scores = self.project(self.encoder.transform(data)).T
        components = [(Attribute(f"{prefix}{number}"), values) for number, values in enumerate(scores, 1)]
        return data.with_columns([*components, *others])


@dataclass(kw_only=True)
class Pca(Step):
    """Replaces the predictors by their leading principal components."""

    name = "pca"
    title = "Replace by components"

    variance: float = option(95.0, "Variance kept (%)", "The share of the variance to keep.", above=0, most=100)

    def fit(self, data: Dataset) -> Components:
        found = Components.fit(data)
        count = np.searchsorted(np.cumsum(found.shares), self.variance / 100 - 1e-12) + 1
        return replace(found, axes=found.axes[:count], variances=found.variances[:count])

    def in_words(self) -> str:
        return f"Replace predictors by components that hold {self.variance:g}% of the variance"
