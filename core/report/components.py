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


def column_names(data: Dataset, components: Components) -> list[str]:
    """A name for each encoded column, such as "age" or "sex = female"."""
    names = []
    for attribute in components.encoder.attributes:
        if not attribute.codes:
            names.append(attribute.name)
            continue
        labels = data.attribute(attribute.name).labels or ("",)  # With no labels, it still has one column.
        names.extend(f"{attribute.name} = {labels[code]}" for code in attribute.codes)
    return names


def loadings_table(data: Dataset, components: Components) -> Table:
    axes = components.axes[:_MOST_COMPONENTS]
    header = ["", *(f"PC{number + 1}" for number in range(len(axes)))]
    explained = [percent(share, 1) for share in components.shares[: len(axes)]]
    rows = [["Variance explained", *explained]]
    for name, loadings in zip(column_names(data, components), axes.T, strict=True):
        rows.append([name, *map(decimal, loadings)])
    return Table("Loadings", header, rows)
