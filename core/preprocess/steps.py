"""Steps that learn from data, and so are fitted anew on the training rows of every fold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol

import numpy as np

from ..algorithm import Algorithm, option
from ..arrays import Floats, Mask
from ..data import Attribute, Dataset, Encoder, Kind
from ..data.dataset import Column
from ..data.encoding import EncodedAttribute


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


def _missing(data: Dataset, name: str) -> Mask:
    values, _ = data.weighted_column(name)
    return np.isnan(values)


@dataclass(frozen=True)
class Filling:
    """A fitted `Impute`."""

    attributes: tuple[EncodedAttribute, ...]

    def apply(self, data: Dataset) -> Dataset:
        fills = {encoded.name: encoded.fill for encoded in self.attributes if _missing(data, encoded.name).any()}

        def filled(attribute: Attribute, values: Floats) -> Column:
            fill = fills[attribute.name]
            if attribute.kind is Kind.DATE:
                fill = round(fill)
            return attribute, np.where(np.isnan(values), fill, values)

        return data.changed(fills, filled)


@dataclass(kw_only=True)
class Impute(Step):
    """Fills missing values with the mean or the commonest label."""

    name = "impute"
    title = "Fill missing values"
    fills_missing = True

    def fit(self, data: Dataset) -> Filling:
        fitted = Encoder.fit(data, "none").attributes
        # An attribute with no value at all has no mean to fill with, so it stays missing.
        return Filling(tuple(encoded for encoded in fitted if not _missing(data, encoded.name).all()))

    def in_words(self) -> str:
        return "Fill missing values with the mean or commonest label"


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
