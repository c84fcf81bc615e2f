"""A Parquet file as columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import parquet, types

from ...arrays import Ints
from ...errors import InputError, listed
from ...io.questions import Interview
from ...runtime import limits
from ..dataset import Kind
from .cell_text import cell_text
from .column import Column, batch_together
from .grid import name_uniquely

_PANDAS_INDEX = "__index_level_"


@contextmanager
def readable() -> Iterator[None]:
    """Word Arrow's failure to read a Parquet file."""
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file cannot be read; it may be damaged ({error}).") from error


def parquet_file(stream: BinaryIO) -> parquet.ParquetFile:
    with readable():
        file = parquet.ParquetFile(stream, pre_buffer=False)
    limits.ATTRIBUTES.check(file.metadata.num_columns)
    return file


def read_parquet(content: bytes, interview: Interview) -> list[Column]:
    file = parquet_file(pa.BufferReader(content))
    sizes = file.metadata
    limits.CELLS.check(sizes.num_rows * sizes.num_columns)
    limits.FILE_BYTES.check(sum(sizes.row_group(at).total_byte_size for at in range(sizes.num_row_groups)))
    with readable():
        table = file.read()
    return parquet_columns(table, interview)


def parquet_columns(table: pa.Table, interview: Interview) -> list[Column]:
    lines = np.arange(table.num_rows) + 1
    columns = []
    unreadable = []
    for name, cells in zip(table.column_names, table.columns, strict=True):
        try:
            columns.append(_column(name, cells.combine_chunks(), lines))
        except pa.ArrowNotImplementedError, pa.ArrowInvalid:
            unreadable.append(name)
    if not columns:
        raise InputError("The file has no column of numbers, dates or text.")
    if unreadable:
        interview.notes.append(f"Left out, because they hold lists, records or bytes: {listed(unreadable)}.")
    name_uniquely(columns, interview)
    batch_together(columns)
    return columns


def _column(name: str, cells: pa.Array, lines: Ints) -> Column:
    if types.is_duration(cells.type):
        texts = pa.array(map(cell_text, cells.cast(pa.duration("us"), safe=False).to_pylist()), pa.string())
    elif types.is_timestamp(cells.type):  # Without its zone, a moment is in UTC.
        texts = cells.cast(pa.timestamp("ms"), safe=False).cast(pa.string())
    else:
        texts = cells.cast(pa.string())
    column = Column.of(name, texts.fill_null(""), lines)
    column.is_ignored = name.startswith(_PANDAS_INDEX)
    if types.is_floating(cells.type) or types.is_decimal(cells.type):
        column.declared = Kind.NUMERIC
    elif types.is_dictionary(cells.type):
        column.declared = Kind.NOMINAL
    return column
