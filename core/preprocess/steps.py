"""Steps that learn from data, and so are fitted anew on the training rows of every fold."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, Protocol, Self

import numpy as np

from ..algorithm import Algorithm, Names, option
from ..arrays import Floats, Mask
from ..data import Attribute, Dataset, Encoder, Kind
from ..data.dataset import Column
from ..data.encoding import EncodedAttribute
from ..data.names import unique_names
from ..runtime import limits
from .edits import Remove, Rename
from .relabelling import NO_YES


class Transform(Protocol):
    """What a step has learned, ready to apply to any rows."""

    def apply(self, data: Dataset) -> Dataset: ...


@dataclass(kw_only=True)
class Step(Algorithm, ABC):
    """The settings of a preprocessing method that learns from the training rows."""

    scaling: ClassVar[Literal["attributes", "components"] | None] = None
    """What it leaves on a common scale, if anything."""
    fills_missing: ClassVar[bool] = False

    @abstractmethod
    def fit(self, data: Dataset) -> Transform:
        """Learn from these rows, without changing them."""

    @abstractmethod
    def in_words(self) -> str:
        """What it does, as a line in the list of steps."""


@dataclass(kw_only=True)
class ColumnStep(Step):
    """A step that may name its attributes. It runs after all the edits, even those that were added later."""

    attributes: Names = ()

    def after(self, history: Iterable[Algorithm]) -> Self | None:
        """With its attributes as later edits have renamed them. None if those have removed them all."""
        names = self.attributes
        for edit in history:
            if isinstance(edit, Rename):
                names = tuple(edit.to if name in edit.attributes else name for name in names)
            elif isinstance(edit, Remove):
                names = tuple(name for name in names if name not in edit.attributes)
        return self.replace(attributes=names) if names or not self.attributes else None


def _missing(data: Dataset, name: str) -> Mask:
    values, _ = data.weighted_column(name)
    return np.isnan(values)


@dataclass(frozen=True)
class Filling:
    """A fitted `Impute`."""

    attributes: tuple[EncodedAttribute, ...]
    indicators: Mapping[str, str] = field(default_factory=dict)
    """By attribute, the name of the column that says whether it was missing."""

    def apply(self, data: Dataset) -> Dataset:
        if self.indicators:
            limits.DENSE_CELLS.check(len(data) * len(self.indicators))
            gaps = {new: np.isnan(data.column(old)).astype(float) for old, new in self.indicators.items()}
            data = data.with_added([(Attribute(name, Kind.NOMINAL, NO_YES), rows) for name, rows in gaps.items()])
        fills = {encoded.name: encoded.fill for encoded in self.attributes if _missing(data, encoded.name).any()}

        def filled(attribute: Attribute, values: Floats) -> Column:
            fill = fills[attribute.name]
            if attribute.kind is Kind.DATE:
                fill = round(fill)
            return attribute, np.where(np.isnan(values), fill, values)

        return data.changed(fills, filled)


@dataclass(kw_only=True)
class Impute(Step):
    """Fills missing values with the mean or median, or the commonest label."""

    name = "impute"
    title = "Fill missing values"
    fills_missing = True

    fill: Literal["mean", "median"] = option("mean", "Fill numbers with", "What stands in for a number.", key="with")
    indicators: bool = option(
        False, "Add “was missing” columns", "Add a predictor for each attribute with gaps in the training rows."
    )

    def fit(self, data: Dataset) -> Filling:
        # An attribute with no value at all has no mean to fill with, so it stays missing.
        fitted = [each for each in Encoder.fit(data, "none").attributes if not _missing(data, each.name).all()]
        if self.fill == "median":
            fitted = [each if each.codes else replace(each, fill=_median(data, each.name)) for each in fitted]
        with_gaps = [each.name for each in fitted if self.indicators and _missing(data, each.name).any()]
        names = unique_names([f"{name} was missing" for name in with_gaps], taken=data.positions)
        return Filling(tuple(fitted), dict(zip(with_gaps, names, strict=True)))

    def in_words(self) -> str:
        indicators = ", with a “was missing” indicator for each" if self.indicators else ""
        return f"Fill missing values with the {self.fill} or commonest label{indicators}"


def _median(data: Dataset, name: str) -> float:
    """A row of weight 2 counts as two rows."""
    values, weights = data.weighted_column(name)
    known = ~np.isnan(values)
    # The middle values, from below and from above. They differ if the rows split into two equal halves.
    lower = np.quantile(values[known], 0.5, weights=weights[known], method="inverted_cdf")
    upper = -np.quantile(-values[known], 0.5, weights=weights[known], method="inverted_cdf")
    return float(lower / 2 + upper / 2)


@dataclass(frozen=True)
class Scaling:
    """A fitted `Rescale`."""

    attributes: tuple[EncodedAttribute, ...]

    def apply(self, data: Dataset) -> Dataset:
        scales = {attribute.name: attribute for attribute in self.attributes}

        def scaled(attribute: Attribute, values: Floats) -> Column:
            scale = scales[attribute.name]
            return attribute, (values - scale.offset) / scale.spread

        return data.changed(scales, scaled)


@dataclass(kw_only=True)
class Rescale(Step):
    """Brings numeric attributes to one scale."""

    name = "scale"
    title = "Scale numbers"
    scaling = "attributes"

    to: Literal["standard", "minmax"] = option("standard", "Scale", "Mean 0 and deviation 1, or from 0 to 1.")

    def fit(self, data: Dataset) -> Scaling:
        fitted = Encoder.fit(data, self.to).attributes
        return Scaling(tuple(encoded for encoded in fitted if data.attribute(encoded.name).kind is Kind.NUMERIC))

    def in_words(self) -> str:
        return "Scale numbers to mean 0 and deviation 1" if self.to == "standard" else "Scale numbers from 0 to 1"
