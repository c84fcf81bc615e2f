"""Principal component analysis of the standardised predictors."""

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
_QUICK_SIDE = 1000
"""Up to here, finding them all is worth it even if only a few are wanted."""
_LONGEST_SIDE = 4000
"""Beyond this, the leading ones are always approximated."""
_MOST_APPROXIMATED = 500


def _centred(matrix: Matrix, centre: Floats) -> Matrix:
    """A dense matrix is changed in place, to save a copy of the data."""
    if isinstance(matrix, SparseMatrix):
        return matrix - centre
    np.subtract(matrix, centre, out=matrix)
    return matrix


def _spectrum(centred: Matrix, shares: Floats, most: int | None) -> Spectrum:
    exact_limit = _QUICK_SIDE if most else _LONGEST_SIDE
    if min(centred.shape) <= exact_limit:
        return whole_spectrum(centred, shares)
    return leading_spectrum(centred, shares, most or _MOST_APPROXIMATED)


def _variances_to_keep(variances: Floats, wanted_variance: float, most: int | None) -> Floats:
    """The fewest leading variances that add up to the wanted one, but none that is only rounding error."""
    significant = variances[variances > 1e-12 * variances[0]][:most]
    last_needed = np.searchsorted(np.cumsum(significant), wanted_variance)
    return np.asarray(significant[: last_needed + 1])


@dataclass(frozen=True, eq=False)
class Components:
    """A fitted PCA."""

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
        matrix = encoder.transform(data)
        shares = data.weights / data.weights.sum()
        with serial_blas():
            centre = shares @ matrix
            centred = _centred(matrix, centre)
            total = total_variance(centred, shares)
            if total < 1e-9:  # All rows are alike, so any one axis will do.
                return cls(encoder, centre, axes=np.eye(1, len(centre)), variances=np.zeros(1), total_variance=1.0)
            spectrum = _spectrum(centred, shares, most)
            variances = _variances_to_keep(spectrum.variances, (share - 1e-12) * total, most)
            axes = spectrum.axes(len(variances))
        # An axis may point either way. As in scikit-learn, its largest loading is made positive.
        signs = np.where(axes.max(axis=1) >= -axes.min(axis=1), 1.0, -1.0)
        axes *= signs[:, None]
        return cls(encoder, centre, axes=axes, variances=variances, total_variance=total)

    @property
    def shares(self) -> Floats:
        """The share of the variance that each component explains."""
        return self.variances / self.total_variance

    def project(self, matrix: Matrix) -> Floats:
        """Encoded rows as scores, with a column per component."""
        with serial_blas():
            return (matrix - self.centre) @ self.axes.T

    def apply(self, data: Dataset) -> Dataset:
        """The data with its predictors replaced by components."""
        others = data.columns_except({attribute.name for attribute in self.encoder.attributes})
        prefix = _unused_prefix([attribute.name for attribute, _ in others])
        scores = self.project(self.encoder.transform(data)).T
        components = [(Attribute(f"{prefix}{number}"), values) for number, values in enumerate(scores, 1)]
        return data.with_columns([*components, *others])


def _unused_prefix(taken: list[str]) -> str:
    """A prefix for numbered components that gives none of them a name already taken."""
    prefix = "PC"
    while any(name.startswith(prefix) and name[len(prefix) :].isdigit() for name in taken):
        prefix += "_"
    return prefix


@dataclass(kw_only=True)
class Pca(Step):
    """Replaces the predictors by their leading principal components."""

    name = "pca"
    title = "Replace by components"
    scaling = "components"
    fills_missing = True

    variance: float = option(95.0, "Variance kept (%)", "The share of the variance to keep.", above=0, most=100)

    def fit(self, data: Dataset) -> Components:
        components = Components.fit(data, share=self.variance / 100)
        held = 100 * components.shares.sum()
        if 0 < held < self.variance - 0.01:
            raise InputError(
                f"With over {_LONGEST_SIDE:,} rows and as many columns, PCA finds {_MOST_APPROXIMATED} components "
                f"at most. Here they hold {int(10 * held) / 10}% of the variance; ask for no more than that."
            )
        return components

    def in_words(self) -> str:
        return f"Replace predictors by components that hold {self.variance:g}% of the variance"
