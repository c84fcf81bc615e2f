"""`fit_resample`: from a user's X and y to a task, and from the kept rows back to containers of the same kinds."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from imblearn.utils import check_target_type
from scipy.sparse import issparse
from sklearn.utils import _safe_indexing, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from ..data import Dataset
from ..data.samples import from_matrix
from ..errors import InputError
from .base import Reducer, Task
from .estimators import as_classifier, predictor_values
from .sized import SizedReducer


class Resampled(NamedTuple):
    X: Any
    y: Any
    kept: Dataset
    counts: dict[Any, int]
    """The kept rows of each label."""


def resample(sampler: Any, reducer: Reducer, X: Any, y: Any) -> Resampled:
    """Reduce the rows for the sampler's classifier. The sampler is told the number and names of X's columns."""
    check_classification_targets(y)
    targets = check_target_type(y if hasattr(y, "shape") else np.asarray(y))
    matrix, targets = validate_data(sampler, X, targets, accept_sparse="csr")
    labels, example_of_class, classes = np.unique(targets, return_index=True, return_inverse=True)
    data = from_matrix("matrix", matrix.astype(np.float64, copy=False), classes, list(map(str, labels)))

    is_share = isinstance(reducer, SizedReducer) and reducer.keep.endswith("%")
    if is_share and sampler.reducer.keep.rows(len(data)) < len(labels):
        reducer = reducer.replace(keep=len(labels))  # One share has to serve every fold of a search, however small.
    classifier = as_classifier(sampler.classifier, labels, matrix.shape[1])
    kept = reducer.reduce(Task.of(data, classifier, _seed(sampler.random_state))).data

    counts = dict(zip(labels.tolist(), kept.class_counts().tolist(), strict=True))
    rows = kept.row_ids - 1
    if (rows >= 0).all():
        # Despite its underscore, `_safe_indexing` is public. It keeps a DataFrame's index and column types.
        return Resampled(_safe_indexing(matrix if issparse(X) else X, rows), _safe_indexing(y, rows), kept, counts)
    y_kept = _safe_indexing(y, example_of_class[kept.classes])
    if hasattr(y_kept, "reset_index"):  # The index would name rows that these are not.
        y_kept = y_kept.reset_index(drop=True)
    return Resampled(_like(X, matrix, predictor_values(kept)), y_kept, kept, counts)


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        if random_state < 0:
            raise InputError(f"random_state must not be negative, but it is {random_state}.")
        return int(random_state)
    if isinstance(random_state, np.random.Generator | np.random.BitGenerator | np.random.SeedSequence):
        return int(np.random.default_rng(random_state).integers(2**31))
    return int(check_random_state(random_state).randint(2**31))


def _like(X: Any, matrix: Any, values: Any) -> Any:
    """Synthetic rows in X's kind of container. Whole numbers become floats, since a mean is seldom whole."""
    values = values.astype(matrix.dtype if matrix.dtype.kind == "f" else np.float64)
    if issparse(X):
        return type(matrix)(values)
    if issparse(values):
        values = values.toarray()
    if hasattr(X, "iloc"):  # pandas
        float_types = {name: dtype for name, dtype in X.dtypes.items() if dtype.kind == "f"}
        return type(X)(values, columns=X.columns).astype(float_types)
    if hasattr(X, "with_columns"):  # Polars
        return type(X)(values, schema=X.columns, orient="row")
    return values.tolist() if isinstance(X, list) else values
