"""Steps that learn from data, and so are fitted anew on the training rows of every fold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol

import numpy as np

from ..algorithm import Algorithm, option
from ..arrays import Floats
from ..data import Attribute, Dataset, Encoder, Kind
from ..data.dataset import Column
from ..data.encoding import EncodedAttribute


class Transform(Protocol):
    def apply(self, data: Dataset) -> Dataset: ...


@dataclass(kw_only=True)
class Step(Algorithm, ABC):
    scaling: ClassVar[Literal["attributes", "components"] | None] = None
    """What it leaves on a common scale, if anything."""
    fills_missing: ClassVar[bool] = False

    @abstractmethod
    def fit(self, data: Dataset) -> Transform: ...

    @abstractmethod
    def in_words(self) -> str: ...


@dataclass(frozen=True)
class Filling:
    attributes: tuple[EncodedAttribute, ...]

    def apply(self, data: Dataset) -> Dataset:
        fills = {a.name: a.fill for a in self.attributes if np.isnan(data.weighted_column(a.name)[0]).any()}

        def filled(attribute: Attribute, values: Floats) -> Column:
            fill = round(fills[attribute.name]) if attribute.kind is Kind.DATE else fills[attribute.name]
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
        return Filling(tuple(a for a in fitted if not np.isnan(data.weighted_column(a.name)[0]).all()))

    def in_words(self) -> str:
        return "Fill missing values with the mean or commonest label"


@dataclass(frozen=True)
class Scaling:
    attributes: tuple[EncodedAttribute, ...]

    def apply(self, data: Dataset) -> Dataset:
        scales = {attribute.name: attribute for attribute in self.attributes}
        return data.changed(scales, lambda a, values: (a, (values - scales[a.name].offset) / scales[a.name].spread))


@dataclass(kw_only=True)
class Rescale(Step):
    """Brings numeric attributes to one scale."""

    name = "scale"
    title = "Scale numbers"
    scaling = "attributes"

    to: Literal["standard", "minmax"] = option("standard", "Scale", "Mean 0 and deviation 1, or from 0 to 1.")

    def fit(self, data: Dataset) -> Scaling:
        fitted = Encoder.fit(data, self.to).attributes
        return Scaling(tuple(a for a in fitted if data.attribute(a.name).kind is Kind.NUMERIC))

    def in_words(self) -> str:
        return "Scale numbers to mean 0 and deviation 1" if self.to == "standard" else "Scale numbers from 0 to 1"
