"""Weighting word counts by TF-IDF.

A count c becomes (1 + ln c) · idf, where idf = 1 + ln((1 + rows) / (1 + rows with the word)) on the training rows.
Each row is then brought to length 1. So repeats count less and less, rare words count more than common ones, and a
long text is no louder than a short one. It is scikit-learn's `TfidfTransformer(sublinear_tf=True)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..data import Attribute, Dataset
from ..data.storage import stored
from ..data.word_columns import TF_IDF, sparse_columns, word_count_columns
from ..errors import InputError, quoted
from .steps import Step


def inverse_document_frequencies(counts: Any) -> Floats:
    """`counts` is a scipy sparse array, with a column per word."""
    rows_with_word = (counts > 0).sum(axis=0)
    return np.asarray(1 + np.log((1 + counts.shape[0]) / (1 + rows_with_word)))


def tf_idf(counts: Any, idf: Floats) -> Any:
    """The weighted counts, as a `csr_array`. A row with no word stays all zeros."""
    weights = counts.tocsr().astype(np.float64)
    weights.data = (1 + np.log(weights.data)) * idf[weights.indices]
    lengths = np.sqrt(weights.power(2).sum(axis=1))
    weights.data /= np.repeat(lengths, np.diff(weights.indptr))
    return weights


def with_words(data: Dataset, words: Sequence[Attribute], values: Any) -> Dataset:
    """The table with these sparse columns first, in place of any that have their names."""
    from scipy.sparse import hstack

    names = {word.name for word in words}
    others = [each for each in data.attributes if each.name not in names]
    both = hstack([values.tocsc(), sparse_columns(data, [each.name for each in others])], "csc")
    return replace(data, attributes=(*words, *others), storage=stored(both))


@dataclass(frozen=True, eq=False)
class WordWeights:
    """A fitted `TfIdf`."""

    names: tuple[str, ...]
    idf: Floats

    def __post_init__(self) -> None:
        if self.idf.shape != (len(self.names),):
            raise ValueError("the words and their weights do not fit together")

    def apply(self, data: Dataset) -> Dataset:
        counts = sparse_columns(data, list(self.names)).tocsr()
        counts.data = np.nan_to_num(counts.data)  # A missing count is a word that was not seen.
        counts.eliminate_zeros()
        if len(wrong := counts.indices[counts.data < 1]):
            raise InputError(f"{quoted(self.names[wrong[0]])} held word counts in training, but does not here.")
        return with_words(data, [Attribute(name, unit=TF_IDF) for name in self.names], tf_idf(counts, self.idf))


@dataclass(kw_only=True)
class TfIdf(Step):
    """Weights columns of word counts by TF-IDF, so that rare words count more and long texts no more than short."""

    name = "tfidf"
    title = "Weight word counts"

    def fit(self, data: Dataset) -> WordWeights:
        if not (names := word_count_columns(data)):
            raise InputError("tfidf needs word counts: 500 or more columns of whole numbers that are mostly zero.")
        return WordWeights(tuple(names), inverse_document_frequencies(sparse_columns(data, names)))

    def in_words(self) -> str:
        return "Weight word counts by TF-IDF"
