"""The reducers as samplers for imbalanced-learn.

A reducer is immutable, whereas scikit-learn's tools change an estimator in place. So a sampler holds the parameters,
and makes a reducer from them. A `Recipe` takes that reducer, and so this module imports scikit-learn only on use.
"""

from decimal import Decimal
from typing import Any, ClassVar, Self

import numpy as np

from ..arrays import Array
from . import boundary, dgsot, edited, oct, random_sample, rivals, rocchio, tct, tctd
from .base import Reducer
from .distil.reducer import Distil as DistilReducer

_OWN_ENTRIES = {
    "keep": """keep : float, int or str, default={default!r}
    A fraction such as 0.04, a number of rows, a percentage such as "4%", or "auto" for the fewest that will do.""",
    "weights": """weights : bool or None, default=None
    Whether each kept row weighs as much as those that it stands for. If so, train with `sample_weight_`. None is
    False for `fit_resample`, since a pipeline passes no weights on, and {default!r} in a `Recipe`.""",
}

_SAMPLER_HELP = """
classifier : estimator or str, default="svm scale=none"
    For `fit_resample`: what the rows are meant for, as a scikit-learn classifier or a spec. Like scikit-learn's
    `SVC`, the SVM of a spec is tuned or balanced only if the spec says so.
random_state : int, RandomState, Generator or None, default=1
    For `fit_resample`. In a `Recipe`, the recipe's own classifier and seed count instead.

Attributes
----------
reducer : Reducer
    The immutable reducer that has these parameters.
sample_indices_ : ndarray of shape (n_kept,)
    Each kept row's place in X, or -1 for a synthetic row.
sample_weight_ : ndarray of shape (n_kept,)
    The weights with which the kept rows are meant to be trained on. They are all 1 unless `weights=True`.
sampling_strategy_ : dict
    The number of kept rows of each label.
n_features_in_ : int
feature_names_in_ : ndarray of shape (n_features_in_,)
    Only if X had names that are all strings.

Examples
--------
>>> from sklearn.datasets import load_digits
>>> rows, labels = {name}().fit_resample(*load_digits(return_X_y=True))
>>> len(set(labels))
10
"""


class Sampler:
    """Subclasses name their `method`, and get its parameters and documentation."""

    method: ClassVar[type[Reducer]]

    def __init_subclass__(cls) -> None:
        lines = [cls.method.summary(), "", "Parameters", "----------"]
        for name, parameter in cls.method.parameters().items():
            if name in _OWN_ENTRIES:
                lines.append(_OWN_ENTRIES[name].format(default=parameter.default))
            else:
                lines.append(f"{name} : {parameter.expectation()}, default={parameter.default!r}\n    {parameter.help}")
        cls.__doc__ = "\n".join(lines) + _SAMPLER_HELP.format(name=cls.__name__)

    def __init__(self, *, classifier: Any = "svm scale=none", random_state: Any = 1, **parameters: Any) -> None:
        self._reducer_with(parameters)  # Refuses what is invalid at once.
        defaults = {
            name: None if name == "weights" else each.default for name, each in self.method.parameters().items()
        }
        vars(self).update(defaults | parameters)
        self.classifier = classifier
        self.random_state = random_state

    @property
    def reducer(self) -> Reducer:
        """The immutable reducer that has these parameters."""
        return self._reducer_with({name: vars(self)[name] for name in self.method.parameters()})

    def _reducer_with(self, parameters: dict[str, Any]) -> Reducer:
        settings = {name: value for name, value in parameters.items() if name != "weights" or value is not None}
        if isinstance(keep := settings.get("keep"), float | np.floating) and 0 < keep <= 1:
            settings["keep"] = f"{(100 * Decimal(str(keep))).normalize():f}%"  # In floats, 100 × 0.29 is below 29.
        return self.method(**settings)

    def __getattr__(self, name: str) -> Any:
        """The reducer's methods are the sampler's too."""
        if name.startswith("_") or not hasattr(self.method, name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self.reducer, name)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Sampler):
            return self.method is other.method and self.get_params(deep=False) == other.get_params(deep=False)
        return self.reducer == other

    def __repr__(self) -> str:
        return repr(self.reducer)

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Reduce the rows.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
            Numbers, with none missing.
        y : array-like of shape (n_samples,) or (n_samples, n_classes)
            The labels, or a 0/1 column for each.

        Returns
        -------
        X_kept, y_kept
            In containers of the same kinds. Real rows keep their index and types.
        """
        from .resampling import resample

        reducer = self.reducer
        if "weights" in reducer.parameters() and self.weights is None:
            reducer = reducer.replace(weights=False)
        resampled = resample(self, reducer, X, y)
        self.sample_indices_ = resampled.kept.row_ids - 1
        self.sample_weight_ = np.array(resampled.kept.weights)
        self.sampling_strategy_ = resampled.counts
        return resampled.X, resampled.y

    def fit(self, X: Any, y: Any) -> Self:
        """Like `fit_resample`, for its attributes alone."""
        self.fit_resample(X, y)
        return self

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of X's columns, which sampling leaves as they are."""
        from sklearn.base import OneToOneFeatureMixin

        return np.asarray(OneToOneFeatureMixin.get_feature_names_out(self, input_features))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name. `deep` adds those of an estimator, such as `classifier__C`."""
        parameters = {name: vars(self)[name] for name in (*self.method.parameters(), "classifier", "random_state")}
        if deep and hasattr(self.classifier, "get_params"):
            parameters |= {f"classifier__{name}": value for name, value in self.classifier.get_params().items()}
        return parameters

    def set_params(self, **changes: Any) -> Self:
        """Change parameters by name. If any of the sampler's own is invalid, none is changed."""
        own = {name: value for name, value in changes.items() if not name.startswith("classifier__")}
        changed = type(self)(**(self.get_params(deep=False) | own))
        if nested := {name.removeprefix("classifier__"): changes[name] for name in changes.keys() - own.keys()}:
            changed.classifier.set_params(**nested)
        vars(self).update(vars(changed))
        return self

    def __sklearn_tags__(self) -> Any:
        from imblearn import FunctionSampler

        tags = FunctionSampler().__sklearn_tags__()
        tags.sampler_tags.sample_indices = True
        return tags


class Boundary(Sampler):
    method = boundary.Boundary


class Distil(Sampler):
    method = DistilReducer


class Edited(Sampler):
    method = edited.Edited


class Dgsot(Sampler):
    method = dgsot.Dgsot


class Tct(Sampler):
    method = tct.Tct


class Tctd(Sampler):
    method = tctd.Tctd


class KMeans(Sampler):
    method = rivals.KMeans


class Oct(Sampler):
    method = oct.Oct


class Rocchio(Sampler):
    method = rocchio.Rocchio


class RandomSample(Sampler):
    method = random_sample.RandomSample


class Cnn(Sampler):
    method = rivals.Cnn


class Enn(Sampler):
    method = rivals.Enn


class Tomek(Sampler):
    method = rivals.Tomek


class Drop3(Sampler):
    method = rivals.Drop3
