"""How a predictor says what it has learned. `report/printout.py` gathers this into a model's printout."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from ..data import Dataset


class Listing(NamedTuple):
    """One table of a printout, such as a model's weights or a tree's rules. Every cell is plain text."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)
    """Aligned left; the others hold numbers."""


@runtime_checkable
class Printable(Protocol):
    """A predictor that has a printout. One without the method is described by its settings alone."""

    def printout(self, columns: Dataset) -> list[Listing]:
        """What it has learned, the most telling first. It must quote no training row.

        `columns` has no rows. It gives the attributes as the predictor saw them, after any steps: the classes are
        `columns.outcome.labels`, and `encoder.column_names(columns)` names the columns of an encoded matrix.
        """
