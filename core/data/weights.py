"""Row weights in forms that other tools can take."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from .dataset import Attribute, Dataset

WEIGHT_COLUMN = "parelab_weight"


def weight_by_class(data: Dataset) -> Floats | None:
    """Each class's weight for one row, if all its rows weigh the same. A class with no rows has 1."""
    by_class = np.ones(len(data.outcome.labels) + 1)  # The last is for the rows with no class.
    by_class[data.classes] = data.weights
    return by_class[:-1] if np.allclose(by_class[data.classes], data.weights, rtol=1e-12, atol=0) else None


def with_weight_column(data: Dataset) -> Dataset:
    """The table with its weights as a first column, and every row's own weight 1."""
    columns = [(Attribute(WEIGHT_COLUMN), data.weights), *data.columns_except(())]
    return replace(data.with_columns(columns), weights=np.ones(len(data)))
