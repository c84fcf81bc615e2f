"""Reading a block of plain rows at once, with Arrow's CSV parser. None stands for a block that is not plain."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ...arrays import Floats, Ints
from ...errors import InputError
from ..dataset import Kind
from .fields import Field, read_weight
from .grammar import single_token, tokens

_TEXT = pa.dictionary(pa.int32(), pa.string())
_PAIR = r"[0-9]{1,9} [-+.?\w]++"
_SPARSE_ROWS = re.compile(rf"(?:(?:\{{{_PAIR}(?:, ?{_PAIR})*+\}})?(?:\n|\Z))*+", re.ASCII)


class Entries(NamedTuple):
    """The values that sparse rows give."""

    rows: Ints
    columns: Ints
    values: Floats


def _parsed(text: str, delimiter: str, types: Sequence[pa.DataType]) -> list[pa.ChunkedArray]:
    names = [str(index) for index in range(len(types))]
    table = csv.read_csv(
        pa.BufferReader(text.encode()),
        csv.ReadOptions(column_names=names, block_size=1 << 20),
        csv.ParseOptions(delimiter=delimiter, quote_char=False),
        csv.ConvertOptions(column_types=dict(zip(names, types, strict=True)), null_values=["?", " ?"]),
        pa.system_memory_pool(),
    )
    return list(table.columns)


def dense_block(block: str, first_row: str, fields: Sequence[Field]) -> list[Floats] | None:
    """The columns, and after them the weights if the rows have any."""
    owners = [*fields, None] if first_row.endswith("}") else fields
    types = [pa.float64() if field and field.attribute.kind is Kind.NUMERIC else _TEXT for field in owners]
    try:
        columns = _parsed(block, next((mark for mark in ",\t " if mark in first_row), ","), types)
        return [_decoded(cells, field) for cells, field in zip(columns, owners, strict=True)]
    except pa.ArrowInvalid, InputError:
        return None


def _decoded(cells: pa.ChunkedArray, field: Field | None) -> Floats:
    if cells.type != _TEXT:
        numbers: Floats = cells.to_numpy()
        if np.count_nonzero(np.isfinite(numbers)) + cells.null_count < len(numbers):
            raise InputError("infinity or NaN")
        return numbers
    coded = cells.combine_chunks()
    values = [_value(text, field) for text in coded.dictionary.to_pylist()]
    return np.array(values, dtype=np.float64)[np.asarray(coded.indices, np.intp)]


def _value(text: str, field: Field | None) -> float:
    if field is None:
        return read_weight(tokens(text))
    if (token := single_token(text)) is None:
        raise InputError("not a single value")
    return field.value(token)


def sparse_block(block: str, fields: Sequence[Field], readers: Ints) -> Entries | None:
    """`readers` gives for each attribute a field that reads as its own does. Rows are numbered from 0."""
    if not _SPARSE_ROWS.fullmatch(block):
        return None
    # Each pair becomes a line, and the start of a row a line with the index -1.
    lines = block.replace(", ", ",").replace(",", "\n").replace("{", "-1 0\n").replace("}", "")
    try:
        positions, texts = _parsed(lines, " ", [pa.int64(), _TEXT])
        indices = positions.to_numpy()
        coded = texts.combine_chunks()
        given = indices >= 0
        words = coded.dictionary.to_pylist()
        if indices.max() >= len(fields) or (np.diff(indices)[given[1:]] <= 0).any():
            return None
        # Each distinct pair of a reader and a word is converted once.
        keys = readers[indices[given]] * len(words) + np.asarray(coded.indices)[given]
        distinct, key_of = np.unique(keys, return_inverse=True)
        values = [fields[key // len(words)].value(words[key % len(words)]) for key in distinct.tolist()]
    except pa.ArrowInvalid, InputError:
        return None
    return Entries(np.cumsum(~given)[given] - 1, indices[given], np.array(values, np.float64)[key_of])
