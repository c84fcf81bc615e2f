"""A model's predictions, in words and as columns."""

import numpy as np

from ..data import Attribute, Dataset, Kind
from ..data.dataset import Column
from ..errors import counted, quoted
from ..evaluate.model import Model, Predictions


def prediction_summary(model: Model, predictions: Predictions) -> str:
    totals = zip(model.outcome.labels, np.bincount(predictions.classes).tolist(), strict=False)
    shares = ", ".join(f"{total:,} as {quoted(label)}" for label, total in totals if total)
    return f"Predicted {counted(len(predictions.classes), 'row')}" + (f": {shares}." if shares else ".")


def prediction_columns(data: Dataset, model: Model, predictions: Predictions) -> list[Column]:
    """The input's own columns, then the prediction. Of a sparse table, the thousands of predictors are left out."""
    left_out = {attribute.name for attribute in model.predictors} if data.is_sparse else set()
    measure, values = (
        ("score", predictions.scores)
        if predictions.probabilities is None
        else ("probability", predictions.probabilities)
    )
    columns = [
        *data.columns([attribute for attribute in data.attributes if attribute.name not in left_out]),
        (Attribute("predicted", Kind.NOMINAL, model.outcome.labels), predictions.classes.astype(np.float64)),
    ]
    columns += [
        (Attribute(f"{measure}_{label}"), line) for label, line in zip(model.outcome.labels, values.T, strict=True)
    ]
    if predictions.threshold is not None:
        name = f"threshold_{model.outcome.labels[model.positive]}"
        columns.append((Attribute(name), np.full(len(data), predictions.threshold)))
    if unseen := predictions.matched.unseen:
        patterns, codes = np.unique(np.column_stack(list(unseen.values())), axis=0, return_inverse=True)
        labels = tuple(", ".join(name for name, hit in zip(unseen, line, strict=True) if hit) for line in patterns)
        columns.append((Attribute("unseen_labels_in", Kind.STRING, labels), codes.ravel().astype(np.float64)))
    return columns
