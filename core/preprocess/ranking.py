"""Which of the original attributes matter: by PCA, and by what they tell about the class."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from ..data import Attribute, Dataset
from .pca import Components


class Rank(NamedTuple):
    name: str
    loading: float
    """The size of its loading on the first component; for labels, the norm over their columns."""
    relevance: float


def relevance(data: Dataset, attribute: Attribute) -> float:
    """The share of the class's entropy that the attribute explains, less what chance would explain.

    Numbers are cut at their deciles, and a missing value counts as a value.
    """
    values, classes = data.column(attribute.name), len(data.outcome.labels)
    missing = np.isnan(values)
    if not attribute.is_coded and not missing.all():
        sample = values[~missing][:: 1 + len(values) // 20_000]
        values = np.searchsorted(np.unique(np.percentile(sample, range(10, 100, 10))), values).astype(np.float64)
    bins = np.where(missing, 0, values + 1).astype(np.intp)
    joint = np.bincount(bins * classes + data.classes, data.weights, (bins.max() + 1) * classes).reshape(-1, classes)
    joint = joint / joint.sum()
    by_bin, by_class = joint.sum(axis=1), joint.sum(axis=0)
    information = entr(by_bin).sum() + entr(by_class).sum() - entr(joint).sum()
    chance = (np.count_nonzero(by_bin) - 1) * (np.count_nonzero(by_class) - 1) / (2 * len(data))  # Miller–Madow
    return float(max(0, information - chance) / (entr(by_class).sum() or 1))


def rank_attributes(data: Dataset, components: Components) -> list[Rank]:
    """The predictors, highest loading first. Relevance is NaN without an outcome."""
    labelled = data.labelled() if data.has_classes else None
    edges = np.cumsum([attribute.width for attribute in components.encoder.attributes])[:-1]
    ranks = [
        Rank(attribute.name, float(np.linalg.norm(part)), relevance(labelled, attribute) if labelled else np.nan)
        for attribute, part in zip(data.predictors, np.split(components.axes[0], edges), strict=True)
    ]
    return sorted(ranks, key=lambda rank: -rank.loading)


def principal(ranks: Sequence[Rank], count: int = 4) -> set[str]:
    """The first in rank, passing over any with under a twentieth of the best one's relevance."""
    floor = max(rank.relevance for rank in ranks) / 20
    return set([rank.name for rank in ranks if not rank.relevance < floor][:count])
