"""Columns of values as delimited lines, for the ARFF and CSV writers."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats
from ..progress import report

Spelling = Callable[[float], str] | None
"""How to write a stored value; None for a plain number with every digit."""

_CELLS_PER_PIECE = 1_000_000


def text_rows(columns: Sequence[tuple[Floats, Spelling]], missing: str, delimiter: str = ",") -> Iterator[str]:
    """The rows, many lines at a time."""
    rows = len(columns[0][0])
    step = max(500, _CELLS_PER_PIECE // len(columns))
    for start in range(0, rows, step):
        report("Writing rows", start / rows)
        cells = [_cells(values[start : start + step], spelling) for values, spelling in columns]
        lines = pc.binary_join_element_wise(*cells, delimiter, null_handling="replace", null_replacement=missing)
        yield "\n".join(lines.to_pylist()) + "\n"


def _cells(values: Floats, spelling: Spelling) -> pa.Array:
    numbers = pa.array(values, mask=np.isnan(values))
    coded = numbers.dictionary_encode()
    if spelling is None:
        return coded.dictionary.cast(pa.string()).take(coded.indices)
    return pa.array(list(map(spelling, coded.dictionary.to_pylist())), pa.string()).take(coded.indices)
