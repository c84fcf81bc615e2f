"""The principal axes of centred, weighted rows. scikit-learn's PCA would take no row weights.

Throughout, `shares` are the rows' weights, which sum to 1.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..arrays.matrices import Matrix, SparseMatrix
from ..runtime import limits
from ..runtime.parallel import parallel_map, serial_blas
from ..runtime.timing import one_off

_AXES_PER_PIECE = 64


class Spectrum(NamedTuple):
    variances: Floats
    """Largest first."""
    axes: Callable[[int], Floats]
    """That many leading axes, a row each. On wide data each takes much memory, so they are made on demand."""


def total_variance(centred: Matrix, shares: Floats) -> float:
    if isinstance(centred, SparseMatrix):
        return float(shares @ centred.squared_lengths()) if centred.deviations.nnz else 0.0
    return float(shares @ np.einsum("ij,ij->i", centred, centred))


def whole_spectrum(centred: Matrix, shares: Floats) -> Spectrum:
    """Exact, from the products of the columns or of the rows, whichever are fewer. May overwrite `centred`."""
    if centred.shape[1] <= len(centred):
        variances, vectors = _eigenvectors(_covariance(centred, shares))
        return Spectrum(variances, lambda count: vectors[:count].copy())
    # The rows' Gram matrix has the covariance's eigenvalues. Each of its eigenvectors mixes the rows into an axis.
    root_shares = np.sqrt(shares)
    variances, mixtures = _eigenvectors(_gram_matrix(centred) * root_shares * root_shares[:, None])

    def axes(count: int) -> Floats:
        limits.DENSE_CELLS.check(count * centred.shape[1])
        found = np.empty((count, centred.shape[1]))

        def mix(start: int) -> None:
            piece = slice(start, min(start + _AXES_PER_PIECE, count))
            found[piece] = (mixtures[piece] * root_shares / np.sqrt(variances[piece, None])) @ centred

        parallel_map(mix, range(0, count, _AXES_PER_PIECE))
        return found

    return Spectrum(variances, axes)


def leading_spectrum(centred: Matrix, shares: Floats, count: int) -> Spectrum:
    """Approximate, for a `count` well below both the rows and the columns. May overwrite `centred`."""
    root_shares = np.sqrt(shares)
    if isinstance(centred, SparseMatrix):
        singular_values, axes = _sparse_svd(centred, root_shares, count)
    else:
        with one_off:
            from sklearn.utils.extmath import randomized_svd
        centred *= root_shares[:, None]
        _, singular_values, axes = randomized_svd(centred, count, random_state=0)
    order = np.argsort(-singular_values, kind="stable")
    return Spectrum(singular_values[order] ** 2, lambda kept: axes[order[:kept]])


def _sparse_svd(centred: SparseMatrix, root_shares: Floats, count: int) -> tuple[Floats, Floats]:
    """The leading singular values and axes, from products alone, so that the rows are never made dense."""
    with one_off:
        from scipy.sparse.linalg import LinearOperator, svds
    weighted = LinearOperator(
        centred.shape,
        matvec=lambda axis: root_shares * (centred @ axis.ravel()),
        rmatvec=lambda rows: (root_shares * rows.ravel()) @ centred,
    )
    start = np.random.default_rng(0).standard_normal(min(centred.shape))
    with serial_blas():  # The import may have loaded scipy's own BLAS, which the caller's limit does not cover.
        _, singular_values, axes = svds(weighted, count, tol=1e-4, v0=start)
    return singular_values, axes


def _eigenvectors(products: Floats) -> tuple[Floats, Floats]:
    """A symmetric matrix's eigenvalues, largest first, and its eigenvectors, a row each."""
    values, vectors = np.linalg.eigh(products)
    return values[::-1], vectors.T[::-1]


def _covariance(centred: Matrix, shares: Floats) -> Floats:
    if isinstance(centred, SparseMatrix):  # Centred, so the mean deviation is minus the base.
        products = centred.deviations.T @ centred.deviations.multiply(shares[:, None])
        return np.asarray(products.toarray() - np.outer(centred.base, centred.base))
    centred *= np.sqrt(shares)[:, None]
    return centred.T @ centred


def _gram_matrix(matrix: Matrix) -> Floats:
    if isinstance(matrix, SparseMatrix):
        # A row is base + d, so the product of rows i and j is dᵢ·dⱼ + tᵢ + tⱼ, where t = d·base + base·base / 2.
        base_terms = matrix.deviations @ matrix.base + matrix.base @ matrix.base / 2
        return np.asarray((matrix.deviations @ matrix.deviations.T).toarray() + base_terms + base_terms[:, None])
    return matrix @ matrix.T
