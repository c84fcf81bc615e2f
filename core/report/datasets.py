"""Tables that describe data."""

from collections.abc import Collection

import numpy as np

from ..data import Attribute, Dataset, Kind
from ..data.statistics import statistics
from ..errors import counted
from .table import Table, count, percent

_MOST_LISTED = 200


def role_of(data: Dataset, attribute: Attribute) -> str:
    roles = {data.roles.outcome: "outcome", data.roles.patient: "patient id"}
    if attribute.name in data.roles.ignored:
        return roles.get(attribute.name, "ignored")
    return roles.get(attribute.name, "free text" if attribute.kind is Kind.STRING else "")


def overview(data: Dataset) -> str:
    parts = [counted(len(data), "row"), counted(len(data.attributes), "attribute")]
    if data.has_classes:
        parts.append(counted(len(data.attribute(str(data.roles.outcome)).labels), "class", "classes"))
    return ", ".join([*parts, "weighted"] if data.is_weighted else parts)


def attribute_table(data: Dataset, private: Collection[str] = ()) -> Table:
    """The `private` attributes get counts only."""
    rows = []
    for attribute in data.attributes[:_MOST_LISTED]:
        found = statistics(data, attribute)
        ends = [_short(attribute, value) for value in (found.minimum, found.median, found.maximum)]
        if attribute.name in private:
            ends = ["", "", ""]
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
