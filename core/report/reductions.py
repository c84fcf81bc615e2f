"""What a reduction kept, as tables."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Ints
from ..data import Attribute, Dataset
from ..data.dataset import Column
from ..data.identifiers import private_columns
from .table import Table, count, percent


def kept_table(labels: Sequence[str], before: Ints, after: Ints, heading: str = "Kept") -> Table:
    """The rows of each class, and of all, before and after reducing."""
    counts = list(zip(labels, before, after, strict=True))
    counts.append(("All classes", before.sum(), after.sum()))
    rows = [[label, count(total), count(kept), percent(kept / total, 1)] for label, total, kept in counts if total]
    return Table("Rows kept", ["Class", "Rows", heading, "Share"], rows)


def row_map(data: Dataset, kept: Dataset, stand_ins: Ints) -> list[Column]:
    """Who stands for each row of `data`: a row number in the input, and one in the export.

    It holds the columns that the export leaves out, and so is the way back to the patients.
    """
    ids = np.where(kept.row_ids > 0, kept.row_ids, np.nan)  # A centroid is no row of the input, and has the id 0.
    ids = np.append(ids, np.nan)  # A dropped row's stand-in is -1, which reads this last entry.
    return [
        (Attribute("row"), data.row_ids.astype(np.float64)),
        *data.columns([data.attribute(name) for name in private_columns(data)]),
        (Attribute("represented_by_row"), ids[stand_ins]),
        (Attribute("row_in_export"), np.where(stand_ins < 0, np.nan, stand_ins + 1)),
    ]
