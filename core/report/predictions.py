"""A model's predictions, in words and as columns."""

import numpy as np

from ..arrays import Mask
from ..data import Attribute, Dataset, Kind
from ..data.dataset import Column
from ..data.outcomes import outcome_named
from ..errors import counted, quoted
from ..training.model import Model, Predictions


def model_summary(model: Model) -> str:
    outcome = outcome_named(model.outcome.name, model.outcome.labels[model.positive])
    if model.threshold is None:
        return f"{outcome}, by the classifier's own decision."
    return f"{outcome}, called from a probability of {model.threshold:g}."


def prediction_summary(model: Model, predictions: Predictions) -> str:
    classes = predictions.classes[predictions.classes >= 0]
    totals = zip(model.outcome.labels, np.bincount(classes).tolist(), strict=False)
    shares = ", ".join(f"{total:,} as {quoted(label)}" for label, total in totals if total)
    return f"{model_summary(model)} Predicted {counted(len(classes), 'row')}" + (f": {shares}." if shares else ".")


def prediction_columns(data: Dataset, model: Model, predictions: Predictions) -> list[Column]:
    """The input's own columns, then the prediction. Of a sparse table, the thousands of predictors are left out."""
    left_out = {attribute.name for attribute in (*model.predictors, *model.expected)} if data.is_sparse else set()
    measure, values = (
        ("score", predictions.scores)
        if predictions.probabilities is None
        else ("probability", predictions.probabilities)
    )
    classes = np.where(predictions.classes < 0, np.nan, predictions.classes)
    columns = [
        *data.columns([attribute for attribute in data.attributes if attribute.name not in left_out]),
        (Attribute("predicted", Kind.NOMINAL, model.outcome.labels), classes),
    ]
    columns += [
        (Attribute(f"{measure}_{label}"), line) for label, line in zip(model.outcome.labels, values.T, strict=True)
    ]
    if predictions.threshold is not None:
        name = f"threshold_{model.outcome.labels[model.positive]}"
        columns.append((Attribute(name), np.full(len(data), predictions.threshold)))
    columns.append(_flags("missing_inputs", predictions.checks.missing, len(data)))
    columns.append(_flags("out_of_range_inputs", predictions.checks.out_of_range, len(data)))
    if unseen := predictions.matched.unseen:
        columns.append(_flags("unseen_labels_in", unseen, len(data)))
    return columns


def _flags(title: str, flagged: dict[str, Mask], rows: int) -> Column:
    """A column that names, for each row, the attributes for which it is flagged."""
    if not flagged:
        return Attribute(title, Kind.STRING), np.full(rows, np.nan)
    patterns, codes = np.unique(np.column_stack(list(flagged.values())), axis=0, return_inverse=True)
    labels = tuple(", ".join(name for name, hit in zip(flagged, line, strict=True) if hit) for line in patterns)
    return Attribute(title, Kind.STRING, labels), codes.ravel().astype(np.float64)
