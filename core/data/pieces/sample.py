"""Rows from all over a large source, on which its columns and import questions are settled.

The first rows alone would not do: in a sorted file they have one class, or one month's dates.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...errors import InputError
from ...io import formats
from ...io.questions import Interview
from ...progress import report
from ..arff.reader import read_arff
from ..conversion import converted
from ..dataset import Attribute, Dataset, Kind
from ..table.column import Column
from ..table.parquet import parquet_columns
from ..table.reader import as_dataset
from .labels import joined, without_unused_text
from .parquet import ParquetFile
from .schema import PlainNumbers, Schema
from .sizes import content_bytes, data_files, has_pieces
from .spans import lines_before
from .text import TextFile

SAMPLE_BYTES = 2**23
PIECE_BYTES = 2**23

_PLACES = 200
"""The sample is taken from at least so many places."""
_LEAST_RUN = 2**12
"""Bytes. A run of neighbouring rows shows what single rows cannot, such as a patient's visits or a serial number."""
_MOST_ROW_GROUPS = 64
_LINE = re.compile(r"(?<=\bline )\d+", re.IGNORECASE)

File = TextFile | ParquetFile


def renumbered(message: str, true_line: Callable[[int], int]) -> str:
    """A reader's message about some of a file's lines, with the line that it names counted in the whole file."""
    return _LINE.sub(lambda found: str(true_line(int(found[0]))), message, count=1)


@contextmanager
def _naming(path: Path, source: Path) -> Iterator[None]:
    """Of a folder, errors name the file."""
    try:
        yield
    except InputError as error:
        raise error if path == source else type(error)(f"{path.name}: {error}") from None


@dataclass(frozen=True, eq=False)
class Sample:
    files: tuple[File, ...]
    data: Dataset
    columns: Sequence[Column] = ()
    """The cells of a table, as text."""
    point_is_decimal: bool = True

    def schema(self, data: Dataset, interview: Interview) -> Schema:
        """`data` is the sample with its roles settled."""
        template = without_unused_text(data.take(np.arange(0)))
        if not self.columns:
            return Schema(template, interview.answers)
        numbers = {}
        numbered = set()
        for attribute in data.attributes:
            if attribute.kind is Kind.NOMINAL and attribute.name in interview.two_classes:
                numbered.add(attribute.name)
                numbers[attribute.name] = converted(attribute, data.column(attribute.name), Kind.NUMERIC)[1]
            elif attribute.kind is Kind.NUMERIC:
                numbers[attribute.name] = data.column(attribute.name)
        marks = interview.shown.get("decimal") or {interview.given("decimal") or ""}
        has_commas = marks == {"comma"} or (marks != {"point"} and not self.point_is_decimal)
        return Schema(
            template,
            interview.answers,
            is_table=True,
            habits=interview.shown,
            point_is_decimal=self.point_is_decimal,
            numbered=frozenset(numbered),
            units={column.name: column.unit for column in self.columns},
            plain=PlainNumbers.of(self.columns, numbers, "," if has_commas else "."),
        )


def read_sample(source: Path, expected: Sequence[Attribute], interview: Interview) -> Sample:
    """About `SAMPLE_BYTES` of a file or a folder. Its row ids count the sample's rows, not the file's."""
    files = []
    total = 0
    for path in data_files(source):
        with _naming(path, source):
            files.append(_file(path, interview))
            total += content_bytes(path)
            if _layout(files[-1]) != _layout(files[0]):
                raise InputError(f"Its format or columns differ from those of {files[0].path.name}.")
    name = Path(source.name.removesuffix(".gz")).stem
    if texts := [file for file in files if isinstance(file, TextFile)]:
        if texts[0].encoding != "utf-8" and not interview.given("encoding"):
            interview.assume(texts[0].encoding)
        if texts[0].delimiter:
            return _of_tables(name, source, texts, total, expected, interview)
        return _of_arff(source, texts, total, interview)
    return _of_parquet(name, [file for file in files if isinstance(file, ParquetFile)], total, expected, interview)


def _file(path: Path, interview: Interview) -> File:
    if not has_pieces(path):
        raise InputError("This format cannot be read in pieces. ARFF, CSV and Parquet can.")
    return ParquetFile(path) if formats.suffix_of(path) in formats.PARQUET else TextFile.of(path, interview)


def _layout(file: File) -> object:
    return (file.delimiter, file.names) if isinstance(file, TextFile) else None


class _Excerpt:
    """Runs of rows from all over some files, as the text of one small file."""

    def __init__(self, files: Sequence[TextFile], total: int, source: Path) -> None:
        self._source = source
        self._runs: list[bytes] = []
        self._origins: list[tuple[Path, int]] = []
        self._first_lines = [files[0].header.count(b"\n") + 1]
        share = min(1, SAMPLE_BYTES / max(1, total))
        stride = int(max(_LEAST_RUN / share, min(PIECE_BYTES, total / _PLACES)))
        bytes_on_disk = sum(file.path.stat().st_size for file in files)
        done = 0
        for file in files:
            due = 0.0  # What the sample is owed of the bytes passed so far.
            piece = None
            with _naming(file.path, source):
                for piece in file.pieces(min(stride, PIECE_BYTES)):
                    report("Sampling the rows", (done + piece.bytes_done) / bytes_on_disk)
                    span = piece.span
                    due += share * (span.stop - span.start)
                    run = span.read(max(_LEAST_RUN, int(due)), file.quoted) if due > 0 else b""
                    due -= len(run)
                    self._add(file, span.start, run)
            if piece and file is files[-1]:  # A rare class may be sorted to the very end.
                skipped = max(len(run), len(span.read(max(0, span.stop - span.start - _LEAST_RUN), file.quoted)))
                self._add(file, span.start + skipped, span.read()[skipped:])
            done += file.path.stat().st_size

    def _add(self, file: TextFile, start: int, run: bytes) -> None:
        if run:
            self._runs.append(run if run.endswith(b"\n") else run + b"\n")
            self._origins.append((file.path, start))
            self._first_lines.append(self._first_lines[-1] + self._runs[-1].count(b"\n"))

    @property
    def rows(self) -> bytes:
        return b"".join(self._runs)

    def located(self, message: str) -> str:
        """The message with its line as in the file, and the file's name if there are several."""
        found = _LINE.search(message)
        if not found or (run := bisect_right(self._first_lines[:-1], int(found[0])) - 1) < 0:
            return message
        path, start = self._origins[run]
        message = renumbered(message, lambda line: lines_before(path, start) + 1 + line - self._first_lines[run])
        return message if path == self._source else f"{path.name}: {message}"

    @contextmanager
    def reading(self, interview: Interview) -> Iterator[None]:
        """Put right the lines in what a reader says. Skipped lines are noted when their piece is read."""
        try:
            yield
        except InputError as error:
            raise type(error)(self.located(str(error))) from None
        interview.questions[:] = [replace(each, text=self.located(each.text)) for each in interview.questions]
        interview.notes[:] = [note for note in interview.notes if not note.startswith("Line ")]


def _of_tables(
    name: str, source: Path, files: Sequence[TextFile], total: int, expected: Sequence[Attribute], interview: Interview
) -> Sample:
    first = files[0]
    excerpt = _Excerpt(files, total, source)
    point_is_decimal = first.delimiter != ";"
    with excerpt.reading(interview):
        columns = first.columns(excerpt.rows, interview)
        data = as_dataset(name, list(columns), expected, point_is_decimal, interview)
    return Sample(tuple(files), data, columns, point_is_decimal)


def _of_arff(source: Path, files: Sequence[TextFile], total: int, interview: Interview) -> Sample:
    """Each file is read under its own header, since they may declare other labels."""
    parts: list[Dataset] = []
    for file in files:
        excerpt = _Excerpt([file], total, source)
        with excerpt.reading(interview):
            data, notes = read_arff(file.text(excerpt.rows))
        interview.notes += [note for note in notes if note not in interview.notes]
        with _naming(file.path, source):
            parts.append(Schema(parts[0], {}).conformed(data) if parts else data)
    data = joined(parts)
    return Sample(tuple(files), replace(data, row_ids=np.arange(len(data)) + 1))


def _of_parquet(
    name: str, files: Sequence[ParquetFile], total: int, expected: Sequence[Attribute], interview: Interview
) -> Sample:
    stride = max(1, total // (PIECE_BYTES * _MOST_ROW_GROUPS))
    share = min(1, stride * SAMPLE_BYTES / max(1, total))
    runs = []
    for number, piece in enumerate(piece for file in files for piece in file.pieces(PIECE_BYTES)):
        if number % stride == 0:
            report("Sampling the rows")
            table = piece.table()
            run = int(np.ceil(share * table.num_rows / 8))
            rows = np.linspace(0, table.num_rows - run, 8).astype(int)[:, None] + np.arange(run)
            runs.append(table.take(np.unique(rows)))
    if not runs:
        raise InputError("The file has no rows.")
    try:
        table = pa.concat_tables(runs, promote_options="permissive")
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise InputError(f"The files' columns differ in type ({error}).") from error
    columns = parquet_columns(table, interview)
    return Sample(tuple(files), as_dataset(name, list(columns), expected, True, interview), columns)
