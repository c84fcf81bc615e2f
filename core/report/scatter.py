"""Choosing the rows that a scatter plot of two attributes draws, so that it is quick at any size."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..data import Attribute, Dataset, Kind
from ..errors import InputError, counted, quoted

_MOST_POINTS = 5000
_LEAST_OF_ALL_CLASSES = 1500
"""Shared equally among the classes, as the least that a rare one shows."""
_CELLS_PER_SIDE = 64
_MOST_STEPS = 30
"""Whole numbers that span no more, such as a score, are spread out as labels are."""
_JITTER = 0.6
"""How far the rows of one label are spread, as a share of the distance between labels."""
_JITTER_STEPS = (0.7548776662, 0.5698402910)
"""Their multiples fill the unit square evenly, so a row's place depends on its position alone."""


def plottable(data: Dataset) -> list[Attribute]:
    """The predictors first, since a boundary can be drawn on those."""
    chosen = {each.name for each in data.predictors}
    others = (each for each in data.attributes if each.name not in chosen and each.kind is not Kind.STRING)
    return [*data.predictors, *others]


class Span(NamedTuple):
    """An axis that has room for all of an attribute's values."""

    low: float
    high: float
    is_stepped: bool
    """Whether there are so few values that rows would hide each other, unless they are spread out."""

    @classmethod
    def of(cls, data: Dataset, name: str) -> Span:
        attribute = data.attribute(name)
        if attribute.is_coded:
            return cls(-0.5, max(1, len(attribute.labels)) - 0.5, True)
        values = data.column(name)
        low = float(np.fmin.reduce(values, initial=np.inf))
        high = float(np.fmax.reduce(values, initial=-np.inf))
        if low > high:
            return cls(0.0, 1.0, False)
        if high - low <= _MOST_STEPS and low % 1 == 0 and abs(low) < 1e9 and not (values > np.floor(values)).any():
            return cls(low - 0.5, high + 0.5, True)
        margin = 0.04 * high - 0.04 * low or 0.04 * abs(low)
        return cls(low - margin, high + margin, False)

    @property
    def ends(self) -> tuple[float, float]:
        return self.low, self.high


@dataclass(frozen=True, eq=False)
class Scatter:
    """Two attributes of a table, and the rows to draw."""

    data: Dataset
    attributes: tuple[Attribute, Attribute]
    spans: tuple[Span, Span]
    rows: Ints
    missing: int
    """The rows that lack either value, and so have no place."""

    @classmethod
    def of(cls, data: Dataset, x: str, y: str) -> Scatter:
        attributes = (data.attribute(x), data.attribute(y))
        for attribute in attributes:
            if attribute.kind is Kind.STRING:
                raise InputError(f"{quoted(attribute.name)} is free text, which has no place on an axis.")
        spans = (Span.of(data, x), Span.of(data, y))
        cells = _cells(data.column(x), *spans[0].ends)
        cells *= _CELLS_PER_SIDE
        cells += _cells(data.column(y), *spans[1].ends)
        is_missing = np.isnan(cells)
        missing = int(np.count_nonzero(is_missing))
        if len(data) - missing <= _MOST_POINTS:
            return cls(data, attributes, spans, np.flatnonzero(~is_missing), missing)
        sample = _sample(data)
        sample = sample[~is_missing[sample]]
        # A sample misses outliers, so each cell of a grid that it leaves empty shows one of its rows.
        cells[is_missing] = _CELLS_PER_SIDE**2
        codes = cells.astype(np.int16)
        is_empty = np.ones(_CELLS_PER_SIDE**2 + 1, bool)
        is_empty[codes[sample]] = False
        is_empty[-1] = False
        strays = np.flatnonzero(is_empty.take(codes))
        strays = strays[np.unique(codes[strays], return_index=True)[1]]
        return cls(data, attributes, spans, np.union1d(sample, strays), missing)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.data.outcome.labels if self.data.has_classes else ()

    def classes(self, rows: Ints) -> Ints:
        """-1 for a row with no outcome."""
        return self.data.classes[rows] if self.data.has_classes else np.zeros(len(rows), np.intp)

    def points(self, rows: Ints, table: Dataset | None = None) -> Floats:
        """Where these rows are drawn, shaped (rows, 2). They are of the plot's own table, unless another is given."""
        table = self.data if table is None else table
        points = np.column_stack([table.column(attribute.name)[rows] for attribute in self.attributes])
        for axis, span in enumerate(self.spans):
            if span.is_stepped:
                points[:, axis] += _JITTER * (rows * _JITTER_STEPS[axis] % 1 - 0.5)
        return points

    def caption(self) -> str:
        """Where the plot departs from the data."""
        sentences = []
        if len(self.rows) + self.missing < len(self.data):
            sentences.append(
                f"{len(self.rows):,} of {len(self.data):,} rows are drawn: a random sample, with more of any rare "
                "class, and a row for each outlying spot."
            )
        if any(span.is_stepped for span in self.spans):
            sentences.append("Equal values are spread a little apart.")
        if self.missing:
            sentences.append(f"{counted(self.missing, 'row lacks', 'rows lack')} a value, and cannot be drawn.")
        return " ".join(sentences)


def _cells(values: Floats, low: float, high: float) -> Floats:
    """Each value's place among the grid's cells, as a whole number; NaN if it is missing."""
    scale = _CELLS_PER_SIDE / 2 / (high / 2 - low / 2)  # In halves, because the whole range may overflow.
    places = values * scale
    places -= low * scale
    np.floor(places.clip(0, _CELLS_PER_SIDE - 1, out=places), out=places)
    return places


def _sample(data: Dataset) -> Ints:
    """The same rows for any two attributes, so that the eye can follow them."""
    random = np.random.default_rng(0)
    sample = random.choice(len(data), _MOST_POINTS, replace=False)
    if not data.has_classes:
        return sample
    counts = data.class_counts()
    least = _LEAST_OF_ALL_CLASSES // len(counts)
    is_rare = (counts > 0) & (counts * _MOST_POINTS < least * len(data))
    if not is_rare.any():
        return sample
    rare = np.flatnonzero(np.append(is_rare, False).take(data.classes))
    drawn = random.random(len(rare)) * counts[data.classes[rare]] < least
    return np.concatenate([sample, rare[drawn]])
