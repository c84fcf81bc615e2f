"""What a reduction kept, as tables."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Ints
from ..data import Attribute, Dataset
from ..data.dataset import Column
from ..data.identifiers import private_columns
from .table import Table, count, percent


def kept_table(labels: Sequence[str], before: Ints, after: Ints) -> Table:
    lines = zip([*labels, "All classes"], [*before, before.sum()], [*after, after.sum()], strict=True)
    rows = [[label, count(rows), count(kept), percent(kept / rows, 1)] for label, rows, kept in lines if rows]
    return Table("Rows kept", ["Class", "Rows", "Kept", "Share"], rows)


def row_map(data: Dataset, kept: Dataset, stand_ins: Ints) -> list[Column]:
    """Who stands for each row of `data`: a row number in the input, and one in the export.

    It holds the columns that the export leaves out, and so is the way back to the patients.
    """
    ids = np.append(np.where(kept.row_ids > 0, kept.row_ids, np.nan), np.nan)
    return [
        (Attribute("row"), data.row_ids.astype(np.float64)),
        *data.columns([data.attribute(name) for name in private_columns(data)]),
        (Attribute("represented_by_row"), ids[stand_ins]),
        (Attribute("row_in_export"), np.where(stand_ins < 0, np.nan, stand_ins + 1)),
    ]
