"""Which of the original attributes matter: by PCA, and by what they tell about the class."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from ..arrays import Floats, Ints
from ..data import Attribute, Dataset
from ..data.word_columns import sparse_columns
from .pca import Components

_DECILE_SAMPLE_ROWS = 20_000


class Rank(NamedTuple):
    name: str
    loading: float
    """The size of its loading on the first component; for labels, the norm over their columns."""
    relevance: float


def relevance(data: Dataset, attribute: Attribute) -> float:
    """The share of the class's entropy that the attribute explains, less what chance would explain.

    Numbers are cut at their deciles, and a missing value counts as a value.
    """
    bins = bins_of(data, attribute)
    class_count = len(data.outcome.labels)
    cells = bins * class_count + data.classes
    totals = np.bincount(cells, data.weights, minlength=(bins.max() + 1) * class_count).reshape(-1, class_count)
    return float(_explained(totals[None].astype(np.float64), len(data))[0])


def relevances(data: Dataset) -> Floats:
    """The `relevance` of each predictor, without making a sparse table's columns dense."""
    scores = np.full(len(data.predictors), np.nan)
    if data.is_sparse:
        cells = sparse_columns(data, [each.name for each in data.predictors])
        # Where every decile is 0, the only bins are zero and above zero.
        present = cells > 0
        counts = present.sum(axis=0)
        is_numeric = np.array([not each.is_coded for each in data.predictors])
        is_rare = is_numeric & (counts == np.diff(cells.indptr)) & (counts < 0.09 * len(data))
        by_class = np.zeros((len(data), len(data.outcome.labels)))
        by_class[np.arange(len(data)), data.classes] = data.weights
        above_zero = present[:, is_rare].T @ by_class
        zero = np.maximum(by_class.sum(axis=0) - above_zero, 0)
        scores[is_rare] = _explained(np.stack([zero, above_zero], axis=1), len(data))
    for at in np.flatnonzero(np.isnan(scores)):
        scores[at] = relevance(data, data.predictors[at])
    return scores


def _explained(totals: Floats, rows: int) -> Floats:
    """`totals` holds the rows' weights by attribute, bin and class."""
    joint = totals / totals.sum(axis=(1, 2), keepdims=True)
    by_bin = joint.sum(axis=2)
    by_class = joint.sum(axis=1)
    class_entropy = entr(by_class).sum(axis=1)
    mutual_information = entr(by_bin).sum(axis=1) + class_entropy - entr(joint).sum(axis=(1, 2))
    # Miller and Madow's estimate of the information that an unrelated attribute would seem to have.
    degrees_of_freedom = (np.count_nonzero(by_bin, axis=1) - 1) * (np.count_nonzero(by_class, axis=1) - 1)
    beyond_chance = np.maximum(0, mutual_information - degrees_of_freedom / (2 * rows))
    return np.asarray(beyond_chance / np.where(class_entropy > 0, class_entropy, np.inf))


def bins_of(data: Dataset, attribute: Attribute) -> Ints:
    """Each row's label or decile, counted from 1; 0 if its value is missing."""
    values = data.column(attribute.name)
    missing = np.isnan(values)
    if not attribute.is_coded and not missing.all():
        stride = 1 + len(values) // _DECILE_SAMPLE_ROWS
        deciles = np.unique(np.percentile(values[~missing][::stride], range(10, 100, 10)))
        values = np.searchsorted(deciles, values).astype(np.float64)
    return np.where(missing, 0, values + 1).astype(np.intp)


def rank_attributes(data: Dataset, components: Components) -> list[Rank]:
    """The predictors, highest loading first. Relevance is NaN without an outcome."""
    labelled = data.labelled() if data.has_classes else None
    edges = np.cumsum([attribute.width for attribute in components.encoder.attributes])[:-1]
    loadings_by_attribute = np.split(components.axes[0], edges)
    ranks = []
    for attribute, loadings in zip(data.predictors, loadings_by_attribute, strict=True):
        class_relevance = relevance(labelled, attribute) if labelled else np.nan
        ranks.append(Rank(attribute.name, loading=float(np.linalg.norm(loadings)), relevance=class_relevance))
    return sorted(ranks, key=lambda rank: -rank.loading)


def principal(ranks: Sequence[Rank], count: int = 5) -> set[str]:
    """The attributes to offer for tolerances: the most relevant, or without an outcome the first in rank."""
    if np.isnan(ranks[0].relevance):
        return {rank.name for rank in ranks[:count]}
    return set(worth_comparing({rank.name: rank.relevance for rank in ranks})[:count])


def worth_comparing(relevances: Mapping[str, float]) -> list[str]:
    """The names, most relevant first. One with under a tenth of the best relevance would only hold rows back."""
    floor = max(relevances.values(), default=0) / 10
    return sorted((name for name in relevances if relevances[name] >= floor), key=lambda name: -relevances[name])
