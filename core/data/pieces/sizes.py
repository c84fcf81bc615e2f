"""The files of a source, and how much they hold."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from ...errors import InputError
from ...io import formats

LARGE_BYTES = 2**28
"""Read whole, this much text takes about 2 GB of memory. More is read in pieces, where the work allows it."""

_GLANCE_BYTES = 2**22
_BYTES_PER_PARQUET_CELL = 8
_NOT_IN_PIECES = (*formats.WORKBOOKS, *formats.STATISTICAL, *formats.LIBSVM)


def data_files(path: Path) -> list[Path]:
    """The file itself, or those in a folder and below it, by name. Spark and others hide theirs with _ or a dot."""
    if not path.is_dir():
        return [path]
    visible = (file for file in path.rglob("*") if all(part[0] not in "._" for part in file.relative_to(path).parts))
    files = sorted(file for file in visible if file.is_file() and formats.suffix_of(file) in formats.READABLE)
    if not files:
        raise InputError("The folder holds no ARFF, CSV or Parquet file.")
    return files


def has_pieces(path: Path) -> bool:
    """Whether its format can be read in pieces."""
    return formats.suffix_of(path) not in _NOT_IN_PIECES


@contextmanager
def opened(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The file's content, decompressed if its name ends in .gz, and the file itself, to tell how far it was read."""
    with path.open("rb") as file:
        try:
            yield cast("BinaryIO", gzip.GzipFile(fileobj=file)) if formats.is_gzipped(path) else file, file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"The file is not a whole gzip archive ({error}).") from error


def content_bytes(path: Path) -> int:
    """About how long the file would be as plain text."""
    size = path.stat().st_size
    with opened(path) as (content, file):
        if formats.suffix_of(path) in formats.PARQUET:
            from ..table.parquet import parquet_file

            sizes = parquet_file(content).metadata
            return int(sizes.num_rows * sizes.num_columns * _BYTES_PER_PARQUET_CELL)
        if content is file:
            return size
        return len(content.read(_GLANCE_BYTES)) * size // max(1, file.tell())


def is_large(path: Path) -> bool:
    """Whether it is best read in pieces. A folder always is, and a file that cannot be read is not."""
    with suppress(InputError, OSError):  # Whoever reads it will say what is wrong.
        return path.is_dir() or (path.is_file() and has_pieces(path) and content_bytes(path) > LARGE_BYTES)
    return False
