"""A Dataset's predictors as a matrix of numbers."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..arrays import Array, Floats, Ints
from ..arrays.matrices import Matrix, SparseMatrix, dense, is_wide
from ..runtime import limits
from ..runtime.parallel import cache_sized, parallel_map
from .dataset import Attribute, Dataset, Kind
from .storage import SparseStorage
from .word_columns import TF_IDF

Scale = Literal["standard", "minmax", "none"]


MOST_LABEL_COLUMNS = 128
"""A nominal attribute with more labels has columns for its commonest only; the rest are all zeros."""

_NUMERIC = -1
"""Takes the place of a label's code for a column that holds a number."""


@dataclass(frozen=True)
class EncodedAttribute:
    """How one attribute is encoded. A number becomes `(value - offset) / spread`."""

    name: str
    fill: float
    """Stands in for a missing value: the mean, or the commonest label."""
    offset: float = 0.0
    spread: float = 1.0
    codes: tuple[int, ...] | None = None
    """For a nominal attribute, the labels that have a column."""

    @property
    def width(self) -> int:
        """How many columns of the matrix it takes."""
        return 1 if self.codes is None else len(self.codes)


@dataclass(frozen=True)
class Encoder:
    """Fills missing values, scales numbers, and gives each label a 0/1 column (one column for two labels)."""

    attributes: tuple[EncodedAttribute, ...]

    @classmethod
    def fit(cls, data: Dataset, scale: Scale = "standard") -> Encoder:
        data.require_predictors()
        attributes = []
        for attribute in data.predictors:
            values, weights = data.weighted_column(attribute.name)
            attributes.append(_fit_attribute(attribute, values, weights, scale))
        return cls(tuple(attributes))

    @property
    def width(self) -> int:
        return sum(attribute.width for attribute in self.attributes)

    def owners(self) -> list[str]:
        """For each column of the matrix, the attribute that it came from."""
        return [attribute.name for attribute in self.attributes for _ in range(attribute.width)]

    def column_names(self, data: Dataset) -> list[str]:
        """A name for each column of the matrix, such as "age" or "sex = female". `data` has the attributes."""
        names = []
        for attribute in self.attributes:
            if not attribute.codes:
                names.append(attribute.name)
                continue
            labels = data.attribute(attribute.name).labels or ("",)  # With no labels, it still has one column.
            names.extend(f"{attribute.name} = {labels[code]}" for code in attribute.codes)
        return names

    def transform(self, data: Dataset) -> Matrix:
        """The encoded rows. They stay sparse if the data is both sparse and wide."""
        sources, settings = self._column_plan(data)
        storage = data.storage
        if isinstance(storage, SparseStorage):
            sparse = _encode_sparse(storage.matrix[:, sources], settings)
            return sparse if is_wide(self.width) else dense(sparse)
        limits.ENCODED_CELLS.check(len(data) * self.width)
        matrix = np.empty((len(data), self.width))

        def encode(rows: slice) -> None:
            columns = storage.window(rows).T[sources]
            matrix[rows] = _encode_in_place(columns, *settings).T

        parallel_map(encode, cache_sized(*matrix.shape))
        return matrix

    def _column_plan(self, data: Dataset) -> tuple[Ints, list[Array]]:
        """For each column of the matrix: the column of `data` that it reads, and its fill, offset, spread and code."""
        plan = [
            (data.index(attribute.name), attribute.fill, attribute.offset, attribute.spread, code)
            for attribute in self.attributes
            for code in attribute.codes or (_NUMERIC,)
        ]
        sources, *settings = map(np.array, zip(*plan, strict=True))
        return sources, settings


def _encode_in_place(cells: Floats, fill: Floats, offset: Floats, spread: Floats, code: Ints) -> Floats:
    """Encode `cells[i]` by entry i of each setting: scale it if it is numeric, or else compare it with `code[i]`."""
    numeric = code == _NUMERIC
    np.copyto(cells, fill[:, None], where=np.isnan(cells))
    scaled = (cells[numeric] - offset[numeric, None]) / spread[numeric, None]
    # Comparing every cell needs no copy. The numeric ones are then overwritten.
    np.equal(cells, code[:, None], out=cells, casting="unsafe")
    cells[numeric] = scaled
    return cells


def _encode_sparse(columns: Any, settings: list[Array]) -> SparseMatrix:
    """Encode the stored cells, and once for each column the zero that all its other cells hold."""
    rows = columns.tocsr()
    settings_by_cell = [setting[rows.indices] for setting in settings]
    rows.data = _encode_in_place(rows.data[:, None], *settings_by_cell)[:, 0]
    encoded_zeros = _encode_in_place(np.zeros((rows.shape[1], 1)), *settings)[:, 0]
    return SparseMatrix.of(rows, encoded_zeros)


def _fit_attribute(attribute: Attribute, values: Floats, weights: Floats, scale: Scale) -> EncodedAttribute:
    missing = np.isnan(values)
    if missing.any():
        values = values[~missing]
        weights = weights[~missing]
    if attribute.kind is Kind.NOMINAL:
        return _fit_nominal(attribute, values, weights)
    # Scaling each word by itself would undo its weight.
    return _fit_numeric(attribute.name, values, weights, "none" if attribute.unit == TF_IDF else scale)


def _fit_nominal(attribute: Attribute, values: Floats, weights: Floats) -> EncodedAttribute:
    totals = np.bincount(values.astype(np.intp), weights, minlength=max(1, len(attribute.labels)))
    commonest = np.argsort(-totals, kind="stable")[:MOST_LABEL_COLUMNS]
    codes = (1,) if len(totals) == 2 else tuple(sorted(commonest.tolist()))
    return EncodedAttribute(attribute.name, fill=float(commonest[0]), codes=codes)


def _fit_numeric(name: str, values: Floats, weights: Floats, scale: Scale) -> EncodedAttribute:
    low = high = 0.0
    if weights.any():
        low = float(values.min())
        high = float(values.max())
    if low == high:
        # Nothing can be learned from a constant, so an infinite spread turns any later value into 0.
        return EncodedAttribute(name, fill=low, offset=low, spread=np.inf)
    shares = weights / weights.sum()
    mean = float((values * shares).sum())
    if scale == "standard":
        # Working in units of the range keeps squares of huge values finite.
        half_range = high / 2 - low / 2
        relative_variance = (np.square((values - mean) / half_range) * shares).sum()
        deviation = half_range * float(np.sqrt(relative_variance))
        return EncodedAttribute(name, fill=mean, offset=mean, spread=deviation or half_range)
    if scale == "minmax":
        return EncodedAttribute(name, fill=mean, offset=low, spread=high - low)
    return EncodedAttribute(name, fill=mean)
