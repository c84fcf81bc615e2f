"""An ARFF document as a Dataset."""

from dataclasses import replace

from ..dataset import Dataset, Roles
from .header import read_header
from .remarks import apply_remarks
from .rows import RowReader


def read_arff(text: str) -> tuple[Dataset, list[str]]:
    """The data, and notes on anything that was read loosely."""
    header = read_header(text)
    rows = RowReader(list(header.attributes.values()), header.data_line)
    data = Dataset.of(header.relation or "", *rows.read(text, header.data_offset))
    if header.outcome in header.attributes:
        data = replace(data, roles=Roles(header.outcome))
    return apply_remarks(data, header.comments), [*header.notes, *sorted(rows.notes)]
