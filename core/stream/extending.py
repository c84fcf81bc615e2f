"""Adding a file's rows to a reduced file or a model. The window and the command line both come here."""

from pathlib import Path
from typing import NamedTuple

from ..data import Dataset
from ..data.saving import export
from ..errors import quoted
from ..evaluate.cautions import unused_rows
from ..report.commands import FOR_TRAINING_ONLY
from ..store import save_model
from ..training.model import Model
from ..training.recipe import Recipe
from .additions import added, retrained
from .earlier import Earlier
from .large_file import LargeFile
from .reducing import stand_in


class Extended(NamedTuple):
    result: Dataset | Model
    summary: str
    notes: list[str]

    def write(self, path: Path) -> None:
        if isinstance(self.result, Model):
            save_model(self.result, path)
        else:
            comments = [f"Reduced by PareLab. {self.summary}", FOR_TRAINING_ONLY]
            export(self.result, path, comments, keep_identifiers=True)  # It has no column that the earlier file lacked.


def extended(earlier: Earlier, rows: Dataset | LargeFile, recipe: Recipe) -> Extended:
    """The earlier rows or model, with new rows added.

    Parameters
    ----------
    earlier : Earlier
    rows : Dataset or LargeFile
        As read with ``earlier.expected``. A `LargeFile` must convert its pieces by ``earlier.in_its_terms``.
    recipe : Recipe
        From ``earlier.recipe``.
    """
    if isinstance(rows, LargeFile):
        summarised = stand_in(rows, recipe)
        new = summarised.data
        recipe = summarised.recipe
        count = summarised.summary.training_rows
        notes = [*rows.skipped, *summarised.notes]
    else:
        new, notes = earlier.with_notes(rows)
        notes += unused_rows(new)
        new = new.labelled()
        count = len(new)
    addition = added(earlier.kept, new, recipe)
    notes += addition.notes
    known = earlier.kept.outcome.labels
    notes += [f"The class {quoted(label)} is new." for label in new.outcome.labels if label not in known]
    summary = f"Added {count:,} rows. The kept rows went from {len(earlier.kept):,} to {len(addition.kept):,}."
    return Extended(retrained(earlier.model, addition, count) if earlier.model else addition.kept, summary, notes)
