"""What an edit would do, as small tables to look at before it is made."""

from collections.abc import Sequence

import numpy as np

from ..data import Attribute, Dataset, Kind
from ..data.dataset import number_text
from ..data.statistics import statistics
from ..errors import counted
from .table import Table

_ROWS_SHOWN = 50
_MOST_LABELS = 500
MISSING = "(missing)"


def value_rows(data: Dataset, names: Sequence[str], most: int = _MOST_LABELS) -> dict[str, int] | None:
    """How many cells of these attributes hold each value, by its text. None if there are more values than `most`."""
    totals: dict[str, int] = {}
    for name in names:
        values = data.column(name)
        distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        if len(distinct) > most:
            return None
        for text, count in zip(map(data.attribute(name).text, distinct), counts.tolist(), strict=True):
            totals[text] = totals.get(text, 0) + count
    return totals


def _shown(attribute: Attribute, value: float) -> str:
    if attribute.kind is Kind.NUMERIC and not np.isnan(value):
        return number_text(float(f"{value:.7g}"))
    return attribute.text(value)


def first_rows(before: Dataset, sources: Sequence[str], after: Dataset, name: str) -> Table:
    """The first rows' values of some attributes, beside what an edit makes of them."""
    columns = [(before.attribute(each), before.column(each)) for each in sources]
    columns.append((after.attribute(name), after.column(name)))
    rows = [
        [str(before.row_ids[at]), *(_shown(attribute, values[at]) for attribute, values in columns)]
        for at in range(min(len(before), _ROWS_SHOWN))
    ]
    return Table("The first rows", ["Row", *sources, f"→ {name}"], rows, text_columns=())


def label_counts(data: Dataset, name: str) -> Table:
    """The rows with each label, as far as there is room."""
    labels = data.attribute(name).labels
    counts = np.bincount(np.nan_to_num(data.column(name), nan=-1).astype(np.intp) + 1, minlength=len(labels) + 1)
    rows = [[label, f"{count:,}"] for label, count in zip(labels[:_MOST_LABELS], counts[1:], strict=False)]
    return Table(name, [name, "Rows"], [*rows, [MISSING, f"{counts[0]:,}"]] if counts[0] else rows)


def column_summary(data: Dataset, name: str) -> str:
    """A sentence on all its rows, since the first may look right when others do not."""
    attribute = data.attribute(name)
    found = statistics(data, attribute)
    missing = f"{counted(found.missing, 'value is', 'values are') if found.missing else 'none is'} missing."
    if attribute.is_coded or not found.distinct:
        few = value_rows(data, [name], most=4)
        labels = ", ".join(f"{count:,} {label}" for label, count in few.items()) if few else ""
        return f"{labels or counted(found.distinct, 'label')}; {missing}"
    low, middle, high = (_shown(attribute, value) for value in (found.minimum, found.median, found.maximum))
    return f"From {low} to {high}, with a median of {middle}; {missing}"
