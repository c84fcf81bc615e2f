"""A Dataset's predictors as a matrix of numbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..arrays import Array, Floats, Ints
from ..arrays.matrices import Matrix, SparseMatrix, dense, is_wide
from ..runtime import limits
from ..runtime.parallel import cache_sized, parallel_map
from .dataset import Attribute, Dataset, Kind
from .storage import SparseStorage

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
        data.require_predictors()
        fitted = (_fitted(a, *data.weighted_column(a.name), scale) for a in data.predictors)
        return cls(tuple(fitted))

    @property
    def width(self) -> int:
        return sum(attribute.width for attribute in self.attributes)

    def owners(self) -> list[str]:
        """For each column of the matrix, the attribute that it came from."""
        return [attribute.name for attribute in self.attributes for _ in range(attribute.width)]

    def transform(self, data: Dataset) -> Matrix:
        plan = [
            (data.index(a.name), a.fill, a.offset, a.spread, code) for a in self.attributes for code in a.codes or (-1,)
        ]
        sources, *settings = map(np.array, zip(*plan, strict=True))
        storage = data.storage
        if isinstance(storage, SparseStorage):
            sparse = _sparsely_encoded(storage.matrix[:, sources], settings)
            return sparse if is_wide(self.width) else dense(sparse)
        limits.ENCODED_CELLS.check(len(data) * self.width)
        matrix = np.empty((len(data), self.width))

        def encode(rows: slice) -> None:
            matrix[rows] = _encoded(storage.window(rows).T[sources], *settings).T

        parallel_map(encode, cache_sized(*matrix.shape))
        return matrix


def _encoded(cells: Floats, fill: Floats, offset: Floats, spread: Floats, code: Ints) -> Floats:
    """Encode each line of `cells` in place, by its entry in the settings. A number's code is -1."""
    numeric = code < 0
    np.copyto(cells, fill[:, None], where=np.isnan(cells))
    scaled = (cells[numeric] - offset[numeric, None]) / spread[numeric, None]
    np.equal(cells, code[:, None], out=cells, casting="unsafe")
    cells[numeric] = scaled
    return cells


def _sparsely_encoded(columns: Any, settings: list[Array]) -> SparseMatrix:
    rows = columns.tocsr()
    rows.data = _encoded(rows.data[:, None], *(each[rows.indices] for each in settings))[:, 0]
    return SparseMatrix.of(rows, _encoded(np.zeros((rows.shape[1], 1)), *settings)[:, 0])


def _fitted(attribute: Attribute, values: Floats, weights: Floats, scale: Scale) -> EncodedAttribute:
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
