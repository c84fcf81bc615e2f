"""PCA as tables."""

from collections.abc import Sequence

from ..data import Dataset
from ..preprocess.pca import Components
from ..preprocess.ranking import Rank
from .table import Table, decimal, percent

_MOST_COMPONENTS = 12


def ranking_table(ranks: Sequence[Rank]) -> Table:
    rows = [
        [rank.name, str(place), decimal(rank.loading), percent(rank.relevance, 1)]
        for place, rank in enumerate(ranks, 1)
    ]
    return Table("Principal attributes", ["Attribute", "PCA rank", "Loading", "Relevance to class"], rows)


def loadings_table(data: Dataset, components: Components) -> Table:
    axes = components.axes[:_MOST_COMPONENTS]
    header = ["", *(f"PC{number + 1}" for number in range(len(axes)))]
    explained = [percent(share, 1) for share in components.shares[: len(axes)]]
    rows = [["Variance explained", *explained]]
    for name, loadings in zip(components.encoder.column_names(data), axes.T, strict=True):
        rows.append([name, *map(decimal, loadings)])
    return Table("Loadings", header, rows)
