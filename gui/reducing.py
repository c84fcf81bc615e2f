"""The Reduce tab's job: on the open rows or, if those are only a sample, on the whole file."""

from dataclasses import replace
from typing import NamedTuple

from ..core.arrays import Ints
from ..core.data import Dataset
from ..core.data.outcomes import outcome_in_words
from ..core.evaluate import Recipe
from ..core.evaluate.cautions import unused_rows
from ..core.report.views import ReductionView, reduction_view, view_of
from ..core.training.data_setup import DataSetup


class Request(NamedTuple):
    """What a reduction was made from, to export it and to tell when it is out of date."""

    data: Dataset
    setup: DataSetup
    recipe: Recipe

    @property
    def whole_setup(self) -> DataSetup:
        """The setup of the rows that are reduced."""
        source = self.setup.source
        return replace(self.setup, source=source.reading("pieces")) if source.is_sampled else self.setup


class Shown(NamedTuple):
    view: ReductionView
    counts: Ints
    """The rows of each class before reducing."""
    notes: list[str]
    next_step: str


def reduced(request: Request) -> Shown:
    data = request.data
    if not request.setup.source.is_sampled:
        view = reduction_view(data, request.recipe)
        notes = [f"{outcome_in_words(data)}.", *unused_rows(data)]
        return Shown(view, data.labelled().class_counts(), notes, "The Classify tab shows how well these rows train.")
    from ..core.stream.large_file import LargeFile
    from ..core.stream.reducing import reduce_in_pieces

    file = LargeFile(request.whole_setup)
    whole = reduce_in_pieces(file, request.recipe)
    notes = ["The whole file was read.", f"{outcome_in_words(whole.data)}.", *file.skipped, *whole.notes]
    next_step = "The Classify tab tests the method on the open sample only. To use these rows, export them."
    return Shown(view_of(whole.prepared), whole.summary.file_counts, notes, next_step)
