"""Parquet, in pieces."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...io.formats import is_gzipped
from ..dataset import Dataset
from ..table.parquet import parquet_columns, parquet_file, readable
from .schema import Schema
from .sizes import opened

_BYTES_PER_CELL = 8
_LARGEST_GROUP = 8
"""In pieces' sizes. A larger row group is cut up by whoever lists the pieces."""


@dataclass(frozen=True)
class ParquetFile:
    path: Path
    first_line: int = 1
    """Messages call a row's number its line."""

    def pieces(self, size: int) -> Iterator[ParquetPiece]:
        with opened(self.path) as (stream, _), readable():
            file = parquet_file(stream)
            sizes = file.metadata
            piece_rows = max(1, size // (_BYTES_PER_CELL * sizes.num_columns))
            bytes_per_row = self.path.stat().st_size / max(1, sizes.num_rows)
            rows_done = 0
            for group in range(sizes.num_row_groups):
                rows = sizes.row_group(group).num_rows
                if 0 < rows <= _LARGEST_GROUP * piece_rows and not is_gzipped(self.path):
                    rows_done += rows
                    yield ParquetPiece(self, group, int(rows_done * bytes_per_row))
                    continue
                for batch in file.iter_batches(piece_rows, row_groups=[group]):
                    rows_done += batch.num_rows
                    yield ParquetPiece(self, pa.Table.from_batches([batch]), int(rows_done * bytes_per_row))


@dataclass(frozen=True)
class ParquetPiece:
    file: ParquetFile
    rows: int | pa.Table
    """The number of a row group, which any machine that shares the file can read, or else the rows themselves."""
    bytes_done: int
    header_lines: int = 0

    def table(self) -> pa.Table:
        if not isinstance(self.rows, int):
            return self.rows
        with opened(self.file.path) as (stream, _), readable():
            return parquet_file(stream).read_row_group(self.rows, use_threads=False)

    def read(self, schema: Schema) -> tuple[Dataset, int, list[str]]:
        """Its rows, how many they are, and no notes."""
        table = self.table()
        numbers = {}
        for field, cells in zip(table.schema, table.columns, strict=True):
            is_number = pa.types.is_integer(field.type) or pa.types.is_floating(field.type)
            if is_number and field.name in schema.plain.names:
                if field.type == pa.float32():  # 0.1 is meant, as its text shows, and not 0.10000000149.
                    cells = cells.cast(pa.string())
                values = cells.cast(pa.float64(), safe=False).to_numpy()
                if not np.isinf(values).any():
                    numbers[field.name] = values
        interview = schema.interview()
        others = table.drop_columns(list(numbers))
        columns = parquet_columns(others, interview) if others.num_columns else []
        return schema.table(columns, numbers, interview), table.num_rows, []
