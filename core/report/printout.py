"""A model, written out for reading."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..classify.printout import Printable
from ..data import Dataset
from ..preprocess import Edit, Step, Transform
from ..preprocess.pca import Components
from ..preprocess.selection import Selection
from ..preprocess.text import BagOfWords
from ..training.model import Model
from .components import loadings_table
from .predictions import model_summary
from .table import Table, printable


def printout(model: Model, most_rows: int | None = None) -> str:
    """Its settings, and what its steps and its classifier learned. Longer tables are cut to `most_rows`."""
    steps: list[Edit | Step] = [*model.edits, *model.recipe.steps]
    opening = [
        model_summary(model),
        f"Classifier: {model.recipe.classifier.spec}",
        f"Trained on {model.kept_rows:,} of {model.training_rows:,} rows"
        + (f", chosen by {model.recipe.reduction_name}." if model.recipe.reducers else "."),
        *(f"Step {number}: {step.in_words()}" for number, step in enumerate(steps, 1)),
    ]
    tables = (_text(table, most_rows) for table in model_tables(model))
    return "\n\n".join(["\n".join(map(printable, opening)), *tables])


def model_tables(model: Model) -> list[Table]:
    attributes = (*model.predictors, model.outcome)
    columns = Dataset.of("", attributes, np.full((1, len(attributes)), np.nan))
    tables: list[Table] = []
    for transform in model.pipeline.transforms:
        tables += _step_tables(transform, columns)
        columns = transform.apply(columns)
    if isinstance(predictor := model.pipeline.predictor, Printable):
        tables += [Table(*listing) for listing in predictor.printout(columns.take(np.arange(0)))]
    return tables


def _step_tables(transform: Transform, columns: Dataset) -> Sequence[Table]:
    match transform:
        case BagOfWords(vocabularies):
            rows = [(each.attribute, f"{len(each.words):,}") for each in vocabularies]
            return [Table("Words learned", ("Text", "Words"), rows)]
        case Selection(kept, dropped):
            title = f"Selected {len(kept):,} of {len(kept) + len(dropped):,} attributes"
            return [Table(title, ("Order", "Attribute"), [(str(at), name) for at, name in enumerate(kept, 1)], (1,))]
        case Components():
            return [loadings_table(columns, transform)]
    return []


def _text(table: Table, most_rows: int | None) -> str:
    if most_rows is None or len(table.rows) <= most_rows:
        return table.text()
    return f"{replace(table, rows=table.rows[:most_rows]).text()}\n  … and {len(table.rows) - most_rows:,} more lines"
