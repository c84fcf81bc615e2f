"""A sampler's `classifier` as one of PareLab's, so that rows can be chosen to suit any scikit-learn estimator."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import svm as sklearn_svm
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.validation import has_fit_parameter

from ..arrays import Floats
from ..classify import CLASSIFIERS, Classifier, FitResult, Population, Svm
from ..data import Dataset, Scale
from ..data.storage import SparseStorage
from ..errors import InputError
from ..svm import SVC
from ..svm.estimator_inputs import HARD_MARGIN, OWN_KERNELS

_SCALES: dict[type, Scale] = {StandardScaler: "standard", MinMaxScaler: "minmax"}
_LEAST_PROBABILITY = 1e-12


def as_classifier(given: Any, labels: Any, width: int) -> Classifier:
    """From a spec, a `Classifier` or an estimator. `labels` are those of the classes, and `width` is that of X."""
    if isinstance(given, str):
        return CLASSIFIERS.parse(given).plain()
    if isinstance(given, Classifier):
        return given.plain()
    if not (hasattr(given, "fit") and hasattr(given, "predict")) or isinstance(given, type):
        raise InputError(f"classifier must be a spec, such as 'svm C=10', or a scikit-learn classifier, not {given!r}.")
    *earlier, last = [step for _, step in given.steps] if isinstance(given, Pipeline) else [given]
    scales = [_SCALES.get(type(step)) for step in earlier] or ["none"]
    if len(scales) == 1 and scales[0] and (svm := _as_svm(last, scales[0], labels, width)):
        return svm
    return _Wrapped(estimator=given, labels=labels)


def _as_svm(estimator: Any, scale: Scale, labels: Any, width: int) -> Svm | None:
    """The same SVM, if PareLab can pose it, since reducers can then find its very margin."""
    if isinstance(estimator, sklearn_svm.LinearSVC):
        svm = Svm(kernel="linear")
    elif isinstance(estimator, SVC | sklearn_svm.SVC) and estimator.kernel in OWN_KERNELS:
        gamma = 1 / width if estimator.gamma == "auto" else estimator.gamma
        svm = Svm().replace(kernel=estimator.kernel, gamma=gamma, degree=estimator.degree, coef0=estimator.coef0)
    else:
        return None
    svm = svm.replace(C=min(estimator.C, HARD_MARGIN), scale=scale, class_weight="none")
    if isinstance(weights := estimator.class_weight, dict):
        return svm.replace(label_weights=tuple(f"{label}:{weights.get(label, 1)}" for label in labels))
    return svm.replace(class_weight=weights or "none")


def predictor_values(data: Dataset) -> Any:
    """The matrix of a Dataset that `from_matrix` made."""
    if isinstance(data.storage, SparseStorage):
        return data.storage.matrix[:, :-1].tocsr()
    return np.array(data.values[:, :-1], order="C")


@dataclass(kw_only=True)
class _Wrapped(Classifier):
    """Trains copies of an estimator, for the reducers that compare candidates by their results."""

    name = "estimator"
    title = "The estimator"

    estimator: Any
    labels: Any

    @property
    def balances_classes(self) -> bool:
        last = self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator
        return getattr(last, "class_weight", None) == "balanced"

    def population(self, data: Dataset) -> Population:
        return Svm(scale="auto" if isinstance(self.estimator, Pipeline) else "none").population(data)

    def _fit(self, data: Dataset, population: Population, seed: int) -> FitResult:
        estimator = clone(self.estimator)
        settings = estimator.get_params()
        estimator.set_params(**{name: seed % 2**32 for name in settings if _is_unset_seed(name, settings[name])})
        weights = {"sample_weight": data.weights} if has_fit_parameter(estimator, "sample_weight") else {}
        estimator.fit(predictor_values(data), self.labels[data.classes], **weights)
        return FitResult(_WrappedPredictor(estimator, self.labels))


def _is_unset_seed(name: str, value: Any) -> bool:
    return name.endswith("random_state") and value is None


@dataclass(frozen=True)
class _WrappedPredictor:
    estimator: Any
    labels: Any

    def scores(self, data: Dataset) -> Floats:
        estimator = self.estimator
        rows = predictor_values(data)
        if hasattr(estimator, "predict_proba"):
            own = np.log(estimator.predict_proba(rows) + _LEAST_PROBABILITY)
        elif hasattr(estimator, "decision_function"):
            own = estimator.decision_function(rows)
        else:
            own = estimator.predict(rows)[:, None] == estimator.classes_
        if own.ndim == 1:
            own = np.outer(own, [-0.5, 0.5])
        scores = np.full((len(data), len(self.labels)), -np.inf)
        scores[:, np.searchsorted(self.labels, estimator.classes_)] = own
        return scores
