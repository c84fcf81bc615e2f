"""A confusion matrix as a table that fits a page, however many classes there are and however long their names."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from .table import Table, count, percent

_WIDTH_FOR_NAMES = 48
_WIDTH_FOR_NUMBERS = 90
"""In characters, of all the columns of counts."""
_MOST_LISTED = 25


def whole_matrix(labels: Sequence[str], counts: Floats) -> Table:
    rows = [[label, *map(count, line)] for label, line in zip(labels, counts, strict=True)]
    return Table("Confusion matrix", ["Truly ↓  Predicted →", *labels], rows)


def fitted_matrix(labels: Sequence[str], counts: Floats) -> Table:
    """With the classes numbered if their names are too long; or if there are too many, the commonest mistakes."""
    figures = [len(count(most)) for most in counts.max(axis=0)]

    def width(headings: Sequence[str]) -> int:
        return sum(max(len(heading), figure) + 2 for heading, figure in zip(headings, figures, strict=True))

    numbers = [str(number) for number in range(1, len(labels) + 1)]
    if width(numbers) > _WIDTH_FOR_NUMBERS:
        return _commonest_mistakes(labels, counts)
    if width(labels) <= _WIDTH_FOR_NAMES or max(map(len, labels)) <= len(numbers[-1]):
        return whole_matrix(labels, counts)
    table = whole_matrix([f"{number}: {label}" for number, label in zip(numbers, labels, strict=True)], counts)
    return Table(table.title, [table.header[0], *numbers], table.rows)


def _commonest_mistakes(labels: Sequence[str], counts: Floats) -> Table:
    mistakes = counts - np.diag(counts.diagonal())
    pairs = np.argwhere(mistakes > 0)
    commonest = pairs[np.argsort(-mistakes[mistakes > 0], kind="stable")[:_MOST_LISTED]]
    rows = [
        [
            labels[truth],
            labels[called],
            count(counts[truth, called]),
            percent(counts[truth, called] / counts[truth].sum(), 1),
        ]
        for truth, called in commonest
    ]
    title = f"Commonest confusions ({len(rows)} of {len(pairs):,})"
    return Table(title, ["Truly", "Predicted", "Rows", "Of the class"], rows, text_columns=(0, 1))
