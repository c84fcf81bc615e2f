"""Applying a model to a file of any size, and writing each piece's predictions as they come."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..data import Dataset
from ..data.pieces.labels import joined, without_unused_text
from ..data.saving import csv_header, csv_lines
from ..errors import InputError, counted, quoted
from ..evaluate import Evaluation
from ..io.files import write_pieces
from ..io.formats import DELIMITERS, ROWS
from ..preprocess import CohortStep, Filter
from ..report.predictions import Applied, counts_in_words, prediction_columns, scored
from ..training.carried import CarriedSteps
from ..training.model import Model, Predictions
from .large_file import LargeFile
from .summary import room_for

_COUNTED = re.compile(r"(?<![\w'])(\d[\d,]*) rows?(?: (has|have|lies|lie))?\b")
_WORDINGS = {None: ("row", "rows"), "has": ("row has", "rows have"), "lies": ("row lies", "rows lie")}
_SINGULAR = {"have": "has", "lie": "lies"}


class _Predicted(NamedTuple):
    header: str
    lines: str
    counts: Ints
    notes: list[str]
    keys: Floats
    """Of the rows that go with it, to be scored."""


@dataclass(frozen=True, eq=False)
class _Predict:
    model: Model
    sample: Dataset
    delimiter: str

    def __call__(self, data: Dataset, number: int, bar: float) -> tuple[Dataset, _Predicted]:
        predictions = self.model.predict(data, self.sample)
        columns = prediction_columns(data, self.model, predictions, every_flag=True)
        header = csv_header(columns, self.delimiter)
        lines = "".join(csv_lines(columns, self.delimiter))
        classes = predictions.classes
        counts = np.bincount(classes[classes >= 0], minlength=len(self.model.outcome.labels))
        keys = np.random.default_rng([self.model.recipe.seed, number]).random(len(data))
        offered = np.flatnonzero(keys < bar)
        return data.take(offered), _Predicted(header, lines, counts, _counted_notes(predictions), keys[offered])


def _counted_notes(predictions: Predictions) -> list[str]:
    """With counts of rows in place of lists of predictors, which would differ from piece to piece."""
    checks = predictions.checks
    listings = checks.notes()
    notes = [note for note in predictions.notes if note not in listings]
    if empty := int(checks.empty.sum()):
        notes.append(f"No prediction is made for {counted(empty, 'row')} with no value of any predictor.")
    if gaps := int((np.any(list(checks.missing.values()), axis=0) & ~checks.empty).sum()):
        notes.append(f"{counted(gaps, *_WORDINGS['has'])} gaps, which the column missing_inputs names.")
    for name, rows in checks.out_of_range.items():
        remote = counted(int(rows.sum()), *_WORDINGS["has"])
        notes.append(f"{remote} a value of {quoted(name)} far outside those trained on. Is the unit the same?")
    return notes


def predict_in_pieces(model: Model, file: LargeFile, path: Path) -> Applied:
    """Write the file's rows with their predictions as CSV, and score them if they have outcomes.

    The file must have been opened with ``model.expected`` and a `convert` that changes nothing.
    Nothing is written if a piece fails. The result has no columns, since they are on disk.
    """
    job = _Predict(model, file.sample, DELIMITERS.get(ROWS.check(path), ","))
    counts = np.zeros(len(model.outcome.labels), np.int64)
    notes = _Notes()
    to_score = _RandomRows(room_for(file))

    def text() -> Iterator[str]:
        is_empty = True
        for rows, predicted in file.scan("Predicting", job, lambda: to_score.bar):
            yield predicted.header + predicted.lines if is_empty else predicted.lines
            is_empty = False
            counts[:] += predicted.counts
            notes.add(predicted.notes)
            to_score.add(rows, predicted.keys)
        if is_empty:
            raise InputError(f"{file.setup.source.name} has no rows.")

    write_pieces(path, text())
    evaluation, score_notes = _scores(model, file, file.completed(to_score.rows()))
    return Applied([], counts_in_words(model, counts), [*notes.summed(), *score_notes], evaluation)


def _scores(model: Model, file: LargeFile, rows: Dataset) -> tuple[Evaluation | None, list[str]]:
    evaluation, notes = scored(model, rows, model.predict(rows, file.sample))
    if evaluation is None or len(rows) == file.rows:
        return evaluation, notes
    for edit in (*CarriedSteps.parse(model.carried).edits, *model.edits):
        if isinstance(edit, CohortStep) and edit.test_files and not isinstance(edit, Filter):
            return None, [f"The predictions could not be scored. The step {edit.name} needs the whole table."]
    return evaluation, [f"The scores are those of a random {len(rows):,} of the {file.rows:,} rows."]


class _RandomRows:
    """The rows with the lowest keys, as in `reservoir`, but regardless of class: they may have none."""

    def __init__(self, room: int) -> None:
        self.bar = np.inf
        self._room = room
        self._parts: list[Dataset] = []
        self._keys: list[Floats] = []

    def add(self, rows: Dataset, keys: Floats) -> None:
        self._parts.append(rows)
        self._keys.append(keys)
        if sum(map(len, self._keys)) > 2 * self._room:
            self._thin()

    def rows(self) -> Dataset:
        self._thin()
        return self._parts[0]

    def _thin(self) -> None:
        keys = np.concatenate(self._keys)
        if len(keys) > self._room:
            self.bar = min(self.bar, np.partition(keys, self._room)[self._room])
        kept = np.flatnonzero(keys < self.bar)
        self._parts = [without_unused_text(joined(self._parts).take(kept))]
        self._keys = [keys[kept]]


class _Notes:
    """The pieces' notes, each once. Those that count rows have their counts added up."""

    def __init__(self) -> None:
        self._rows: Counter[tuple[str, str | None, str]] = Counter()
        """By the text before the count, the verb after it, and the rest."""

    def add(self, notes: list[str]) -> None:
        for note in notes:
            if found := _COUNTED.search(note):
                verb = _SINGULAR.get(found[2], found[2])
                self._rows[note[: found.start()], verb, note[found.end() :]] += int(found[1].replace(",", ""))
            else:
                self._rows[note, None, ""] += 0

    def summed(self) -> list[str]:
        return [
            before + counted(rows, *_WORDINGS[verb]) + after if rows else before
            for (before, verb, after), rows in self._rows.items()
        ]
