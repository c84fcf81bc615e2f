"""Table 1: who is in the study, group by group.

Numbers get a median and quartiles, and labels a count and a share of the known values. Two groups also get their
standardised mean difference (SMD), and no p-value, which would say more about the sample's size than about the groups.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..data import Attribute, Dataset, Kind
from ..data.conversion import converted
from ..data.dataset import number_text
from ..data.groups import patient_codes
from ..data.matching import match
from ..data.outcomes import positive_class
from ..data.units import split_unit
from ..errors import InputError, quoted
from .table import INDENT, UNDEFINED, Table, count, decimal, percent

MOST_GROUPS = 12
_MOST_LABELS = 20
_MOST_ATTRIBUTES = 200
_MISSING = "(missing)"
_DAY = 86_400_000
"""In milliseconds."""

Sample = tuple[Floats, Floats]
"""One group's known values of an attribute, and their weights."""


def by_column(data: Dataset, name: str | None = None) -> Table:
    """All rows, and then those with each value of the named attribute: by default, of the outcome."""
    name = name or data.outcome.name
    values = data.column(name)
    if len(np.unique(values[~np.isnan(values)])) > MOST_GROUPS:
        raise InputError(f"{quoted(name)} has more than {MOST_GROUPS} values, which are too many to set side by side.")
    attribute, codes = converted(data.attribute(name), values, Kind.NOMINAL)
    masks = [(label, codes == code) for code, label in enumerate(attribute.labels)]
    groups = [(label, data.take(np.flatnonzero(mask))) for label, mask in masks if mask.any()]
    described = [each for each in _described(data) if each.name != name]
    compared = (groups[0][1], groups[1][1]) if len(groups) == 2 else None
    if np.isnan(codes).any():
        groups.append((_MISSING, data.take(np.flatnonzero(np.isnan(codes)))))
    return _table(f"Characteristics by {name}", described, [("All", data), *groups], compared)


def by_cohort(development: Dataset, validation: Dataset, title: str = "Characteristics by cohort") -> Table:
    """The rows that a model learned from beside those that it was tested on, whose columns are matched by name."""
    described = _described(development)
    patient = development.roles.patient
    ids = [validation.attribute(patient)] if patient in validation.positions and patient else []
    matched = match(validation, [*described, *ids], optional=[each.name for each in described]).data
    matched = matched.with_roles(patient=patient if ids else None, by_prefix=development.roles.by_prefix)
    return _table(title, described, [("Development", development), ("Validation", matched)], (development, matched))


def overall(data: Dataset) -> Table:
    """For data with no classes to go by."""
    return _table("Characteristics", _described(data), [("All", data)], None)


def _described(data: Dataset) -> list[Attribute]:
    """Never an identifier, an ignored column or free text."""
    return [data.outcome, *data.predictors] if data.has_classes else list(data.predictors)


def _table(
    title: str,
    attributes: Sequence[Attribute],
    groups: Sequence[tuple[str, Dataset]],
    compared: tuple[Dataset, Dataset] | None,
) -> Table:
    tables = [data for _, data in groups]
    rows = [["Rows", *(count(len(data)) for data in tables)]]
    if any(data.is_weighted for data in tables):
        rows.append(["Their weight, by which all below is counted", *(count(data.weights.sum()) for data in tables)])
    if all(data.roles.patient for data in tables):
        patients = (np.unique(patient_codes(data), equal_nan=False) for data in tables)
        rows.append(["Patients", *(count(len(ids)) for ids in patients)])
    for attribute in attributes[:_MOST_ATTRIBUTES]:
        lines = _lines(attribute, tables)
        if compared:
            lines[0].append(decimal(_difference(attribute, *compared), ".2f"))
        rows += lines
    header = ["Characteristic", *(name for name, _ in groups), *(["SMD"] if compared else [])]
    if len(attributes) > _MOST_ATTRIBUTES:
        title += f" (the first {_MOST_ATTRIBUTES} of {len(attributes):,})"
    return Table(title, header, [row + [""] * (len(header) - len(row)) for row in rows])


def _with_unit(attribute: Attribute) -> str:
    needs_unit = attribute.unit and not split_unit(attribute.name)[1]
    return f"{attribute.name} ({attribute.unit})" if needs_unit else attribute.name


def _known(attribute: Attribute, data: Dataset) -> Sample:
    values = data.column(attribute.name)
    counts = ~np.isnan(values) & (data.weights > 0)
    return values[counts], data.weights[counts]


def _lines(attribute: Attribute, tables: Sequence[Dataset]) -> list[list[str]]:
    """Each line has a caption, and a cell for each group. Those after the first are indented."""
    name = _with_unit(attribute)
    samples = [_known(attribute, data) for data in tables]
    if attribute.is_coded or _is_flag(samples):
        is_outcome = tables[0].has_classes and attribute.name == tables[0].roles.outcome
        positive = positive_class(tables[0]) if is_outcome else None
        details = _label_lines(attribute.labels if attribute.is_coded else ("0", "1"), samples, positive)
        first = [name, *[""] * len(tables)]
        if len(details) == 1:
            label, *cells = details.pop()
            first = [f"{name}: {label}", *cells]
    else:
        details = []
        first = [f"{name}, median (IQR)", *(_quartiles(attribute, *sample) for sample in samples)]
    gaps = [float(data.weights[np.isnan(data.column(attribute.name))].sum()) for data in tables]
    if any(gaps):
        details.append(
            [_MISSING, *(_share(gap, float(data.weights.sum())) for gap, data in zip(gaps, tables, strict=True))]
        )
    return [first, *([INDENT + caption, *cells] for caption, *cells in details)]


def _is_flag(samples: Sequence[Sample]) -> bool:
    """Quartiles say next to nothing about a column of 0 and 1."""
    return all(np.isin(values, (0, 1)).all() for values, _ in samples)


def _label_totals(sample: Sample, labels: int) -> Floats:
    values, weights = sample
    return np.bincount(values.astype(np.intp), weights, labels).astype(np.float64)


def _label_lines(labels: Sequence[str], samples: Sequence[Sample], positive: int | None) -> list[list[str]]:
    totals = np.array([_label_totals(sample, len(labels)) for sample in samples])
    pooled = totals.sum(axis=0)
    commonest_first = np.argsort(-pooled, kind="stable")[: np.count_nonzero(pooled)]
    if len(labels) == 2 and positive is not None:
        lines = {labels[positive]: totals[:, positive]}
    elif len(commonest_first) <= 2:  # The rarer of two labels implies the other.
        lines = {labels[code]: totals[:, code] for code in commonest_first[-1:]}
    elif len(commonest_first) <= _MOST_LABELS:
        lines = {labels[code]: totals[:, code] for code in np.sort(commonest_first)}
    else:
        shown, rest = np.split(commonest_first, [_MOST_LABELS - 1])
        lines = {labels[code]: totals[:, code] for code in shown}
        lines[f"({len(rest):,} others)"] = totals[:, rest].sum(axis=1)
    return [[label, *map(_share, parts, totals.sum(axis=1), strict=True)] for label, parts in lines.items()]


def _share(part: float, whole: float) -> str:
    return f"{count(part)} ({percent(part / whole, 1)})" if whole else UNDEFINED


def _quartiles(attribute: Attribute, values: Floats, weights: Floats) -> str:
    if not len(values):
        return UNDEFINED
    shares = [0.25, 0.5, 0.75]
    if (weights == weights[0]).all():
        found = np.quantile(values, shares)
    else:
        found = np.quantile(values, shares, weights=weights, method="inverted_cdf")
    if attribute.kind is Kind.DATE:
        low, median, high = (attribute.text(value // _DAY * _DAY) for value in found)
    else:
        low, median, high = (number_text(float(f"{value:.4g}")) for value in found)
    dash = " to " if "-" in low + high else "–"
    return f"{median} ({low}{dash}{high})"


def _difference(attribute: Attribute, first: Dataset, second: Dataset) -> float:
    """The absolute SMD. For labels it is the Mahalanobis distance between their shares, under the mean covariance."""
    samples = [_known(attribute, first), _known(attribute, second)]
    if not all(len(values) for values, _ in samples):
        return np.nan
    if attribute.is_coded:
        one, other = (_label_totals(sample, len(attribute.labels)) / sample[1].sum() for sample in samples)
        return _distance_of_shares(one, other)
    unit = max(np.abs(values).max() for values, _ in samples) or 1.0  # Keeps squares of huge values finite.
    means = []
    variances = []
    for values, weights in samples:
        means.append(np.average(values / unit, weights=weights))
        spread = np.average(np.square(values / unit - means[-1]), weights=weights)
        variances.append(spread if _is_flag(samples) else spread * len(values) / max(1, len(values) - 1))
    gap = abs(means[0] - means[1])
    if np.mean(variances) < 1e-24:  # Each group is constant.
        return 0.0 if gap < 1e-12 else np.nan
    return float(gap / np.sqrt(np.mean(variances)))


def _distance_of_shares(one: Floats, other: Floats) -> float:
    """The covariance is a diagonal matrix less one of rank 1, so Sherman and Morrison's formula inverts it."""
    present = one + other > 0
    contrast = float((np.square(one - other)[present] / (one + other)[present]).sum() / 2)
    return float(2 * np.sqrt(contrast / (1 - contrast))) if contrast < 1 - 1e-12 else np.nan
