"""The solver as a scikit-learn estimator."""

import math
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
from ..arrays.matrices import Matrix, SparseMatrix, is_best_sparse, is_mostly_zeros
from .frame import scale_gamma
from .kernel import Kernel
from .solver import SolverOptions
from .training import Problem, TrainingResult

_HARD_MARGIN = 1e12
"""Stands in for an infinite C."""
_INPUT: dict[str, Any] = {"dtype": np.float64, "order": "C", "accept_sparse": "csr"}


class SVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """C-support vector classification: the problem, tolerance and attributes of `sklearn.svm.SVC`.

    The solver is exact and uses all cores; the environment variable PARELAB_THREADS limits them. The result does
    not depend on their number. More than two classes are handled one against one.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a row inside the margin. Higher fits the training rows more closely. It must be positive;
        `numpy.inf` asks for a hard margin.
    kernel : {"rbf", "linear", "poly"}, default="rbf"
        exp(-gamma·|x - z|²), x·z, or (gamma·x·z + coef0)**degree. scikit-learn's other kernels are not supported.
    degree : int, default=3
        The degree of the "poly" kernel, from 0 up.
    gamma : {"scale", "auto"} or float, default="scale"
        The coefficient of the "rbf" and "poly" kernels, from 0 up. "scale" is 1 / (n_features · X.var()), whatever
        the sample weights, and "auto" is 1 / n_features.
    coef0 : float, default=0.0
        The constant of the "poly" kernel.
    shrinking : bool, default=True
        Has no effect: the solver always shrinks, and always checks its result on all rows.
    probability : bool, default=False
        Whether to offer `predict_proba`. `fit` then also runs `sklearn.calibration.CalibratedClassifierCV`, which
        takes six more fits.
    tol : float, default=1e-3
        The solver stops once no pair of rows violates the optimality conditions by more than this.
    cache_size : float, default=200
        The most memory, in MB, for stored kernel values. Pairs of classes that run side by side each get as much.
    class_weight : dict or "balanced", default=None
        Multiplies C for each class, as {label: weight}. "balanced" is n_samples / (n_classes · rows of the class),
        whatever the sample weights.
    verbose : bool, default=False
        Has no effect. To follow a fit, use `parelab.core.progress.listening`.
    max_iter : int, default=-1
        The most SMO steps for each pair of classes. -1 allows 30 million, or 2,000 for each row if that is more.
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
        Whether `decision_function` has a column for each class or for each pair. Ignored for two classes.
    break_ties : bool, default=False
        Whether `predict` settles a tied vote by the decision values. Otherwise the first tied class wins.
    random_state : None, int or RandomState, default=None
        Has no effect: the solver is deterministic.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    class_weight_ : ndarray of shape (n_classes,)
        Each class's multiplier of C.
    support_ : ndarray of shape (n_SV,)
        The rows of X that are support vectors, grouped by class.
    support_vectors_ : ndarray or sparse matrix of shape (n_SV, n_features)
        Those rows. They are sparse if X was.
    n_support_ : ndarray of shape (n_classes,)
        The number of support vectors of each class.
    dual_coef_ : ndarray of shape (n_classes - 1, n_SV)
        Each support vector's signed coefficient against each other class, laid out as in scikit-learn.
    intercept_ : ndarray of shape (n_classes * (n_classes - 1) / 2,)
        The constant of each pair's decision function. Pairs run (0, 1), (0, 2), ... (1, 2), ...
    coef_ : ndarray of shape (n_classes * (n_classes - 1) / 2, n_features)
        Each pair's weight vector. Only for `kernel="linear"`.
    n_iter_ : ndarray of shape (n_classes * (n_classes - 1) / 2,)
        The SMO steps for each pair. A linear fit may take none, since Newton's method can solve it first.
    fit_status_ : int
        0 if the solver converged, and 1 if not.
    shape_fit_ : tuple of int
        The shape of X in `fit`.
    n_features_in_ : int
        The number of columns of X in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had names that are all strings.
    machine_ : parelab.core.svm.Machine
        The trained model, in the form that the rest of PareLab uses.
    calibrated_ : sklearn.calibration.CalibratedClassifierCV
        The model behind `predict_proba`. Only for `probability=True`.

    See Also
    --------
    sklearn.svm.SVC : The same problem, solved by LIBSVM.

    Notes
    -----
    The kernels are sensitive to the scale of the features, so standardise them first. Identical rows of a class
    are solved as one, so fewer of them may become support vectors than in scikit-learn; the decisions agree.

    The first fit after an install or update takes some seconds more, to compile the solver.

    References
    ----------
    .. [1] LIBSVM: A Library for Support Vector Machines, which defines the problem and the stopping rule.
       http://www.csie.ntu.edu.tw/~cjlin/papers/libsvm.pdf

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.preprocessing import StandardScaler
    >>> from parelab.core.svm import SVC
    >>> X = [[90, 22], [100, 25], [160, 31], [175, 35]]
    >>> y = ["well", "well", "ill", "ill"]
    >>> model = make_pipeline(StandardScaler(), SVC(C=10)).fit(X, y)
    >>> model.predict([[95, 24], [170, 30]]).tolist()
    ['well', 'ill']

    A linear kernel gives the boundary's equation, here x - 2 = 0:

    >>> line = SVC(kernel="linear").fit([[0], [1], [3], [4]], [0, 0, 1, 1])
    >>> line.coef_.round(2).tolist(), line.intercept_.round(2).tolist(), line.support_.tolist()
    ([[1.0]], [-2.0], [1, 2])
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
        """Train on labelled rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows, with no missing or infinite values. A sparse matrix stays sparse if under 5% of its cells are
            filled, and it has at least 1,000 columns or the kernel is linear.
        y : array-like of shape (n_samples,)
            The labels, of at least two classes.
        sample_weight : float or array-like of shape (n_samples,), default=None
            Multiplies C for each row. A row whose weight is not positive is left out.

        Returns
        -------
        self : SVC
            The fitted estimator.

        Raises
        ------
        ValueError
            If a parameter is NaN or out of range, or the data cannot be used.

        Warns
        -----
        ConvergenceWarning
            If the solver stops before it reaches `tol`.
        """
        self._check_parameters()
        X, y = validate_data(self, X, y, **_INPUT)
        matrix = _as_matrix(X, for_coordinate_descent=self.kernel == "linear")
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        self.class_weight_ = _class_weights(self.class_weight, self.classes_, y)
        costs = min(self.C, _HARD_MARGIN) * self.class_weight_[classes] * _row_weights(sample_weight, y)

        options = SolverOptions(self.tol, self.cache_size, None if self.max_iter < 0 else self.max_iter)
        result = Problem(matrix, classes, len(self.classes_), costs, self._kernel(matrix)).train(options)
        if not result.converged:
            message = "The solver stopped before it converged. Scale the features, or lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self._set_attributes(result, X)

        if self._calibrates():
            from sklearn.calibration import CalibratedClassifierCV

            plain = clone(self).set_params(probability=False, decision_function_shape="ovr")
            self.calibrated_ = CalibratedClassifierCV(plain, ensemble=False).fit(X, y, sample_weight)
        return self

    def decision_function(self, X: Any) -> Floats:
        """The decision values of the rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        decisions : ndarray
            For two classes, of shape (n_samples,), and positive in favour of `classes_[1]`.

            Otherwise, for "ovr", of shape (n_samples, n_classes): each class's votes, moved by less than 1/3
            according to its decision values. For "ovo", of shape (n_samples, n_classes * (n_classes - 1) / 2),
            and positive in favour of the first class of each pair.
        """
        matrix = _as_matrix(self._checked(X))
        if len(self.classes_) == 2:
            return self._sign() * self.machine_.decisions(matrix)[:, 0]
        if self.decision_function_shape == "ovo":
            return self.machine_.decisions(matrix)
        return self.machine_.scores(matrix)

    def predict(self, X: Any) -> Array:
        """The class of each row: the one that wins most of its pairs.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to classify.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
            Values from `classes_`.
        """
        matrix = _as_matrix(self._checked(X))
        scores = self.machine_.scores(matrix)
        if len(self.classes_) == 2:
            winners = np.where(scores[:, 1] >= 0, 1, 0)
        elif self.break_ties:
            winners = np.argmax(scores, axis=1)
        else:  # Rounding a score leaves the votes alone.
            winners = np.argmax(scores.round(), axis=1)
        return np.asarray(self.classes_[winners])

    def _calibrates(self) -> bool:
        return self.probability is True

    @available_if(_calibrates)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class. Only for `probability=True`.

        They come from a sigmoid fitted to cross-validated decision values, so near the boundary the most probable
        class can differ from that of `predict`.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        checked = self._checked(X)
        return np.asarray(self.calibrated_.predict_proba(checked))

    @property
    def coef_(self) -> Floats:
        """For a linear kernel, each pair's weight vector, of shape (n_classes * (n_classes - 1) / 2, n_features)."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available with a linear kernel")
        return self._sign() * self.machine_.normals

    def _sign(self) -> int:
        """scikit-learn negates LIBSVM's two-class decision, so that a positive one means the second class."""
        return -1 if len(self.classes_) == 2 else 1

    def _set_attributes(self, result: TrainingResult, X: Any) -> None:
        machine = result.machine
        self.machine_ = machine
        self.support_ = result.support.astype(np.int32)
        self.support_vectors_ = X[result.support] if issparse(X) or self.kernel == "linear" else machine.vectors
        self.n_support_ = machine.counts.astype(np.int32)
        self.dual_coef_ = self._sign() * machine.coefficients
        self.intercept_ = self._sign() * machine.intercepts
        self.n_iter_ = result.steps
        self.fit_status_ = 0 if result.converged else 1
        self.shape_fit_ = X.shape

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **_INPUT)

    def _kernel(self, X: Matrix) -> Kernel:
        if not isinstance(self.gamma, str):
            gamma = float(self.gamma)
        elif self.gamma == "scale" and self.kernel != "linear":  # A linear kernel has no use for the variance.
            gamma = scale_gamma(X)
        else:
            gamma = 1 / X.shape[1]
        return Kernel(self.kernel, gamma, int(self.degree), float(self.coef0))  # type: ignore[arg-type]

    def _check_parameters(self) -> None:
        _check_choice(self.kernel, "kernel", ("linear", "poly", "rbf"))
        _check_choice(self.decision_function_shape, "decision_function_shape", ("ovr", "ovo"))
        if self.C != math.inf:  # noqa: SIM300  (C is not a constant)
            _check_finite(self.C, "C", min_val=0, include_boundaries="neither")
        _check_finite(self.tol, "tol", min_val=0, include_boundaries="neither")
        _check_finite(self.cache_size, "cache_size", min_val=0, include_boundaries="neither")
        _check_finite(self.coef0, "coef0")
        if self.gamma not in ("scale", "auto"):
            _check_finite(self.gamma, "gamma", min_val=0)
        check_scalar(self.degree, "degree", Integral, min_val=0)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=-1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _check_choice(value: Any, name: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {choices}; got {value!r}.")


def _check_finite(value: Any, name: str, **bounds: Any) -> None:
    """`check_scalar` for a real number. By itself that lets NaN through, since NaN is neither too high nor too low."""
    check_scalar(value, name, Real, **bounds)
    if not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number; got {value}.")


def _as_matrix(X: Any, for_coordinate_descent: bool = False) -> Matrix:
    """Validated input in the storage that is quickest for it."""
    if not issparse(X):
        return np.asarray(X)
    pays = is_mostly_zeros if for_coordinate_descent else is_best_sparse  # That skips zeros at any width.
    if not pays(X.shape, X.nnz):
        return np.asarray(X.toarray())
    rows = csr_array(X, copy=True)
    rows.sum_duplicates()
    return SparseMatrix.of(rows, np.zeros(X.shape[1]))


def _class_weights(class_weight: Any, classes: Array, y: Array) -> Floats:
    if class_weight is None:
        return np.ones(len(classes))
    weights: Floats = compute_class_weight(class_weight, classes=classes, y=y)
    if not np.isfinite(weights).all():
        raise ValueError(f"class_weight must hold finite numbers; got {class_weight}.")
    return weights


def _row_weights(sample_weight: Any, y: Array) -> Floats:
    if sample_weight is None:
        return np.ones(len(y))
    if isinstance(sample_weight, Real):
        sample_weight = np.full(len(y), sample_weight)
    weights: Floats = check_array(sample_weight, dtype=np.float64, ensure_2d=False, input_name="sample_weight")
    check_consistent_length(weights, y)
    if weights.ndim != 1:
        raise ValueError("sample_weight must be one-dimensional.")
    if not weights.any():
        raise ValueError("Sample weights must contain at least one non-zero number.")
    return weights
