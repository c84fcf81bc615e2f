"""A reducer as a sampler for imbalanced-learn."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from ..arrays import Array
from ..classify import CLASSIFIERS
from ..data.samples import from_matrix
from ..data.storage import SparseStorage
from .base import Reducer, Task


@dataclass(kw_only=True)
class Sampler(Reducer):
    classifier: str = "svm scale=none"
    """The spec of what the rows are meant for."""
    random_state: int = 1

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Array]:
        """Reduce a plain matrix. `sample_indices_` then gives each kept row's place in X, -1 for a centroid.

        A pipeline passes no weights on, so the rows are chosen to do without them.
        """
        from sklearn.utils import check_X_y

        X, y = check_X_y(X, y, accept_sparse="csr", dtype=np.float64)
        labels, classes = np.unique(y, return_inverse=True)
        data = from_matrix("matrix", X, classes, list(map(str, labels)))
        task = Task.of(data, CLASSIFIERS.parse(self.classifier).plain(), self.random_state)
        kept = self.but(weights=False).reduce(task).data
        self.sample_indices_ = kept.row_ids - 1
        if isinstance(X, np.ndarray):
            return kept.values[:, :-1].copy(), labels[kept.classes]
        values = kept.storage.matrix if isinstance(kept.storage, SparseStorage) else kept.values
        return type(X)(values[:, :-1]), labels[kept.classes]

    def fit(self, X: Any, y: Any) -> Self:
        self.fit_resample(X, y)
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **changes: Any) -> Self:
        vars(self).update(self.but(**changes).get_params())
        return self

    def __sklearn_clone__(self) -> Self:
        return self.but()

    def __sklearn_tags__(self) -> Any:
        from sklearn.base import BaseEstimator

        return BaseEstimator().__sklearn_tags__()
