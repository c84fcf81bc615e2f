"""PCA as tables."""

from collections.abc import Sequence

from ..data import Dataset
from ..preprocess.pca import Components
from ..preprocess.ranking import Rank
from .table import Table, decimal, percent


def ranking_table(ranks: Sequence[Rank]) -> Table:
    rows = [
        [rank.name, str(place), decimal(rank.loading), percent(rank.relevance, 1)]
        for place, rank in enumerate(ranks, 1)
    ]
    return Table("Principal attributes", ["Attribute", "PCA rank", "Loading", "Relevance to class"], rows)


def column_names(data: Dataset, components: Components) -> list[str]:
    return [
        attribute.name if code is None else f"{attribute.name} = {(*data.attribute(attribute.name).labels, '')[code]}"
        for attribute in components.encoder.attributes
        for code in attribute.codes or (None,)
    ]


def loadings_table(data: Dataset, components: Components) -> Table:
    axes = components.axes[:12]
    rows = [["Variance explained", *(percent(share, 1) for share in components.shares[: len(axes)])]]
    rows += [[name, *map(decimal, line)] for name, line in zip(column_names(data, components), axes.T, strict=True)]
    return Table("Loadings", ["", *(f"PC{number + 1}" for number in range(len(axes)))], rows)
