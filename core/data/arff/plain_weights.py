"""Row weights for readers that do not know ARFF's own, as liac-arff and scipy do not.

Weights that are equal within each class go into a comment. Any others become the first column, as in CSV.
"""

import json
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ..dataset import Dataset
from ..frame import MALFORMED
from ..weights import WEIGHT_COLUMN, weight_by_class, with_weight_column
from .remarks import remark, remark_line

_KEY = "plain-weights"


def without_weights(data: Dataset) -> tuple[Dataset, list[str]]:
    """The table with every weight 1, and the comments from which `with_weights` restores them."""
    if not data.is_weighted:
        return data, []
    by_class = weight_by_class(data)
    if by_class is None:
        return with_weight_column(data), [remark_line(_KEY, WEIGHT_COLUMN)]
    weights = dict(zip(data.outcome.labels, by_class.tolist(), strict=True))
    return replace(data, weights=np.ones(len(data))), [remark_line(_KEY, weights)]


def with_weights(data: Dataset, comments: list[str]) -> Dataset:
    """The table as it stands, if an edit of the file has left no valid weights."""
    with suppress(*MALFORMED):
        given = json.loads(remark(comments, _KEY))
        if given == WEIGHT_COLUMN:
            weights = _checked(np.array(data.column(WEIGHT_COLUMN)))
            return replace(data.with_columns(data.columns_except({WEIGHT_COLUMN})), weights=weights)
        by_class = np.array([*(given[label] for label in data.outcome.labels), 1.0], np.float64)
        return replace(data, weights=_checked(by_class)[data.classes])  # No class, -1, reads the last.
    return data


def _checked(weights: Floats) -> Floats:
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("a weight is missing or negative")
    return weights
