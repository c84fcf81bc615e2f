"""Principal component analysis of the standardised predictors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..algorithm import option
from ..arrays import Floats
from ..arrays.matrices import Matrix, SparseMatrix
from ..data import Attribute, Dataset, Encoder
from ..errors import InputError
from ..runtime.parallel import serial_blas
from .spectrum import Spectrum, leading_spectrum, total_variance, whole_spectrum
from .steps import Step

# Finding every component takes time in the cube of the rows or the columns, whichever are fewer.
_QUICK_SIDE, _LONGEST_SIDE = 1000, 4000
_MOST_APPROXIMATED = 500


def _spectrum(centred: Matrix, shares: Floats, most: int | None) -> Spectrum:
    if min(centred.shape) <= (_QUICK_SIDE if most else _LONGEST_SIDE):
        return whole_spectrum(centred, shares)
    return leading_spectrum(centred, shares, most or _MOST_APPROXIMATED)


@dataclass(frozen=True, eq=False)
class Components:
    encoder: Encoder
    centre: Floats
    axes: Floats
    """A row per component and a column per encoded column."""
    variances: Floats
    total_variance: float

    @classmethod
    def fit(
        cls, data: Dataset, most: int | None = None, encoder: Encoder | None = None, share: float = 1.0
    ) -> Components:
        """The fewest components that hold this share of the variance, but no more than `most`."""
        if len(data) < 2 or not data.weights.any():
            raise InputError("PCA needs at least two rows.")
        encoder = encoder or Encoder.fit(data)
        matrix, shares = encoder.transform(data), data.weights / data.weights.sum()
        with serial_blas():
            centre = shares @ matrix
            centred = matrix - centre if isinstance(matrix, SparseMatrix) else np.subtract(matrix, centre, out=matrix)
            if (total := total_variance(centred, shares)) < 1e-9:
                return cls(encoder, centre, np.eye(1, len(centre)), np.zeros(1), 1.0)
            variances, leading_axes = _spectrum(centred, shares, most)
            variances = variances[variances > 1e-12 * variances[0]][:most]
            variances = variances[: np.searchsorted(np.cumsum(variances), (share - 1e-12) * total) + 1]
            axes = leading_axes(len(variances))
        # An axis may point either way. As in scikit-learn, its largest loading is made positive.
        axes *= np.where(axes.max(axis=1) >= -axes.min(axis=1), 1.0, -1.0)[:, None]
        return cls(encoder, centre, axes, variances, total)

    @property
    def shares(self) -> Floats:
        return self.variances / self.total_variance

    def project(self, matrix: Matrix) -> Floats:
        with serial_blas():
            return (matrix - self.centre) @ self.axes.T

    def apply(self, data: Dataset) -> Dataset:
        """The data with its predictors replaced by components."""
        others = data.columns_except({attribute.name for attribute in self.encoder.attributes})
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
    scaling = "components"
    fills_missing = True

    variance: float = option(95.0, "Variance kept (%)", "The share of the variance to keep.", above=0, most=100)

    def fit(self, data: Dataset) -> Components:
        found = Components.fit(data, share=self.variance / 100)
        if 0 < (held := 100 * found.shares.sum()) < self.variance - 0.01:
            raise InputError(
                f"With over {_LONGEST_SIDE:,} rows and as many columns, PCA finds {_MOST_APPROXIMATED} components "
                f"at most. Here they hold {int(10 * held) / 10}% of the variance; ask for no more than that."
            )
        return found

    def in_words(self) -> str:
        return f"Replace predictors by components that hold {self.variance:g}% of the variance"
