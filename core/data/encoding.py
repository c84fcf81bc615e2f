"""A Dataset's predictors as a matrix of numbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .. import limits
from ..arrays import Floats
from ..errors import InputError
from .dataset import Attribute, Dataset, Kind

Scale = Literal["standard", "minmax", "none"]

MOST_LABEL_COLUMNS = 128
"""A nominal attribute with more labels has columns for its commonest only; the rest are all zeros."""


@dataclass(frozen=True)
class EncodedAttribute:
    name: str
    fill: float
    """Stands in for a missing value: the mean, or the commonest label."""
    offset: float = 0.0
    spread: float = 1.0
    codes: tuple[int, ...] | None = None
    """For a nominal attribute, the labels that have a column."""

    @property
    def width(self) -> int:
        return 1 if self.codes is None else len(self.codes)


@dataclass(frozen=True)
class Encoder:
    """Fills missing values, scales numbers, and gives each label a 0/1 column (one column for two labels)."""

    attributes: tuple[EncodedAttribute, ...]

    @classmethod
    def fit(cls, data: Dataset, scale: Scale = "standard") -> Encoder:
        if not data.predictors:
            raise InputError("There is nothing to learn from: every attribute is text, ignored or the outcome.")
        fitted = (fit_attribute(a, data.column(a.name), data.weights, scale) for a in data.predictors)
        encoder = cls(tuple(fitted))
        limits.ENCODED_COLUMNS.check(encoder.width)
        return encoder

    @property
    def width(self) -> int:
        return sum(attribute.width for attribute in self.attributes)

    def owners(self) -> list[str]:
        """For each column of the matrix, the attribute that it came from."""
        return [attribute.name for attribute in self.attributes for _ in range(attribute.width)]

    def transform(self, data: Dataset, dtype: type[np.floating[Any]] = np.float64) -> Floats:
        limits.ENCODED_CELLS.check(len(data) * self.width)
        matrix = np.empty((len(data), self.width), dtype, order="F")
        columns = iter(matrix.T)
        for attribute in self.attributes:
            values = data.column(attribute.name)
            if (missing := np.isnan(values)).any():
                values = np.where(missing, attribute.fill, values)
            if attribute.codes is None:
                np.divide(values - attribute.offset, attribute.spread, out=next(columns), casting="same_kind")
            else:
                for code in attribute.codes:
                    np.equal(values, code, out=next(columns), casting="unsafe")
        return matrix


def fit_attribute(attribute: Attribute, values: Floats, weights: Floats, scale: Scale) -> EncodedAttribute:
    if (missing := np.isnan(values)).any():
        values, weights = values[~missing], weights[~missing]
    if attribute.kind is Kind.NOMINAL:
        totals = np.bincount(values.astype(np.intp), weights, max(1, len(attribute.labels)))
        commonest = np.argsort(-totals, kind="stable")[:MOST_LABEL_COLUMNS]
        codes = (1,) if len(totals) == 2 else tuple(sorted(commonest.tolist()))
        return EncodedAttribute(attribute.name, float(commonest[0]), codes=codes)
    low, high = (float(values.min()), float(values.max())) if weights.any() else (0.0, 0.0)
    if low == high:  # Nothing was learned from it, so no later value of it may count.
        return EncodedAttribute(attribute.name, low, low, np.inf)
    # Working in units of the range keeps squares of huge values finite.
    unit, share = high / 2 - low / 2, weights / weights.sum()
    mean = float((values * share).sum())
    if scale == "standard":
        deviation = unit * float(np.sqrt((np.square((values - mean) / unit) * share).sum()))
        return EncodedAttribute(attribute.name, mean, mean, deviation or unit)
    if scale == "minmax":
        return EncodedAttribute(attribute.name, mean, low, high - low)
    return EncodedAttribute(attribute.name, mean)
