"""One row of a table, for reading."""

from collections.abc import Sequence

import numpy as np

from ..data import Dataset, Kind
from .marks import Mark
from .table import Table

_LONGEST_VALUE = 500


def row_table(data: Dataset, row: int, marks: Sequence[Mark] = ()) -> Table:
    """What the marks say of it, and then its values, the outcome first. A sparse table's zeros are left out."""
    lines = []
    for mark in marks:
        places = np.flatnonzero(mark.rows == row)
        if mark.predicted is not None and len(places):
            lines.append(("Mistaken for", data.outcome.labels[mark.predicted[places[0]]]))
        elif mark.kind != "errors":
            lines.append(("Kept" if mark.kind == "kept" else "Support vector", "yes" if len(places) else "no"))
    cells = zip(data.attributes, data.storage.window(slice(row, row + 1))[0].tolist(), strict=True)
    for attribute, value in sorted(cells, key=lambda cell: cell[0].name != data.roles.outcome):
        if value or not (data.is_sparse and attribute.kind is Kind.NUMERIC):
            lines.append((attribute.name, attribute.text(value)[:_LONGEST_VALUE]))
    if data.is_weighted:
        lines.append(("(weight)", f"{data.weights[row]:g}"))
    return Table(f"Row {data.row_ids[row]:,}", ("Attribute", "Value"), lines, text_columns=(0, 1))
