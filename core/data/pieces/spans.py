"""Cutting text into runs of whole rows."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ...io.formats import is_gzipped
from ...runtime import limits
from .sizes import opened

_LONGEST_QUOTATION = 2**17
"""A quote that is still open after this many bytes is taken for a stray one, such as the inches of 5'3"."""


class Span(NamedTuple):
    """Rows of a text file. It is only an address, so that any machine that shares the file can read it."""

    path: Path
    start: int
    stop: int
    bytes_done: int
    """How much of the file on disk has been passed by its end."""
    content: bytes | None = None
    """The rows themselves, if the file is compressed, and so cannot be read from the middle."""

    def read(self, most: int | None = None, quoted: bool = False) -> bytes:
        """All the rows, or the first of them, to about `most` bytes."""
        if self.content is not None:
            return self.content if most is None else whole_rows(io.BytesIO(self.content), most, quoted)
        with self.path.open("rb") as file:
            file.seek(self.start)
            size = self.stop - self.start
            return file.read(size) if most is None else whole_rows(file, most, quoted)[:size]


def spans(path: Path, start: int, size: int, quoted: bool) -> Iterator[Span]:
    """The file from `start` on, in spans of about `size` bytes.

    In `quoted` text a line may end inside a value, so all of it has to be read to tell where rows end.
    """
    end = path.stat().st_size
    with opened(path) as (stream, file):
        stream.seek(start)
        while True:
            content = None
            if is_gzipped(path):
                content = whole_rows(stream, size, quoted)
            elif quoted:
                whole_rows(stream, size, quoted)
            else:
                stream.seek(min(start + size, end))
                _rest_of_line(stream)
            stop = stream.tell()
            if stop == start:
                return
            yield Span(path, start, stop, file.tell(), content)
            start = stop


def whole_rows(stream: BinaryIO, size: int, quoted: bool) -> bytes:
    """The next `size` bytes, and the rest of the row in which they end."""
    parts = [stream.read(size), _rest_of_line(stream)]
    quotes = sum(part.count(b'"') for part in parts) if quoted else 0
    added = 0
    while quotes % 2 and added < _LONGEST_QUOTATION and (line := _rest_of_line(stream)):
        parts.append(line)
        quotes += line.count(b'"')
        added += len(line)
    return b"".join(parts)


def _rest_of_line(stream: BinaryIO) -> bytes:
    line = stream.readline(limits.LINE_LENGTH.most + 1)
    limits.LINE_LENGTH.check(len(line))
    return line


def lines_before(path: Path, offset: int) -> int:
    """How many lines end before this byte of the content."""
    count = 0
    with opened(path) as (stream, _):
        while block := stream.read(min(2**24, offset - stream.tell())):
            count += block.count(b"\n")
    return count
