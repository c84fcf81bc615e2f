"""The solver as a scikit-learn estimator."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from ..arrays import Array, Floats, Ints
from . import estimator_inputs as inputs
from . import exact
from .kernel import Kernel
from .machine import Machine, OneAgainstOne
from .other_kernels import LibsvmResult, published_sign, train_with_libsvm
from .platt import Sigmoids, held_out_decisions
from .solver import SolverOptions
from .training import Problem, TrainingResult

_INPUT: dict[str, Any] = {"dtype": np.float64, "order": "C", "accept_sparse": "csr"}
_PORTABLE_PROBABILITIES = (
    "was deprecated in scikit-learn 1.9, whose SVC loses it in 1.11. "
    "CalibratedClassifierCV(SVC(), ensemble=False) gives probabilities with either SVC."
)


class SVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """C-support vector classification: the problem, tolerance and attributes of `sklearn.svm.SVC`.

    The solver is exact and uses all cores; the environment variable PARELAB_THREADS limits them. The result does
    not depend on their number. More than two classes are handled one against one.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a row inside the margin. Higher fits the training rows more closely. It must be positive;
        `numpy.inf` asks for a hard margin.
    kernel : {"rbf", "linear", "poly", "sigmoid", "precomputed"} or callable, default="rbf"
        exp(-gamma·|x - z|²), x·z, (gamma·x·z + coef0)**degree, or tanh(gamma·x·z + coef0). With "precomputed", X
        holds each row's kernel values against the training rows. A callable takes two sets of rows, of any type,
        and returns those values. Only the first three use PareLab's solver; LIBSVM fits the rest, at its own speed.
    degree : int, default=3
        The degree of the "poly" kernel, from 0 up.
    gamma : {"scale", "auto"} or float, default="scale"
        The coefficient of "rbf", "poly" and "sigmoid", from 0 up. "scale" is 1 / (n_features · X.var()), whatever
        the sample weights, and "auto" is 1 / n_features.
    coef0 : float, default=0.0
        The constant of the "poly" and "sigmoid" kernels.
    shrinking : bool, default=True
        Only for LIBSVM. PareLab's solver always shrinks, and always checks its result on all rows.
    probability : bool, default=False
        Whether to offer `predict_proba`, which takes five more fits. As in scikit-learn 1.9, giving it causes a
        FutureWarning.
    tol : float, default=1e-3
        The solver stops once no pair of rows violates the optimality conditions by more than this.
    cache_size : float, default=200
        The most memory, in MB, for stored kernel values. Pairs of classes that run side by side each get as much.
    class_weight : dict or "balanced", default=None
        Multiplies C for each class, as {label: weight}. "balanced" is n_samples / (n_classes · rows of the class),
        whatever the sample weights.
    verbose : bool, default=False
        Only for LIBSVM. To follow any other fit, use `parelab.core.progress.listening`.
    max_iter : int, default=-1
        The most SMO steps for each pair of classes. -1 allows 30 million, or 2,000 for each row if that is more.
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
        Whether `decision_function` has a column for each class or for each pair. Ignored for two classes.
    break_ties : bool, default=False
        Whether `predict` settles a tied vote by the decision values. Otherwise the first tied class wins.
    random_state : None, int or RandomState, default=None
        Draws the folds for `probability=True`. None draws the same ones every time. The solver is deterministic.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    class_weight_ : ndarray of shape (n_classes,)
        Each class's multiplier of C.
    support_ : ndarray of shape (n_SV,)
        The rows of X that are support vectors, grouped by class.
    support_vectors_ : ndarray or sparse matrix of shape (n_SV, n_features)
        Those rows. They are sparse if X was, and there are none for a precomputed or callable kernel.
    n_support_ : ndarray of shape (n_classes,)
        The number of support vectors of each class.
    dual_coef_ : ndarray or sparse matrix of shape (n_classes - 1, n_SV)
        Each support vector's signed coefficient against each other class, laid out as in scikit-learn.
    intercept_ : ndarray of shape (n_classes * (n_classes - 1) / 2,)
        The constant of each pair's decision function. Pairs run (0, 1), (0, 2), ... (1, 2), ...
    coef_ : ndarray or sparse matrix of shape (n_classes * (n_classes - 1) / 2, n_features)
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
        The trained model, in the form that the rest of PareLab uses. For LIBSVM's kernels it has only the methods
        of `OneAgainstOne`.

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
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = "deprecated",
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
        inputs.check_parameters(self)
        if self.probability != "deprecated":
            warnings.warn(f"The `probability` parameter {_PORTABLE_PROBABILITIES}", FutureWarning, stacklevel=2)
        X, y = self._training_input(X, y)
        self.classes_, classes = inputs.encoded_labels(y)
        self.class_weight_ = inputs.class_weights(self.class_weight, self.classes_, y)
        weights = inputs.row_weights(sample_weight, y)
        costs = min(self.C, inputs.HARD_MARGIN) * self.class_weight_[classes] * np.maximum(weights, 0)
        inputs.check_two_classes_count(classes, costs)
        matrix = inputs.quickest_form(X, self.kernel, is_training=True)
        self._gamma = self._gamma_for(matrix)

        result = self._train(matrix, classes, costs)
        self._set_attributes(self._made_exact(result, matrix, classes, costs), X)
        self._sigmoids = None
        if self._has_probabilities():
            random = check_random_state(0 if self.random_state is None else self.random_state)
            decisions = held_out_decisions(
                lambda fold_costs: self._train(matrix, classes, fold_costs).machine, matrix, classes, costs, random
            )
            self._sigmoids = Sigmoids.fit(decisions, classes, weights * (costs > 0))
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
        matrix = self._test_input(X)
        if len(self.classes_) == 2:
            return -self.machine_.decisions(matrix)[:, 0]
        if self.decision_function_shape == "ovo":
            return self.machine_.decisions(matrix)
        return self.machine_.scores(matrix, zero_favours_first=True)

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
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'.")
        matrix = self._test_input(X)
        scores = self.machine_.scores(matrix, zero_favours_first=self.break_ties)
        if len(self.classes_) == 2:
            winners = np.where(scores[:, 1] >= 0, 1, 0)
        elif self.break_ties:
            winners = np.argmax(scores, axis=1)
        else:  # Rounding a score leaves the votes alone.
            winners = np.argmax(scores.round(), axis=1)
        return np.asarray(self.classes_[winners])

    def _has_probabilities(self) -> bool:
        return self.probability != "deprecated" and bool(self.probability)

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class. Only for `probability=True`.

        They come from sigmoids fitted to cross-validated decision values, so near the boundary the most probable
        class can differ from that of `predict`. A class may be as small as one row.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        matrix = self._test_input(X)
        if self._sigmoids is None:
            raise NotFittedError("predict_proba is not available when fitted with probability=False.")
        return self._sigmoids.probabilities(self.machine_, matrix)

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Floats:
        """The natural logarithm of `predict_proba`."""
        return np.asarray(np.log(self.predict_proba(X)))

    @property
    def coef_(self) -> Any:
        """For a linear kernel, each pair's weight vector. It is read-only, since `predict` would ignore a change."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available with a linear kernel")
        machine = cast("Machine", self.machine_)
        normals = self._stored_like_input(published_sign(len(self.classes_)) * machine.normals)
        (normals.data if issparse(normals) else normals).flags.writeable = False
        return normals

    @property
    def probA_(self) -> Floats:
        """A pair's first class has the probability 1 / (1 + exp(probA_ · decision + probB_)), as in LIBSVM."""
        return -self._deprecated_sigmoids("probA_").slopes

    @property
    def probB_(self) -> Floats:
        """See `probA_`. Both are empty without `probability=True`."""
        return -self._deprecated_sigmoids("probB_").offsets

    def _deprecated_sigmoids(self, name: str) -> Sigmoids:
        sigmoids = self._sigmoids or Sigmoids(np.empty(0), np.empty(0))
        warnings.warn(f"Attribute `{name}` {_PORTABLE_PROBABILITIES}", FutureWarning, stacklevel=3)
        return sigmoids

    def _training_input(self, X: Any, y: Any) -> tuple[Any, Array]:
        """The validated rows, or their kernel values, and the labels."""
        self._training_rows = X if callable(self.kernel) else None
        if callable(self.kernel):
            check_consistent_length(X, y)
            return inputs.kernel_values(self.kernel, X, X), column_or_1d(y, warn=True)
        if self.kernel == "precomputed" and issparse(X):
            raise TypeError("Sparse precomputed kernels are not supported.")
        X, y = validate_data(self, X, y, **_INPUT)
        if self.kernel == "precomputed" and X.shape[0] != X.shape[1]:
            raise ValueError(f"Precomputed matrix must be a square matrix; got the shape {X.shape}.")
        return X, y

    def _test_input(self, X: Any) -> Any:
        """The rows as the machine takes them."""
        check_is_fitted(self, "machine_")
        if callable(self.kernel):
            return inputs.kernel_values(self.kernel, X, self._training_rows)
        X = validate_data(self, X, reset=False, **_INPUT)
        if issparse(X) and not issparse(self.support_vectors_):
            raise ValueError(f"cannot use sparse input in {type(self).__name__!r} trained on dense data")
        return inputs.quickest_form(X, self.kernel, is_training=False)

    @property
    def _is_given_kernel_values(self) -> bool:
        return callable(self.kernel) or self.kernel == "precomputed"

    def _gamma_for(self, matrix: Any) -> float:
        if not isinstance(self.gamma, str):
            return float(self.gamma)
        if self.gamma == "auto" or self.kernel == "linear" or self._is_given_kernel_values:  # The last two ignore it.
            return 1 / int(matrix.shape[1])
        return inputs.gamma_from_variance(matrix)

    def _train(self, matrix: Any, classes: Ints, costs: Floats) -> TrainingResult | LibsvmResult:
        if self.kernel not in inputs.OWN_KERNELS:
            shared = ("coef0", "shrinking", "tol", "cache_size", "verbose", "max_iter")
            settings = {name: getattr(self, name) for name in shared}
            settings.update(kernel="precomputed" if callable(self.kernel) else self.kernel, gamma=self._gamma)
            return train_with_libsvm(matrix, classes, costs, settings)
        kernel = Kernel(self.kernel, self._gamma, int(self.degree), float(self.coef0))  # type: ignore[arg-type]
        options = SolverOptions(self.tol, self.cache_size, None if self.max_iter < 0 else self.max_iter)
        result = Problem(matrix, classes, len(self.classes_), costs, kernel).train(options)
        if not result.converged:
            message = f"Solver terminated early (max_iter={self.max_iter}). Scale the features, or lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return result

    def _made_exact(self, result: Any, matrix: Any, classes: Ints, costs: Floats) -> TrainingResult | LibsvmResult:
        """A small problem's optimum, for the kernels that a user can pose in two ways. Otherwise `result`."""
        is_plain_linear = self.kernel == "linear" and isinstance(matrix, np.ndarray)
        suits = (is_plain_linear or self._is_given_kernel_values) and exact.is_small(len(classes), len(self.classes_))
        if suits and result.converged:
            gram = matrix @ matrix.T if is_plain_linear else matrix
            if found := exact.optimum(result.machine, result.support, gram, classes, costs):
                machine = replace(result.machine, coefficients=found[0], intercepts=found[1])
                if is_plain_linear:  # The solver may have shrunk a huge column.
                    machine = replace(machine, vectors=matrix[result.support])
                result = replace(result, machine=machine)
        return result  # type: ignore[no-any-return]

    def _set_attributes(self, result: TrainingResult | LibsvmResult, X: Any) -> None:
        machine = result.machine
        sign = published_sign(len(self.classes_))
        self.machine_: OneAgainstOne = machine
        self.support_vectors_: Any
        self.support_ = result.support.astype(np.int32)
        if self._is_given_kernel_values:
            self.support_vectors_ = np.empty((0, 0))
        elif isinstance(machine, Machine) and self.kernel != "linear" and not issparse(X):
            self.support_vectors_ = machine.vectors  # The same rows, without a second copy.
        else:
            self.support_vectors_ = X[result.support]
        self.n_support_ = machine.counts.astype(np.int32)
        self.dual_coef_ = self._stored_like_input(sign * machine.coefficients)
        self.intercept_ = sign * machine.intercepts
        self.n_iter_ = result.steps
        self.fit_status_ = 0 if result.converged else 1
        self.shape_fit_ = getattr(self._training_rows, "shape", X.shape[:1]) if callable(self.kernel) else X.shape

    def _stored_like_input(self, values: Floats) -> Any:
        return type(self.support_vectors_)(values) if issparse(self.support_vectors_) else values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags
