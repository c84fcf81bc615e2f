"""Writing reduced rows. The window and the command line both come here."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..classify import Svm, default_classifier
from ..data import Dataset
from ..data.identifiers import left_out, private_columns
from ..data.libsvm import write_libsvm
from ..data.saving import export
from ..data.weights import WEIGHT_COLUMN, weight_by_class
from ..errors import InputError, quoted
from ..io.files import check_writable
from ..preprocess import Duplicates, SetRole
from ..report.commands import recipe_comments
from ..training.carried import CarriedSteps
from ..training.data_setup import DataSetup
from ..training.recipe import Recipe
from ..training.redaction import Redaction
from .instructions import Files, check_counterpart, instructions
from .rows import as_copies, encoded
from .targets import WEKA, Target

_WEIGHTS_DROPPED = (
    "The rows were chosen together with their weights, and may train worse without. An export for Weka or Python "
    "keeps them."
)
_WEIGHT_COLUMN = f"These rows need their weights, which are the first column, {WEIGHT_COLUMN}. It is no predictor."
_DENSE = "scipy reads no sparse ARFF, so every zero is written. A name that ends in .libsvm keeps the rows sparse."


class Written(NamedTuple):
    rows: Dataset
    """As they are in the file."""
    notes: list[str]


@dataclass(frozen=True)
class ReducedExport:
    """What to export, and for where."""

    data: Dataset
    """All the rows, after the setup."""
    setup: DataSetup
    recipe: Recipe
    target: Target | None = None
    """None for PareLab itself, which gets the values as they are."""
    weights: bool = True
    keep_identifiers: bool = False
    total: int = 0
    """The number of rows that `data` stands for, if it is the summary of a large file."""
    held_out: float = 0.0
    """The share of that summary that was kept out for testing."""

    def check(self, path: Path) -> None:
        """Refuse, before any work, what could not be written."""
        if self.target is None:
            return
        if self.keep_identifiers and private_columns(self.data):
            raise InputError(
                f"{self.target.title} would learn from the identifiers, so they cannot be kept. "
                "The row map leads back to the rows."
            )
        check_counterpart(self.target, self.recipe.classifier)
        files = Files.of(path, self.target)
        check_writable(files.arff)
        check_writable(files.training)

    def write(self, kept: Dataset, path: Path) -> Written:
        """`kept` is from `prepare`."""
        self.check(path)
        comments = recipe_comments(self.setup, self.recipe, self.data, len(kept), self.keep_identifiers, self.total)
        if self.held_out:
            comments.append(f"hold-out: {100 * self.held_out:g}")
        kept = self.with_edits(kept)
        notes = []
        if not self.weights:
            notes += [_WEIGHTS_DROPPED] if kept.is_weighted else []
            kept = replace(kept, weights=np.ones(len(kept)))
        if not self.keep_identifiers and (private := private_columns(kept)):
            comments += left_out(private)
            notes += left_out(private)
            kept = kept.with_columns(kept.columns_except(set(private)))
        if self.target is None:
            return Written(kept, [*notes, *export(kept, path, comments, keep_identifiers=True)])
        written = self._write_for(self.target, kept, path, comments)
        return written._replace(notes=[*notes, *written.notes])

    def with_edits(self, kept: Dataset) -> Dataset:
        """A raw test file needs the edits too. Those of roles change no value."""
        edits = Redaction.of(self.data, self.setup.history).setup(self.setup).edits
        of_values = [edit for edit in edits if not isinstance(edit, SetRole | Duplicates)]
        steps = CarriedSteps.parse(kept.steps).with_edits(of_values, after=CarriedSteps.parse(self.data.steps))
        return replace(kept, steps=steps.text)

    def _write_for(self, target: Target, kept: Dataset, path: Path, comments: list[str]) -> Written:
        files = Files.of(path, target)
        rows, notes = self._rows_for(target, kept, files)
        # The header names no folder, as exports get passed around.
        script = instructions(target, rows, files.without_folder())
        comments = [*comments, *notes, f"Instructions for {target.title}:\n{script}\nEnd of the instructions."]
        is_plain = not target.reads_weights and not (files.is_libsvm and rows.is_sparse)
        notes += export(rows, files.arff, comments, plain=is_plain)
        if files.is_libsvm:
            # LIBSVM gives a tied vote to the class that it met first.
            by_class = rows.take(np.argsort(rows.classes, kind="stable"), weights=np.ones(len(rows)))
            notes += write_libsvm(by_class, files.training)
            notes.append(
                f"LIBSVM's format holds no comments, so there are two files: {files.training.name} to train on, and "
                f"{files.arff.name} with the same rows, their scaling and the instructions."
            )
        return Written(rows, notes)

    def _rows_for(self, target: Target, kept: Dataset, files: Files) -> tuple[Dataset, list[str]]:
        classifier = default_classifier(kept)
        if target is WEKA and not isinstance(classifier, Svm):
            return kept, []
        rows = encoded(kept, classifier, target)
        notes = ["The values are filled, scaled and coded as the classifier saw them, so a test file has to be too."]
        renamed = zip(kept.outcome.labels, rows.outcome.labels, strict=True)
        notes += [f"The class {quoted(old)} is written as {quoted(new)}." for old, new in renamed if old != new]
        if isinstance(classifier, Svm):
            rows = classifier.with_weights_in_rows(rows)
        if target.reads_weights:
            return rows, notes
        if rows.is_sparse and not files.is_libsvm:
            notes.append(_DENSE)
        if weight_by_class(rows) is not None:
            return rows, notes
        if not files.is_libsvm:
            return rows, [*notes, _WEIGHT_COLUMN]
        copies = as_copies(rows, len(self.data))
        notes.append(
            f"These {len(rows):,} rows need their weights, which LIBSVM's format cannot hold, so heavy rows are "
            f"repeated, to {len(copies):,} in all. The result may differ a little from the one tested."
        )
        return copies, notes
