"""What every classifier provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from .. import svm
from ..algorithm import Algorithm
from ..arrays import Floats, Ints
from ..data import Dataset, Encoder, Scale
from ..errors import InputError, quoted
from ..matrices import Matrix


class Predictor(Protocol):
    def scores(self, data: Dataset) -> Floats:
        """A score per row and class, highest for the predicted class."""


class Fitted(NamedTuple):
    predictor: Predictor
    notes: tuple[str, ...] = ()


class Population:
    """All the training rows, as the frame of reference for any subset of them.

    A reduced set has other means and spreads. Scaled by its own, it would be fitted with another kernel
    than the one that it was chosen for.
    """

    def __init__(self, data: Dataset, scale: Scale) -> None:
        self.data, self.scale = data, scale

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.fit(self.data, self.scale)

    @cached_property
    def _matrix(self) -> Matrix:
        return self.encoder.transform(self.data)

    def matrix(self, data: Dataset) -> Matrix:
        return self._matrix if data is self.data else self.encoder.transform(data)

    @cached_property
    def gamma(self) -> float:
        return svm.scale_gamma(self._matrix, self.data.weights)


@dataclass(kw_only=True)
class Classifier(Algorithm, ABC):
    gives_probabilities: ClassVar[bool] = True
    """Whether the scores are log-probabilities as they stand."""

    def fit(self, data: Dataset, population: Population | None = None, seed: int = 1) -> Fitted:
        """Learn from `data`, which may be a reduction of the population's rows."""
        data = data.labelled()
        check_learnable(data)
        return self._fit(data, population or self.population(data), seed)

    def population(self, data: Dataset) -> Population:
        return Population(data, "standard")

    def tuned(self, data: Dataset, seed: int) -> "Classifier":
        """The same, with any setting that is left to a search settled on these rows."""
        return self

    @abstractmethod
    def _fit(self, data: Dataset, population: Population, seed: int) -> Fitted: ...


def check_learnable(data: Dataset) -> None:
    """Raise an error that says why, if no classifier can be trained on these rows."""
    present = np.flatnonzero(data.class_weights())
    if not len(present):
        raise InputError(f"There are no rows with a value of the outcome {quoted(data.outcome.name)}.")
    if len(present) == 1:
        raise InputError(
            f"Every training row has the class {quoted(data.outcome.labels[present[0]])}. "
            "A classifier needs at least two classes."
        )
    data.require_predictors()


def accuracy_of(predicted: Ints, data: Dataset, balanced: bool = False) -> float:
    """The weighted share of rows predicted rightly; if `balanced`, the mean of that share over classes."""
    totals = data.class_weights()
    right = np.bincount(data.classes, data.weights * (predicted == data.classes), len(totals))
    return float((right[totals > 0] / totals[totals > 0]).mean() if balanced else right.sum() / totals.sum())
