"""Applying a model to a file of any size, and writing each piece's predictions as they come."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Ints
from ..data import Dataset
from ..data.saving import csv_header, csv_lines
from ..errors import InputError, counted
from ..io.files import write_pieces
from ..io.formats import DELIMITERS, ROWS
from ..report.predictions import counts_in_words, prediction_columns
from ..training.model import Model
from .large_file import LargeFile

_COUNTED = re.compile(r"(?<![\w'])(\d[\d,]*) rows?( has| have)?\b")


class _Predicted(NamedTuple):
    header: str
    lines: str
    counts: Ints
    notes: list[str]


@dataclass(frozen=True, eq=False)
class _Predict:
    model: Model
    delimiter: str

    def __call__(self, data: Dataset, number: int, hint: None) -> tuple[Dataset, _Predicted]:
        predictions = self.model.predict(data)
        columns = prediction_columns(data, self.model, predictions, always_unseen=True)
        classes = predictions.classes
        counts = np.bincount(classes[classes >= 0], minlength=len(self.model.outcome.labels))
        lines = "".join(csv_lines(columns, self.delimiter))
        return data.take(np.arange(0)), _Predicted(
            csv_header(columns, self.delimiter), lines, counts, predictions.notes
        )


def predict_in_pieces(model: Model, file: LargeFile, path: Path) -> tuple[str, list[str]]:
    """Write the file's rows with their predictions as CSV. Returns a summary and notes.

    The file must have been opened with ``model.expected`` and a `convert` that changes nothing.
    Nothing is written if a piece fails.
    """
    job = _Predict(model, DELIMITERS.get(ROWS.check(path), ","))
    counts = np.zeros(len(model.outcome.labels), np.int64)
    notes = _Notes()

    def text() -> Iterator[str]:
        is_empty = True
        for _, predicted in file.scan("Predicting", job):
            yield predicted.header + predicted.lines if is_empty else predicted.lines
            is_empty = False
            counts[:] += predicted.counts
            notes.add(predicted.notes)
        if is_empty:
            raise InputError(f"{file.setup.source.name} has no rows.")

    write_pieces(path, text())
    return counts_in_words(model, counts), notes.summed()


class _Notes:
    """The pieces' notes, each once. Those that count rows have their counts added up."""

    def __init__(self) -> None:
        self._rows: Counter[tuple[str, str, bool]] = Counter()

    def add(self, notes: list[str]) -> None:
        for note in notes:
            if found := _COUNTED.search(note):
                self._rows[note[: found.start()], note[found.end() :], bool(found[2])] += int(found[1].replace(",", ""))
            else:
                self._rows[note, "", False] += 0

    def summed(self) -> list[str]:
        return [
            before + (counted(rows, "row has", "rows have") if has_verb else counted(rows, "row")) + after
            if rows
            else before
            for (before, after, has_verb), rows in self._rows.items()
        ]
