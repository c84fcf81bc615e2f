"""The reducers as samplers for imbalanced-learn.

A reducer is immutable, whereas scikit-learn's tools change an estimator in place. So each sampler holds a reducer,
and swaps it for another when its parameters are set. A `Recipe` takes the reducer out.
"""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np

from ..arrays import Array
from ..classify import CLASSIFIERS
from ..data.samples import from_matrix
from ..data.storage import SparseStorage
from . import boundary, dgsot, edited, oct, random_sample, rivals, rocchio, tct, tctd
from .base import Task
from .distil.reducer import Distil as DistilReducer
from .sized import SizedReducer

_SAMPLER_HELP = """
classifier : str, default="svm scale=none"
    For `fit_resample`: the spec of what the rows are meant for. Like scikit-learn's `SVC`, an SVM here is tuned or
    balanced only if the spec says so.
random_state : int, RandomState or None, default=1
    For `fit_resample`. In a `Recipe`, the recipe's own classifier and seed count instead.

Attributes
----------
reducer : Reducer
    The immutable reducer that has these parameters.
sample_indices_ : ndarray of shape (n_kept,)
    After `fit_resample`, each kept row's place in X, or -1 for a synthetic row.

Examples
--------
>>> from sklearn.datasets import load_digits
>>> rows, labels = {name}(keep=200).fit_resample(*load_digits(return_X_y=True))
>>> len(rows) <= 200
True
"""


class Sampler:
    """Subclasses name their `method`, and get its documentation."""

    method: ClassVar[type[SizedReducer]]

    def __init_subclass__(cls) -> None:
        lines = [cls.method.summary(), "", "Parameters", "----------"]
        for name, parameter in cls.method.parameters().items():
            lines += [f"{name} : {parameter.expectation()}, default={parameter.default!r}", f"    {parameter.help}"]
        cls.__doc__ = "\n".join(lines) + _SAMPLER_HELP.format(name=cls.__name__)

    def __init__(self, *, classifier: str = "svm scale=none", random_state: Any = 1, **parameters: Any) -> None:
        self.reducer = self.method(**parameters)
        self.classifier = classifier
        self.random_state = random_state

    def __getattr__(self, name: str) -> Any:
        """The reducer's parameters and methods are the sampler's too."""
        if name == "reducer" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.reducer, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.method.parameters():
            self.reducer = self.reducer.replace(**{name: value})
        else:
            super().__setattr__(name, value)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Sampler):
            return self.method is other.method and self.get_params() == other.get_params()
        return self.reducer == other

    def __repr__(self) -> str:
        return repr(self.reducer)

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Array]:
        """Reduce a plain matrix.

        A pipeline passes no weights on, so the rows are chosen to do without them.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)

        Returns
        -------
        X_kept : ndarray or sparse matrix of shape (n_kept, n_features)
        y_kept : ndarray of shape (n_kept,)
        """
        from sklearn.utils import check_X_y

        X, y = check_X_y(X, y, accept_sparse="csr", dtype=np.float64)
        labels, classes = np.unique(y, return_inverse=True)
        data = from_matrix("matrix", X, classes, list(map(str, labels)))
        task = Task.of(data, CLASSIFIERS.parse(self.classifier).plain(), self._seed())
        kept = self.reducer.replace(weights=False).reduce(task).data
        self.sample_indices_ = kept.row_ids - 1
        if isinstance(X, np.ndarray):
            return kept.values[:, :-1].copy(), labels[kept.classes]
        values = kept.storage.matrix if isinstance(kept.storage, SparseStorage) else kept.values
        return type(X)(values[:, :-1]), labels[kept.classes]

    def _seed(self) -> int:
        from sklearn.utils import check_random_state

        random = check_random_state(self.random_state)
        return int(self.random_state if isinstance(self.random_state, int | np.integer) else random.randint(2**31))

    def fit(self, X: Any, y: Any) -> Self:
        """Like `fit_resample`, for its `sample_indices_` alone."""
        self.fit_resample(X, y)
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name."""
        return {**vars(self.reducer), "classifier": self.classifier, "random_state": self.random_state}

    def set_params(self, **changes: Any) -> Self:
        """Change parameters by name. If any is invalid, none is changed."""
        vars(self).update(vars(type(self)(**(self.get_params() | changes))))
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params())

    def __sklearn_tags__(self) -> Any:
        from sklearn.base import BaseEstimator

        return BaseEstimator().__sklearn_tags__()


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
