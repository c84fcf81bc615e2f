"""Principal component analysis of the standardised predictors."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..algorithm import option
from ..arrays import Floats
from ..data import Attribute, Dataset, Encoder
from ..errors import InputError
from ..parallel import serial_blas
from ..timing import one_off
from .steps import Step

_MOST_COMPONENTS = 500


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
        with one_off:
            from sklearn.utils.extmath import randomized_svd, svd_flip

        if len(data) < 2 or not data.weights.any():
            raise InputError("PCA needs at least two rows.")
        encoder = encoder or Encoder.fit(data)
        matrix, shares = encoder.transform(data), data.weights / data.weights.sum()
        # scikit-learn's PCA takes no row weights, so the rows are weighted here and then decomposed.
        with serial_blas():
            centre = shares @ matrix
            matrix -= centre
            matrix *= np.sqrt(shares)[:, None]
            if matrix.shape[1] <= min(len(matrix), 2 * _MOST_COMPONENTS):
                variances, vectors = np.linalg.eigh(matrix.T @ matrix)
                variances, axes = variances[::-1], vectors.T[::-1]
            else:
                _, singular, axes = randomized_svd(matrix, min(most, *matrix.shape), random_state=0)
                variances = singular**2
        count = int(np.clip(np.count_nonzero(variances > 1e-12 * variances[0]), 1, most))
        axes = svd_flip(None, axes[:count].copy(), u_based_decision=False)[1]
        total = float(np.einsum("ij,ij->", matrix, matrix)) or 1.0
        return cls(encoder, centre, axes, np.maximum(variances[:count], 0), total)

    @property
    def shares(self) -> Floats:
        return self.variances / self.total_variance

    def project(self, matrix: Floats) -> Floats:
        with serial_blas():
            return (matrix - self.centre) @ self.axes.T

    def apply(self, data: Dataset) -> Dataset:
        """The data with its predictors replaced by components."""
        replaced = {attribute.name for attribute in self.encoder.attributes}
        others = [column for column in data.columns() if column[0].name not in replaced]
        prefix, taken = "PC", [attribute.name for attribute, _ in others]
        while any(name.startswith(prefix) and name[len(prefix) :].isdigit() for name in taken):
            prefix += "_"
        scores = self.project(self.encoder.transform(data)).T
        components = [(Attribute(f"{prefix}{number}"), values) for number, values in enumerate(scores, 1)]
        return data.with_columns(components + others)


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
