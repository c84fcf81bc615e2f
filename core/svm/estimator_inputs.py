"""Checking what `SVC` is given. Where scikit-learn's `SVC` refuses something, the message opens with its words."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.utils import check_array, check_consistent_length, check_scalar
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from ..arrays import Array, Floats, Ints
from ..arrays.matrices import SparseMatrix, is_best_sparse, is_mostly_zeros
from .frame import scale_gamma

OWN_KERNELS = ("linear", "poly", "rbf")
HARD_MARGIN = 1e12
"""Stands in for an infinite C."""


def check_parameters(svc: Any) -> None:
    if not callable(svc.kernel):
        _check_choice(svc.kernel, "kernel", (*OWN_KERNELS, "sigmoid", "precomputed"))
    _check_choice(svc.decision_function_shape, "decision_function_shape", ("ovr", "ovo"))
    _check_choice(svc.probability, "probability", (True, False, "deprecated"))
    _check_choice(svc.break_ties, "break_ties", (True, False))
    if svc.C != math.inf:  # noqa: SIM300  (C is not a constant)
        _check_finite(svc.C, "C", min_val=0, include_boundaries="neither")
    _check_finite(svc.tol, "tol", min_val=0, include_boundaries="neither")
    _check_finite(svc.cache_size, "cache_size", min_val=0, include_boundaries="neither")
    _check_finite(svc.coef0, "coef0")
    if isinstance(svc.gamma, str):
        _check_choice(svc.gamma, "gamma", ("scale", "auto"))
    else:
        _check_finite(svc.gamma, "gamma", min_val=0)
    check_scalar(svc.degree, "degree", Integral, min_val=0)
    check_scalar(svc.max_iter, "max_iter", Integral, min_val=-1)


def _check_choice(value: Any, name: str, choices: tuple[Any, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {choices}; got {value!r}.")


def _check_finite(value: Any, name: str, **bounds: Any) -> None:
    """`check_scalar` for a real number. By itself that lets NaN through, since NaN is neither too high nor too low."""
    check_scalar(value, name, Real, **bounds)
    if not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number; got {value}.")


def quickest_form(X: Any, kernel: Any, is_training: bool) -> Any:
    """Validated rows, stored as suits the kernel: as an array, a `SparseMatrix` or, for LIBSVM, as they came."""
    if not issparse(X):
        return np.asarray(X)
    # Coordinate descent, which fits a linear kernel, skips zeros at any width.
    pays = is_mostly_zeros if is_training and kernel == "linear" else is_best_sparse
    if kernel == "precomputed" or not pays(X.shape, X.nnz):
        return np.asarray(X.toarray())
    rows = csr_array(X, copy=True)
    rows.sum_duplicates()
    return SparseMatrix.of(rows, np.zeros(X.shape[1])) if kernel in OWN_KERNELS else rows


def kernel_values(kernel: Any, rows: Any, training_rows: Any) -> Floats:
    """What a user's kernel function gives, once it is known to have a value for each two rows."""
    values = check_array(kernel(rows, training_rows), accept_sparse=True, dtype=np.float64, input_name="kernel")
    expected = (_length(rows), _length(training_rows))
    if values.shape != expected:
        raise ValueError(f"The kernel function must return a matrix of shape {expected}; got {values.shape}.")
    return np.asarray(values.toarray() if issparse(values) else values)


def _length(rows: Any) -> int:
    return int(rows.shape[0]) if issparse(rows) else len(rows)


def gamma_from_variance(matrix: Any) -> float:
    """What gamma="scale" means for rows in their `quickest_form`."""
    if issparse(matrix):
        matrix = SparseMatrix.of(matrix, np.zeros(matrix.shape[1]))
    values = matrix.deviations.data if isinstance(matrix, SparseMatrix) else matrix.ravel()
    with np.errstate(over="ignore"):
        if np.isinf(np.einsum("i,i", values, values)):
            raise ValueError("The dual coefficients or intercepts are not finite, as X's variance overflows. Scale X.")
    return scale_gamma(matrix)


def encoded_labels(y: Array) -> tuple[Array, Ints]:
    """The sorted labels, and each row's index among them."""
    # scikit-learn's check is a sixth of a small fit's time, and has nothing to say of a few integers or strings.
    if y.dtype.kind not in "biuU" or 2 * len(np.unique(y)) > len(y):
        check_classification_targets(y)
    return np.unique(y, return_inverse=True)


def class_weights(class_weight: Any, classes: Array, y: Array) -> Floats:
    if class_weight is None:
        return np.ones(len(classes))
    weights: Floats = compute_class_weight(class_weight, classes=classes, y=y)
    if not np.isfinite(weights).all():
        raise ValueError(f"class_weight must hold finite numbers; got {class_weight}.")
    return weights


def row_weights(sample_weight: Any, y: Array) -> Floats:
    if sample_weight is None:
        return np.ones(len(y))
    if isinstance(sample_weight, Real):
        sample_weight = np.full(len(y), sample_weight)
    weights: Floats = check_array(sample_weight, dtype=np.float64, ensure_2d=False, input_name="sample_weight")
    check_consistent_length(weights, y)
    if weights.ndim != 1:
        raise ValueError("sample_weight must be one-dimensional.")
    return weights


def check_two_classes_count(classes: Ints, costs: Floats) -> None:
    if not classes.any():
        raise ValueError("The number of classes has to be greater than one; got 1 class.")
    counted = classes[costs > 0]
    if not len(counted):
        raise ValueError("Invalid input - all samples have zero or negative weights. Some weight must be above zero.")
    if counted.min() == counted.max():
        raise ValueError("Invalid input - all samples with positive weights belong to the same class.")
