"""The solver as a scikit-learn estimator."""

import warnings
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_consistent_length, check_scalar
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..arrays import Array, Floats
from ..matrices import Matrix, SparseMatrix, is_best_sparse
from .frame import scale_gamma
from .kernel import Kernel
from .solver import Effort
from .training import Problem

_HARD_MARGIN = 1e12
"""Stands in for an infinite C."""
_INPUT: dict[str, Any] = {"dtype": np.float64, "order": "C", "accept_sparse": "csr"}


class SVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """C-support vector classification: the problem, tolerance and attributes of `sklearn.svm.SVC`.

    It takes the same parameters, with these differences:

    - `kernel` is "linear", "poly" or "rbf".
    - `cache_size` (MB) bounds the kernel block of a working set, of which each core holds one.
    - `shrinking`, `verbose` and `random_state` have no effect: the solver is deterministic, and reports
      progress through `parelab.core.progress`.
    - `probability=True` calibrates by `sklearn.calibration.CalibratedClassifierCV`.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: str | dict[Any, float] | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_parameters()
        X, y = validate_data(self, X, y, **_INPUT)
        matrix = _as_matrix(X)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        self.class_weight_ = np.ones(len(self.classes_))
        if self.class_weight is not None:
            self.class_weight_ = compute_class_weight(self.class_weight, classes=self.classes_, y=y)
        costs = min(self.C, _HARD_MARGIN) * self.class_weight_[classes] * _row_weights(sample_weight, y)

        effort = Effort(self.tol, self.cache_size, None if self.max_iter < 0 else self.max_iter)
        training = Problem(matrix, classes, len(self.classes_), costs, self._kernel(matrix)).train(effort)
        if not training.converged:
            message = "The solver stopped before it converged. Scale the features, or lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

        self.machine_ = machine = training.machine
        self.support_ = training.support.astype(np.int32)
        self.support_vectors_ = X[training.support] if issparse(X) else machine.vectors
        self.n_support_, self.n_iter_ = machine.counts.astype(np.int32), training.steps
        # scikit-learn turns a two-class decision round, so that a positive one means the second class.
        sign = -1 if len(self.classes_) == 2 else 1
        self.dual_coef_, self.intercept_ = sign * machine.coefficients, sign * machine.intercepts
        self.fit_status_, self.shape_fit_ = int(not training.converged), X.shape
        if self._calibrates():
            from sklearn.calibration import CalibratedClassifierCV

            plain = clone(self).set_params(probability=False, decision_function_shape="ovr")
            self.calibrated_ = CalibratedClassifierCV(plain, ensemble=False).fit(X, y, sample_weight)
        return self

    def decision_function(self, X: Any) -> Floats:
        matrix = _as_matrix(self._checked(X))
        if len(self.classes_) == 2:
            return -self.machine_.decisions(matrix)[:, 0]
        return (
            self.machine_.decisions(matrix) if self.decision_function_shape == "ovo" else self.machine_.scores(matrix)
        )

    def predict(self, X: Any) -> Array:
        matrix = _as_matrix(self._checked(X))
        scores = self.machine_.scores(matrix)
        if len(self.classes_) == 2:
            return np.asarray(self.classes_[(scores[:, 1] >= 0).astype(np.intp)])
        return np.asarray(self.classes_[np.argmax(scores if self.break_ties else scores.round(), axis=1)])

    def _calibrates(self) -> bool:
        return self.probability is True

    @available_if(_calibrates)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        checked = self._checked(X)
        return np.asarray(self.calibrated_.predict_proba(checked))

    @property
    def coef_(self) -> Floats:
        """For a linear kernel, each pair's weight vector."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available with a linear kernel")
        return self.machine_.normals * (-1 if len(self.classes_) == 2 else 1)

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **_INPUT)

    def _kernel(self, X: Matrix) -> Kernel:
        gamma = self.gamma
        if isinstance(gamma, str):
            gamma = scale_gamma(X) if gamma == "scale" and self.kernel != "linear" else 1 / X.shape[1]
        return Kernel(self.kernel, float(gamma), int(self.degree), float(self.coef0))  # type: ignore[arg-type]

    def _check_parameters(self) -> None:
        for name, choices in (("kernel", ("linear", "poly", "rbf")), ("decision_function_shape", ("ovr", "ovo"))):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}; got {getattr(self, name)!r}.")
        for name in ("C", "tol", "cache_size"):
            check_scalar(getattr(self, name), name, Real, min_val=0, include_boundaries="neither")
        check_scalar(self.degree, "degree", Integral, min_val=0)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=-1)
        if self.gamma not in ("scale", "auto"):
            check_scalar(self.gamma, "gamma", Real, min_val=0)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _as_matrix(X: Any) -> Matrix:
    if issparse(X) and is_best_sparse(X.shape, X.nnz):
        rows = csr_array(X, copy=True)
        rows.sum_duplicates()
        return SparseMatrix.of(rows, np.zeros(X.shape[1]))
    return np.asarray(X.toarray() if issparse(X) else X)


def _row_weights(sample_weight: Any, y: Array) -> Floats:
    if sample_weight is None or isinstance(sample_weight, Real):
        return np.full(len(y), 1.0 if sample_weight is None else sample_weight)
    weights: Floats = check_array(sample_weight, dtype=np.float64, ensure_2d=False, input_name="sample_weight")
    check_consistent_length(weights, y)
    if weights.ndim != 1:
        raise ValueError("sample_weight must be one-dimensional.")
    if not weights.any():
        raise ValueError("Sample weights must contain at least one non-zero number.")
    return weights
