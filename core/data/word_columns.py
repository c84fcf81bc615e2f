"""Recognising columns that stand for words. They want other scaling and tuning than measurements do."""

from typing import Any

import numpy as np

from .dataset import Dataset, Kind
from .storage import SparseStorage

WORD_COUNT = "word count"
TF_IDF = "TF-IDF"
"""The units that steps give to the columns that they make."""

_FEWEST_WORDS = 500
_MOST_FILLED = 0.15
"""The share of cells that are not zero."""
_MOST_TYPICAL_COUNT = 3
"""The median of those. Pictures, the other wide tables of whole numbers, have far more."""
_MOST_OTHER_PREDICTORS = 2
_ROWS_JUDGED = 2000


def sparse_columns(data: Dataset, names: list[str]) -> Any:
    """These columns as a scipy `csc_array`."""
    from scipy.sparse import csc_array

    positions = list(map(data.index, names))
    if isinstance(data.storage, SparseStorage):
        return data.storage.matrix[:, positions]
    return csc_array(np.array([data.storage.column(at) for at in positions]).reshape(len(names), len(data)).T)


def word_count_columns(data: Dataset) -> list[str]:
    """The predictors that a text step counted; or else hundreds of small whole numbers that are mostly zero."""
    if counted := [each.name for each in data.predictors if each.unit == WORD_COUNT]:
        return counted
    names = [each.name for each in data.predictors if each.kind is Kind.NUMERIC and not each.unit]
    if len(names) < _FEWEST_WORDS or not len(data):
        return []
    cells = sparse_columns(_some_rows(data), names)
    is_mostly_zeros = 0 < cells.nnz <= _MOST_FILLED * cells.shape[0] * cells.shape[1]
    if not is_mostly_zeros or np.median(np.nan_to_num(cells.data)) > _MOST_TYPICAL_COUNT:
        return []
    cells = sparse_columns(data, names).tocoo()
    is_count = np.ones(len(names), bool)
    is_count[cells.col[(cells.data < 0) | (cells.data % 1 != 0)]] = False  # A missing value fails too.
    # A column that is seldom 0 or 1 may be an age. It is a word such as "the" only if it grows with the text.
    is_large = np.bincount(cells.col[cells.data > 1], minlength=len(names)) > len(data) / 2
    lengths = np.bincount(cells.row, np.where((is_count & ~is_large)[cells.col], cells.data, 0), len(data))
    for at in np.flatnonzero(is_count & is_large):
        with np.errstate(invalid="ignore", divide="ignore"):
            is_count[at] = np.corrcoef(data.column(names[at]), lengths)[0, 1] > 0.5
    # An empty column is no evidence: a file of TF-IDF weights has one for each word that only its test rows use.
    is_used = np.bincount(cells.col, minlength=len(names)) > 0
    if is_count.sum() < _FEWEST_WORDS or (is_count & is_used).sum() < min(_FEWEST_WORDS, is_used.sum() / 2):
        return []
    return [names[at] for at in np.flatnonzero(is_count)]


def has_weighted_words(data: Dataset) -> bool:
    return any(each.unit == TF_IDF for each in data.predictors)


def is_documents(data: Dataset) -> bool:
    """Whether the rows are little but weighted words: from a step, or from a file whose rows all have length 1."""
    if has_weighted_words(data):
        return sum(each.unit != TF_IDF for each in data.predictors) <= _MOST_OTHER_PREDICTORS
    if not data.is_sparse:
        return False
    cells = sparse_columns(_some_rows(data), [each.name for each in data.predictors if not each.is_coded])
    squared_lengths = cells.power(2).sum(axis=1)
    return bool(np.mean(np.abs(squared_lengths - 1) < 0.01) > 0.9)


def _some_rows(data: Dataset) -> Dataset:
    return data.take(np.arange(0, len(data), 1 + len(data) // _ROWS_JUDGED))
