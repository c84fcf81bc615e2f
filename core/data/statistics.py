"""Describing one attribute."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from .dataset import Attribute, Dataset

_MOST_BARS = 24
_CUSTOMARY_CODES = (-9999, -999, -99, -9, -1, 0, 99, 999, 9999)
_LONG_CODES = tuple(
    sign * float(digit * length + ending)
    for sign in (1, -1)
    for digit in "6789"
    for length in range(2, 10)
    for ending in ("", ".9", ".99", "7", "8")
)
"""Such as 888888, 999.9 and 9998. They are so many that one counts only if it is far from all other values."""


@dataclass(frozen=True)
class Statistics:
    missing: int
    distinct: int
    minimum: float = np.nan
    median: float = np.nan
    maximum: float = np.nan
    mean: float = np.nan
    deviation: float = np.nan


def _ascending(values: Floats) -> tuple[Floats, Statistics]:
    """The values that are not missing, and the counts."""
    known = np.sort(values)
    known = known[: np.searchsorted(known, np.nan)]
    distinct = int(np.count_nonzero(known[1:] != known[:-1])) + 1 if len(known) else 0
    return known, Statistics(len(values) - len(known), distinct)


def value_counts(data: Dataset, attribute: Attribute) -> Statistics:
    """Only the numbers of missing and of distinct values."""
    return _ascending(data.column(attribute.name))[1]


def statistics(data: Dataset, attribute: Attribute) -> Statistics:
    known, found = _ascending(data.column(attribute.name))
    if attribute.is_coded or not len(known):
        return found
    median = known[len(known) // 2] / 2 + known[(len(known) - 1) // 2] / 2
    unit = max(-known[0], known[-1]) or 1.0  # Working in these keeps sums of huge values finite.
    scaled = known / unit
    mean = unit * scaled.mean()
    deviation = unit * scaled.std(ddof=1) if len(known) > 1 else np.nan
    return Statistics(found.missing, found.distinct, *map(float, (known[0], median, known[-1], mean, deviation)))


@dataclass(frozen=True, eq=False)
class Histogram:
    counts: Ints
    """A row per series and a column per bar."""
    series: tuple[str, ...]
    edges: Floats
    labels: tuple[str, ...] = ()
    """The bars' names, for an attribute with labels."""
    outside: int = 0
    """Rows with no bar: far outliers, or labels too rare to show."""


def histogram(data: Dataset, attribute: Attribute) -> Histogram:
    values = data.column(attribute.name)
    known = ~np.isnan(values)
    series: tuple[str, ...] = ("all rows",)
    labels: tuple[str, ...] = ()
    classes: Ints = np.zeros(len(data), np.intp)
    if data.has_classes and len(data.attribute(str(data.roles.outcome)).labels) <= 30:
        series = (*data.outcome.labels, "no outcome") if (data.classes < 0).any() else data.outcome.labels
        classes = data.classes % max(1, len(series))
    values = values[known]
    classes = classes[known]
    if attribute.is_coded:
        totals = np.bincount(values.astype(np.intp), minlength=len(attribute.labels))
        shown = np.sort(np.argsort(-totals, kind="stable")[:_MOST_BARS])
        bar_of = np.full(len(totals), -1)
        bar_of[shown] = np.arange(len(shown))
        bars = bar_of[values.astype(np.intp)]
        edges = np.arange(len(shown) + 1) - 0.5
        labels = tuple(attribute.labels[code] for code in shown)
    else:
        edges = _edges(values)
        bars = np.where(values <= edges[-1], np.searchsorted(edges[:-1], values, side="right") - 1, -1)
    inside = bars >= 0
    width = len(edges) - 1
    counts = np.bincount(classes[inside] * width + bars[inside], minlength=len(series) * width)
    return Histogram(counts.reshape(len(series), width), series, edges, labels, int((~inside).sum()))


def _edges(values: Floats) -> Floats:
    if not len(values):
        return np.array([0.0, 1.0])
    values = np.clip(values, -1e300, 1e300)  # Their range must be a number too.
    # A few wild entries, such as a blood pressure of 16020, must not squeeze all others into one bar.
    low, high = np.percentile(values[:: 1 + len(values) // 20_000], [2, 98])
    margin = 2 * (high - low) or np.inf
    values = values[(values >= low - margin) & (values <= high + margin)]
    low = values.min()
    high = values.max()
    if (values % 1 == 0).all() and high - low < 1e6:  # Whole numbers get bars of a whole width.
        step = np.ceil((high - low + 1) / 40)
        return np.asarray(low - 0.5 + step * np.arange((high - low) // step + 2))
    return np.linspace(low, high, 31) if low < high else np.array([low - 0.5, high + 0.5])


def suspected_missing_codes(values: Floats) -> list[float]:
    """Customary codes for "not measured" that stand well apart from the attribute's other values."""
    distinct = np.unique(values[~np.isnan(values)])
    is_customary = np.isin(distinct, _CUSTOMARY_CODES)
    is_long = _is_far_long_code(distinct, is_customary)
    others = distinct[~is_customary & ~is_long]
    if len(others) < 3:
        return []
    margin = 3 * np.median(np.diff(others))
    is_apart = (distinct < others[0] - margin) | (distinct > others[-1] + margin)
    return [float(code) for code in distinct[is_long | (is_customary & is_apart)]]


def _is_far_long_code(distinct: Floats, is_customary: Mask) -> Mask:
    is_long = np.isin(distinct, _LONG_CODES)
    others = distinct[~is_customary & ~is_long]
    if not len(others):
        return np.zeros(len(distinct), bool)
    low, high = np.clip(others[[0, -1]], -1e300, 1e300)  # Their range must be a number too.
    return np.asarray(is_long & ((distinct < low - (high - low)) | (distinct > high + (high - low))))
