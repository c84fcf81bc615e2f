"""An ARFF document as a Dataset."""

from dataclasses import replace

from ..dataset import Dataset, Roles
from .header import read_header
from .plain_weights import with_weights
from .remarks import apply_remarks
from .rows import RowReader
from .unit_comment import with_units


def read_arff(text: str) -> tuple[Dataset, list[str]]:
    """The data, and notes on anything that was read loosely."""
    header = read_header(text)
    rows = RowReader(list(header.attributes.values()), header.data_line)
    attributes, values, weights = rows.read(text, header.data_offset)
    data = Dataset.of(header.relation or "", with_units(attributes, header.comments), values, weights)
    if header.outcome in header.attributes:
        data = replace(data, roles=Roles(header.outcome))
    data = with_weights(apply_remarks(data, header.comments), header.comments)
    return data, [*header.notes, *sorted(rows.notes)]
