"""A source that is read in passes, a piece at a time."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..data import Attribute, Dataset, Kind, Roles
from ..data.loading import Loaded, load
from ..data.pieces import sample
from ..data.pieces.labels import in_order, with_labels, without_unused_text
from ..data.pieces.parquet import ParquetPiece
from ..data.pieces.schema import Schema
from ..data.pieces.text import TextPiece
from ..errors import InputError, counted
from ..preprocess import SetRole
from ..progress import report
from ..training.data_setup import DataSetup
from .edits import edited_piece, why_edits_need_table
from .workers import Threads, Workers

type Piece = TextPiece | ParquetPiece
type Convert = Callable[[Dataset], Dataset]

type Job[Found] = Callable[[Dataset, int, Any], tuple[Dataset, Found]]
"""Takes a piece's rows, its number and the latest hint. Gives the rows to hand on, and whatever else it found."""

_FROM_SAMPLE = "The data is read in pieces. Notes on its columns, and their counts, are from a sample of {rows:,} rows."
_MOST_NOTES = 20
_SECONDS_BEFORE_ESTIMATE = 3


@dataclass(frozen=True, eq=False)
class _Reader:
    """All that a worker needs to turn a piece into edited rows."""

    schema: Schema
    convert: Convert
    roles: Roles
    attributes: Mapping[str, Attribute]
    """After the edits, with the labels that are known so far."""

    def edited(self, data: Dataset) -> Dataset:
        data = self.convert(data)
        data = with_labels(data, self.attributes, self.schema.has_exact_labels, only_used=True)
        return replace(data, roles=self.roles)


class _Done[Found](NamedTuple):
    rows: int
    lines: int
    notes: list[str]
    result: tuple[Dataset, Found] | None


def _work_on[Found](
    piece: Piece, number: int, rows_before: int, hint: object, reader: _Reader, job: Job[Found]
) -> _Done[Found] | InputError:
    """A fault in the piece is returned, since only the caller can tell which line of the file it is in."""
    try:
        data, lines, notes = piece.read(reader.schema)
        edited = reader.edited(replace(data, row_ids=data.row_ids + rows_before))
    except InputError as error:
        return error
    if not len(edited):
        return _Done(len(data), lines, notes, None)
    rows, found = job(edited, number, hint)
    return _Done(len(data), lines, notes, (without_unused_text(rows), found))


class LargeFile:
    """A file or folder of any size, with the edits to make to its rows.

    Parameters
    ----------
    setup : DataSetup
        The source, and edits that need only one row at a time.
    expected : sequence of Attribute, optional
        As for `load`.
    convert : callable, optional
        What to do to each piece, in place of the setup's edits. Workers must be able to unpickle it.

    Attributes
    ----------
    sample : Dataset
        Edited rows from all over the file, read at once.
    notes : list of str
        On how the sample was read.
    skipped : list of str
        On the first lines that the first pass has skipped.
    workers : Workers
        Where passes run. By default, on this machine.
    """

    def __init__(self, setup: DataSetup, expected: Sequence[Attribute] = (), convert: Convert | None = None) -> None:
        if setup.source.file is None:
            raise InputError("A built-in sample is made in memory, so it cannot be read in pieces.")
        if reason := why_edits_need_table(setup.edits):
            raise InputError(reason)
        self.setup = setup
        self.workers: Workers = Threads()
        self._loaded: Loaded = load(setup.source.reading("sample"), expected)
        self.notes = [_FROM_SAMPLE.format(rows=len(self._loaded.data)), *self._loaded.notes[1:]]
        self.skipped: list[str] = []
        if convert:
            self.sample = convert(self._loaded.data)
        else:
            setup = _without_positive(setup)
            self.sample = setup.edited(self._loaded.data)
            convert = partial(edited_piece, setup.edits, self.sample.outcome.name)
        self._convert = convert
        self._attributes = {each.name: each for each in without_unused_text(self.sample.take(np.arange(0))).attributes}
        self._rows_before: list[int] = []
        """For each piece and for the end, once a pass has counted them."""

    @property
    def rows(self) -> int:
        """In the file, before any edit. The first pass counts them."""
        return self._rows_before[-1]

    def completed(self, data: Dataset) -> Dataset:
        """Rows from the first pass, with the whole file's labels and the positive class that was asked for."""
        data = with_labels(data, self._attributes)
        roles = [edit for edit in self.setup.edits if isinstance(edit, SetRole) and edit.to == "outcome"]
        if not (roles and roles[-1].positive):
            return data
        data.outcome.code(roles[-1].positive)  # Raises, if no row has it.
        return data.with_roles(positive=roles[-1].positive)

    def scan[Found](
        self, title: str, job: Job[Found], hint: Callable[[], object] = lambda: None
    ) -> Iterator[tuple[Dataset, Found]]:
        """One pass: the job's result for each piece that has rows, in the file's order.

        `hint` is asked as each piece is sent out, which may be long before its turn. So a hint may spare the job
        work, but must not change what the pass comes to.
        """
        schema = self._loaded.schema
        assert schema is not None
        is_first = not self._rows_before
        shared = [self.workers.share(_Reader(schema, self._convert, self.sample.roles, dict(self._attributes)))]
        shared.append(self.workers.share(job))
        sent: deque[tuple[Piece, float]] = deque()

        def tasks() -> Iterator[tuple[Any, ...]]:
            for number, (piece, fraction) in enumerate(self._pieces()):
                sent.append((piece, fraction))
                rows_before = self._rows_before[number] if number < len(self._rows_before) else 0
                yield piece, number, rows_before, hint(), *shared

        rows_before = [0]
        lines = _Lines(is_folder=len(self._loaded.files) > 1)
        started = time.monotonic()
        for done in self.workers.in_order(_work_on, tasks()):
            piece, fraction = sent.popleft()
            if isinstance(done, InputError):
                raise InputError(f"{self.setup.source.name}: {lines.located(str(done), piece)}")
            if is_first and len(self.skipped) < _MOST_NOTES:
                self.skipped += [lines.located(note, piece) for note in done.notes]
            lines.advance(piece, done.lines)
            if done.result:
                rows, found = done.result
                if is_first:
                    rows = self._in_known_terms(replace(rows, row_ids=rows.row_ids + rows_before[-1]), schema)
                yield rows, found
            rows_before.append(rows_before[-1] + done.rows)
            report(f"{title}: {counted(rows_before[-1], 'row')}{_time_left(started, fraction)}", fraction)
        if not is_first and rows_before != self._rows_before:
            raise InputError(f"{self.setup.source.name} changed while it was being read. Run again.")
        if is_first:
            self._rows_before = rows_before
            self._sort_new_labels(schema)

    def _pieces(self) -> Iterator[tuple[Piece, float]]:
        """Each piece, and the share of the source that is done with it."""
        sizes = [file.path.stat().st_size for file in self._loaded.files]
        total = max(1, sum(sizes))
        passed = 0
        for file, size in zip(self._loaded.files, sizes, strict=True):
            # A worker may have another working directory.
            for piece in replace(file, path=file.path.absolute()).pieces(sample.PIECE_BYTES):
                yield piece, (passed + piece.bytes_done) / total
            passed += size

    def _in_known_terms(self, rows: Dataset, schema: Schema) -> Dataset:
        """Labels that the sample lacks get their codes in the order in which they turn up."""
        rows = with_labels(rows, self._attributes, schema.has_exact_labels)
        self._attributes |= {each.name: each for each in rows.attributes if each.kind is Kind.NOMINAL}
        return rows

    def _sort_new_labels(self, schema: Schema) -> None:
        for sampled in self.sample.attributes:
            attribute = self._attributes[sampled.name]
            if schema.is_table and attribute.kind is Kind.NOMINAL and attribute.labels != sampled.labels:
                self._attributes[sampled.name] = in_order(attribute)


def _without_positive(setup: DataSetup) -> DataSetup:
    """The sample, or a piece, may lack the positive class."""
    history = (each.replace(positive="") if isinstance(each, SetRole) else each for each in setup.history)
    return replace(setup, history=tuple(history))


class _Lines:
    """Counts the lines of the pieces so far, to say where in its file a piece's line is."""

    def __init__(self, is_folder: bool) -> None:
        self._is_folder = is_folder
        self._passed: dict[object, int] = {}

    def advance(self, piece: Piece, lines: int) -> None:
        self._passed[piece.file.path] = self._passed.get(piece.file.path, 0) + lines

    def located(self, message: str, piece: Piece) -> str:
        file = piece.file
        shift = file.first_line - 1 + self._passed.get(file.path, 0) - piece.header_lines
        message = sample.renumbered(message, lambda line: line + shift)
        return f"{file.path.name}: {message}" if self._is_folder else message


def _time_left(started: float, fraction: float) -> str:
    spent = time.monotonic() - started
    if spent < _SECONDS_BEFORE_ESTIMATE or not 0 < fraction < 1:
        return ""
    left = spent * (1 - fraction) / fraction
    return f", about {left / 60:.0f} min left" if left > 90 else f", about {max(1, left):.0f} s left"
