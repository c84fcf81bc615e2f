"""Delimited text and ARFF, in pieces."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ...errors import InputError, LayoutError
from ...io import formats
from ...io.files import decode
from ...io.questions import Interview
from ..arff.header import read_header
from ..arff.reader import read_arff
from ..dataset import Dataset
from ..libsvm import looks_like_libsvm
from ..table.column import Column
from ..table.delimited import DELIMITERS, TEXT, read_delimited
from ..table.totals import may_hold_totals
from .schema import Schema
from .sizes import opened
from .spans import Span, spans, whole_rows

_HEAD_BYTES = 2**18
_ARFF_DATA = re.compile(rb"^[ \t]*@data", re.IGNORECASE | re.MULTILINE)
_LAST_BYTES = 2000


@dataclass(frozen=True)
class TextFile:
    """How a text file is laid out, going by its first lines."""

    path: Path
    header: bytes
    """All that comes before the rows. With any run of rows after it, it makes a file that the readers take."""
    start: int
    """Where the rows begin."""
    encoding: str
    delimiter: str = ""
    """Empty for ARFF."""
    names: tuple[str, ...] = ()
    quoted: bool = False

    @classmethod
    def of(cls, path: Path, interview: Interview) -> TextFile:
        with opened(path) as (stream, _):
            head = whole_rows(stream, _HEAD_BYTES, quoted=True)
            given = interview.given("encoding")
            if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in head:
                raise LayoutError(
                    "UTF-16, or text with NUL bytes, has no pieces. Save it as UTF-8, or use --read whole."
                )
            text, assumed = decode(head, given)
            encoding = given or assumed or "utf-8"
            if formats.is_arff(path, text, bool(interview.given("delimiter"))):
                while not _ARFF_DATA.search(head) and (more := whole_rows(stream, len(head), quoted=False)):
                    head += more
                    read_header(decode(head, encoding).text + "\n@data")  # So that a faulty one is not read to its end.
                return cls._arff(path, head, encoding)
        if not interview.given("delimiter") and looks_like_libsvm(text):
            raise InputError("LIBSVM's format cannot be read in pieces. Use --read whole.")
        columns, delimiter = read_delimited(text, Interview(interview.answers))
        first_line = int(columns[0].lines[0]) if len(columns[0].lines) else head.count(b"\n") + 2
        header = b"".join(head.splitlines(keepends=True)[: first_line - 1])
        while header.count(b'"') % 2 and len(header) < len(head):  # A name may run over several lines.
            header += head[len(header) :].partition(b"\n")[0] + b"\n"
        names = tuple(column.name for column in columns)
        return cls(path, header, len(header), encoding, delimiter, names, b'"' in head[len(header) :])

    @classmethod
    def _arff(cls, path: Path, head: bytes, encoding: str) -> TextFile:
        read_header(decode(head, encoding).text)  # It words any fault.
        keyword = _ARFF_DATA.search(head)
        assert keyword is not None
        return cls(path, head[: keyword.end()] + b"\n", keyword.end(), encoding)

    @property
    def first_line(self) -> int:
        """The line in which the rows begin. In ARFF, that is the line of @data."""
        return self.header[: self.start].count(b"\n") + 1

    def pieces(self, size: int) -> Iterator[TextPiece]:
        return (TextPiece(self, span) for span in spans(self.path, self.start, size, self.quoted))

    def columns(self, rows: bytes, interview: Interview) -> list[Column]:
        """These rows of a table as columns of text."""
        word = next(word for word, mark in DELIMITERS.items() if mark == self.delimiter)
        pinned = replace(interview, answers={**interview.answers, "delimiter": word})
        return read_delimited(self.text(rows), pinned)[0]

    def text(self, rows: bytes) -> str:
        return decode(self.header + rows, self.encoding).text


@dataclass(frozen=True)
class TextPiece:
    file: TextFile
    span: Span

    @property
    def bytes_done(self) -> int:
        return self.span.bytes_done

    @property
    def header_lines(self) -> int:
        """The lines that `read` puts before the piece's own, and counts in its messages."""
        return self.file.header.count(b"\n")

    def read(self, schema: Schema) -> tuple[Dataset, int, list[str]]:
        """Its rows, how many lines they took, and notes on any that were skipped."""
        file = self.file
        rows = self.span.read()
        lines = int(np.count_nonzero(np.frombuffer(rows, np.uint8) == ord("\n")))
        if not file.delimiter:
            return schema.conformed(read_arff(file.text(rows))[0]), lines, []
        if self._looks_plain(rows, schema):
            with suppress(pa.ArrowInvalid, InputError):  # The full reader knows more, and words what is wrong.
                return self._read_plainly(rows, schema), lines, []
        interview = schema.interview()
        columns = file.columns(rows, interview)
        skipped = [note for note in interview.notes if note.startswith("Line ") or "of the header" in note]
        return schema.table(columns, {}, interview), lines, skipped

    def _looks_plain(self, rows: bytes, schema: Schema) -> bool:
        """Whether it is free of what Arrow would take without complaint, but otherwise than the full reader."""
        file = self.file
        if file.delimiter == " " or not schema.plain.names or not (file.encoding == "utf-8" or rows.isascii()):
            return False
        if b'"' in rows and (b' "' in rows or rows.count(b'"') % 2):
            return False
        return not may_hold_totals(rows[-_LAST_BYTES:].decode(errors="ignore"), file.delimiter)

    def _read_plainly(self, rows: bytes, schema: Schema) -> Dataset:
        names = self.file.names
        plain = schema.plain
        table = arrow_csv.read_csv(
            pa.BufferReader(rows),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=max(2**20, len(names) << 13)),
            arrow_csv.ParseOptions(delimiter=self.file.delimiter, newlines_in_values=b'"' in rows),
            arrow_csv.ConvertOptions(
                column_types={name: pa.float64() if name in plain.names else TEXT for name in names},
                null_values=plain.gaps,
                decimal_point=plain.decimal_mark,
            ),
        )
        numbers = {name: table[name].to_numpy() for name in names if name in plain.names}
        is_blank = np.ones(table.num_rows, bool)
        for values in numbers.values():
            is_blank &= np.isnan(values)
            if np.isinf(values).any():
                raise InputError("an infinite value")
        if is_blank.any() and re.search(rb"(?m)^[%s]+\r?$" % self.file.delimiter.encode(), rows):
            raise InputError("a row of empty cells")
        worded = [name for name in names if name not in numbers]
        cells = [table[name].combine_chunks() for name in worded]
        return schema.table(Column.all_of(worded, cells, np.arange(table.num_rows)), numbers, schema.interview())
