"""A model's predictions, in words and as columns."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from ..arrays import Ints, Mask
from ..data import Attribute, Dataset, Kind
from ..data.dataset import Column
from ..data.outcomes import outcome_named
from ..errors import InputError, counted, quoted
from ..evaluate import Evaluation
from ..evaluate.saved_model import score_predictions
from ..training.model import Model, Predictions


def model_summary(model: Model) -> str:
    """What the model predicts, and how it decides."""
    outcome = outcome_named(model.outcome.name, model.outcome.labels[model.positive])
    if model.threshold is None:
        return f"{outcome}, by the classifier's own decision."
    return f"{outcome}, called from a probability of {model.threshold:g}."


def prediction_summary(model: Model, predictions: Predictions) -> str:
    """The model's summary, and how many rows it gave each class."""
    return counts_in_words(model, np.bincount(predictions.classes[predictions.classes >= 0]))


def counts_in_words(model: Model, counts: Ints) -> str:
    totals = zip(model.outcome.labels, counts.tolist(), strict=False)
    breakdown = ", ".join(f"{total:,} as {quoted(label)}" for label, total in totals if total)
    summary = f"{model_summary(model)} Predicted {counted(int(counts.sum()), 'row')}"
    return f"{summary}: {breakdown}." if breakdown else f"{summary}."


class Applied(NamedTuple):
    """All that comes of applying a model to a file."""

    columns: list[Column]
    summary: str
    notes: list[str]
    evaluation: Evaluation | None
    """Its scores, if the file holds outcomes."""

    @classmethod
    def of(cls, model: Model, data: Dataset) -> Applied:
        predictions = model.predict(data)
        evaluation, notes = scored(model, data, predictions)
        columns = prediction_columns(data, model, predictions)
        return cls(columns, prediction_summary(model, predictions), [*predictions.notes, *notes], evaluation)


def scored(model: Model, data: Dataset, predictions: Predictions) -> tuple[Evaluation | None, list[str]]:
    """The scores, if the file holds outcomes, or a note on why there are none."""
    try:
        return score_predictions(model, data, predictions), []
    except InputError as error:  # The predictions stand without it.
        return None, [f"The predictions could not be scored. {error}"]


def prediction_columns(data: Dataset, model: Model, predictions: Predictions, every_flag: bool = False) -> list[Column]:
    """The input's own columns, then the prediction. Of a sparse table, the thousands of predictors are left out."""
    left_out = {attribute.name for attribute in (*model.predictors, *model.expected)} if data.is_sparse else set()
    if predictions.probabilities is None:
        measure = "score"
        values = predictions.scores
    else:
        measure = "probability"
        values = predictions.probabilities
    classes = np.where(predictions.classes < 0, np.nan, predictions.classes)
    columns = [
        *data.columns([attribute for attribute in data.attributes if attribute.name not in left_out]),
        (Attribute("predicted", Kind.NOMINAL, model.outcome.labels), classes),
    ]
    for label, class_values in zip(model.outcome.labels, values.T, strict=True):
        columns.append((Attribute(f"{measure}_{label}"), class_values))
    if predictions.threshold is not None:
        name = f"threshold_{model.outcome.labels[model.positive]}"
        columns.append((Attribute(name), np.full(len(data), predictions.threshold)))
    columns.append(_flags("missing_inputs", predictions.checks.missing, len(data)))
    columns.append(_flags("out_of_range_inputs", predictions.checks.out_of_range, len(data)))
    if (unseen := predictions.matched.unseen) or every_flag:  # The pieces of one file need the same columns.
        columns.append(_flags("unseen_labels_in", unseen, len(data)))
    if predictions.outside or every_flag:
        columns.append(_flags("outside_cohort", predictions.outside, len(data)))
    return columns


def _flags(title: str, flagged: dict[str, Mask], rows: int) -> Column:
    """A column that names, for each row, the attributes for which it is flagged."""
    if not flagged:
        return Attribute(title, Kind.STRING), np.full(rows, np.nan)
    # Rows that are flagged for the same attributes share one label.
    flags = np.column_stack(list(flagged.values()))
    packed = np.packbits(flags, axis=1)  # As strings of bytes they sort many times faster than as rows.
    _, firsts, codes = np.unique(packed.view(f"S{packed.shape[1]}"), return_index=True, return_inverse=True)
    labels = tuple(", ".join(compress(flagged, pattern)) for pattern in flags[firsts])
    return Attribute(title, Kind.STRING, labels), codes.ravel().astype(np.float64)
