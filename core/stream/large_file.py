"""A source that is read in passes, a piece at a time."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ..data import Attribute, Dataset, Kind, Roles
from ..data.conversion import converted
from ..data.loading import Loaded, load
from ..data.pieces import sample
from ..data.pieces.labels import in_order, with_labels, without_unused_text
from ..data.pieces.parquet import ParquetPiece
from ..data.pieces.schema import Schema
from ..data.pieces.text import TextPiece
from ..errors import InputError, counted, quoted
from ..preprocess import Edit, SetRole
from ..progress import report
from ..runtime import limits
from ..training.data_setup import DataSetup
from .workers import Threads, Workers

Found = TypeVar("Found")
Piece = TextPiece | ParquetPiece

Job = Callable[[Dataset, int, Any], tuple[Dataset, Found]]
"""Takes a piece's rows, its number and the latest hint. Gives the rows to hand on, and whatever else it found."""

_MOST_NOTES = 20
_SECONDS_BEFORE_ESTIMATE = 3


@dataclass(frozen=True, eq=False)
class _Reader:
    """All that a worker needs to turn a piece into edited rows."""

    schema: Schema
    setup: DataSetup | None
    roles: Roles
    attributes: Mapping[str, Attribute]
    """After the edits, with the labels that are known so far."""

    def edited(self, data: Dataset) -> Dataset:
        if self.setup is None or not len(data):
            return data
        # The sample has settled the roles, so the data check has nothing to guess from a piece.
        data = self.setup.edited(data.with_roles(checked=False))
        outcome = str(self.roles.outcome)
        if data.attribute(outcome).kind is not Kind.NOMINAL:
            data = data.changed([outcome], lambda attribute, values: converted(attribute, values, Kind.NOMINAL))
            limits.CLASSES.check(len(data.attribute(outcome).labels), f"{quoted(outcome)}: ")
        return replace(with_labels(data, self.attributes, self.schema.has_exact_labels), roles=self.roles)


class _Done(NamedTuple, Generic[Found]):
    rows: int
    lines: int
    notes: list[str]
    result: tuple[Dataset, Found] | None


def _work_on(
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
    edit : bool, default=True
        False gives the rows as they are in the file, which then needs no outcome.

    Attributes
    ----------
    sample : Dataset
        Edited rows from all over the file, read at once.
    notes : list of str
        On how the sample was read. The first pass adds any lines that it skips.
    workers : Workers
        Where passes run. By default, on this machine.
    """

    def __init__(self, setup: DataSetup, expected: Sequence[Attribute] = (), edit: bool = True) -> None:
        if setup.source.file is None:
            raise InputError("A built-in sample is made in memory, so it cannot be read in pieces.")
        if refused := next(filter(needs_whole_table, setup.edits), None):
            raise InputError(
                f"The step {refused.name} needs the whole table, so it cannot be made while reading in pieces. "
                "Leave it out, or use --read whole."
            )
        self.setup = setup
        self.workers: Workers = Threads()
        self._loaded: Loaded = load(setup.source.reading("sample"), expected)
        self.notes = [f"In the sample: {note}" if "cell" in note else note for note in self._loaded.notes[1:]]
        self._piece_setup = _without_positive(setup) if edit else None
        self.sample = self._piece_setup.edited(self._loaded.data) if self._piece_setup else self._loaded.data
        self._attributes = {each.name: each for each in without_unused_text(self.sample.take(np.arange(0))).attributes}
        self._rows_before: list[int] = []
        """For each piece and for the end, once a pass has counted them."""

    @property
    def rows(self) -> int:
        """In the file, before any edit. The first pass counts them."""
        return self._rows_before[-1]

    def completed(self, data: Dataset) -> Dataset:
        """Rows from the first pass, with the labels of the whole file, and with the positive class that was asked for."""
        data = with_labels(data, self._attributes)
        asked = [edit for edit in self.setup.edits if isinstance(edit, SetRole) and edit.to == "outcome"]
        if positive := next((edit.positive for edit in reversed(asked) if edit.positive), None):
            if asked[-1].positive or positive in data.outcome.labels:
                data.outcome.code(positive)
                return data.with_roles(positive=positive)
        return data

    def scan(
        self, title: str, job: Job[Found], hint: Callable[[], object] = lambda: None
    ) -> Iterator[tuple[Dataset, Found]]:
        """One pass: the job's result for each piece that has rows, in the file's order.

        `hint` is asked as each piece is sent out, which may be long before its turn. So a hint may spare the job
        work, but must not change what the pass comes to.
        """
        schema = self._loaded.schema
        assert schema is not None
        is_first = not self._rows_before
        shared = [self.workers.share(_Reader(schema, self._piece_setup, self.sample.roles, dict(self._attributes)))]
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
            if is_first and len(self.notes) < len(self._loaded.notes) + _MOST_NOTES:
                self.notes += [lines.located(note, piece) for note in done.notes]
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


def needs_whole_table(edit: Edit) -> bool:
    """Whether what it does to a row may depend on other rows, as far as is known."""
    return edit.name not in _ROW_BY_ROW


_ROW_BY_ROW = {"remove", "rename", "retype", "missing", "range", "role", "duplicates"}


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
