"""Tables that describe data, reductions, components and predictions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Ints
from ..data import Attribute, Dataset, Kind
from ..data.dataset import Column
from ..data.statistics import statistics
from ..errors import counted, quoted
from .table import Table, count, decimal, percent

if TYPE_CHECKING:  # `parelab info` should not wait for the algorithms to be imported.
    from ..evaluate.model import Model, Predictions
    from ..preprocess.pca import Components
    from ..preprocess.ranking import Rank

_MOST_LISTED = 200

Columns = list[Column]


def role_of(data: Dataset, attribute: Attribute) -> str:
    roles = {data.roles.outcome: "outcome", data.roles.patient: "patient id"}
    unused = attribute.name in data.roles.ignored or attribute.kind is Kind.STRING
    return roles.get(attribute.name, "ignored" if unused else "")


def overview(data: Dataset) -> str:
    parts = [counted(len(data), "row"), counted(len(data.attributes), "attribute")]
    if data.has_classes:
        parts.append(counted(len(data.attribute(str(data.roles.outcome)).labels), "class", "classes"))
    return ", ".join([*parts, "weighted"] if data.is_weighted else parts)


def attribute_table(data: Dataset) -> Table:
    rows = []
    for attribute in data.attributes[:_MOST_LISTED]:
        found = statistics(data, attribute)
        ends = [_short(attribute, value) for value in (found.minimum, found.median, found.maximum)]
        rows.append(
            [
                attribute.name,
                attribute.kind,
                role_of(data, attribute),
                count(found.missing),
                count(found.distinct),
                *ends,
            ]
        )
    title = "Attributes" if len(rows) == len(data.attributes) else f"The first {len(rows)} attributes"
    return Table(
        title, ["Name", "Type", "Role", "Missing", "Distinct", "Minimum", "Median", "Maximum"], rows, (0, 1, 2)
    )


def _short(attribute: Attribute, value: float) -> str:
    return attribute.text(float(f"{value:.6g}") if attribute.kind is Kind.NUMERIC else value, missing="")


def statistics_table(data: Dataset, attribute: Attribute) -> Table:
    found = statistics(data, attribute)
    rows = [
        ["Missing", f"{found.missing:,} ({percent(found.missing / len(data) if len(data) else 0)})"],
        ["Distinct", count(found.distinct)],
    ]
    if attribute.is_coded:
        values = data.column(attribute.name)
        totals = np.bincount(values[~np.isnan(values)].astype(np.intp), minlength=len(attribute.labels))
        rows += [
            [attribute.labels[code], count(totals[code])] for code in np.argsort(-totals, kind="stable")[:_MOST_LISTED]
        ]
    else:
        rows += [
            [name.title(), _short(attribute, getattr(found, name))] for name in ("minimum", "median", "maximum", "mean")
        ]
    if attribute.kind is Kind.NUMERIC:
        rows.append(["Standard deviation", _short(attribute, found.deviation)])
    return Table(attribute.name, ["Statistic", "Value"], rows)


def kept_table(labels: Sequence[str], before: Ints, after: Ints) -> Table:
    lines = zip([*labels, "All classes"], [*before, before.sum()], [*after, after.sum()], strict=True)
    rows = [[label, count(rows), count(kept), percent(kept / rows, 1)] for label, rows, kept in lines if rows]
    return Table("Rows kept", ["Class", "Rows", "Kept", "Share"], rows)


def ranking_table(ranks: Sequence[Rank]) -> Table:
    rows = [
        [rank.name, str(place), decimal(rank.loading), percent(rank.relevance, 1)]
        for place, rank in enumerate(ranks, 1)
    ]
    return Table("Principal attributes", ["Attribute", "PCA rank", "Loading", "Relevance to class"], rows)


def column_names(data: Dataset, components: Components) -> list[str]:
    return [
        attribute.name if code is None else f"{attribute.name} = {(*data.attribute(attribute.name).labels, '')[code]}"
        for attribute in components.encoder.attributes
        for code in attribute.codes or (None,)
    ]


def loadings_table(data: Dataset, components: Components) -> Table:
    axes = components.axes[:12]
    rows = [["Variance explained", *(percent(share, 1) for share in components.shares[: len(axes)])]]
    rows += [[name, *map(decimal, line)] for name, line in zip(column_names(data, components), axes.T, strict=True)]
    return Table("Loadings", ["", *(f"PC{number + 1}" for number in range(len(axes)))], rows)


def _identifiers(data: Dataset, names: Sequence[str | None]) -> Columns:
    return data.columns([attribute for attribute in data.attributes if attribute.name in names])


def row_map(data: Dataset, kept: Dataset, stand_ins: Ints) -> Columns:
    """Who stands for each row of `data`: a row number in the input, and one in the export."""
    ids = np.append(np.where(kept.row_ids > 0, kept.row_ids, np.nan), np.nan)
    return [
        (Attribute("row"), data.row_ids.astype(np.float64)),
        *_identifiers(data, [data.roles.patient, *data.roles.ignored]),
        (Attribute("represented_by_row"), ids[stand_ins]),
        (Attribute("row_in_export"), np.where(stand_ins < 0, np.nan, stand_ins + 1)),
    ]


def prediction_summary(model: Model, predictions: Predictions) -> str:
    totals = zip(model.outcome.labels, np.bincount(predictions.classes).tolist(), strict=False)
    shares = ", ".join(f"{total:,} as {quoted(label)}" for label, total in totals if total)
    return f"Predicted {counted(len(predictions.classes), 'row')}" + (f": {shares}." if shares else ".")


def prediction_columns(data: Dataset, model: Model, predictions: Predictions) -> Columns:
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
