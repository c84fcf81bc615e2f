"""What every classifier provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from .. import svm
from ..algorithm import Algorithm
from ..arrays import Floats
from ..arrays.matrices import Matrix
from ..data import Dataset, Encoder, Scale
from ..data.frame import Frame
from ..data.text_columns import readable_texts
from ..errors import InputError, listed, quoted


class Predictor(Protocol):
    """What a classifier has learned. It may also be `printout.Printable`."""

    def scores(self, data: Dataset) -> Floats:
        """A score per row and class, highest for the predicted class."""


class FitResult(NamedTuple):
    """A predictor, and anything that the user should know about its training."""

    predictor: Predictor
    notes: tuple[str, ...] = ()


class Population:
    """All the training rows, as the frame of reference for any subset of them.

    A reduced set has other means and spreads. Scaled by its own, it would be fitted with another kernel
    than the one that it was chosen for. So rows that were reduced earlier bring their population's frame.
    """

    def __init__(self, data: Dataset, scale: Scale) -> None:
        self.data = data
        self.scale = scale

    @cached_property
    def inherited(self) -> Frame | None:
        """The frame that the rows brought, if it has the scaling that is asked for."""
        frame = Frame.of(self.data)
        return frame if frame and frame.scale == self.scale else None

    @cached_property
    def encoder(self) -> Encoder:
        return self.inherited.encoder(self.data) if self.inherited else Encoder.fit(self.data, self.scale)

    @property
    def frame(self) -> Frame:
        """What a subset needs, to be encoded as it is here once it is on its own."""
        return Frame(self.scale, self.gamma, {encoded.name: encoded for encoded in self.encoder.attributes})

    def cautions(self) -> list[str]:
        """For rows that were reduced earlier: how far they are now scaled otherwise than when they were tested."""
        if not self.data.reduced_by:
            return []
        if self.inherited is None:
            return ["The reduced rows are scaled by their own values, not as when they were chosen, and may do worse."]
        if unknown := self.inherited.unknown(self.data):
            return [f"The reduced file has no scaling for {listed(unknown)}, so its own rows were used to find one."]
        return []

    @cached_property
    def _matrix(self) -> Matrix:
        return self.encoder.transform(self.data)

    def matrix(self, data: Dataset) -> Matrix:
        """Any rows, encoded with the population's means and spreads."""
        return self._matrix if data is self.data else self.encoder.transform(data)

    @cached_property
    def gamma(self) -> float:
        """The kernel coefficient that gamma="scale" means for these rows."""
        if self.inherited:
            return self.inherited.gamma
        return svm.scale_gamma(self._matrix, self.data.weights)


@dataclass(kw_only=True)
class Classifier(Algorithm, ABC):
    """The settings of a learning method. A subclass implements `_fit`, and overrides what differs for it."""

    holds_rows: ClassVar[bool] = False
    """Whether its predictor contains training rows, so that a saved model is as sensitive as the data."""
    learns_distribution: ClassVar[bool] = True
    """Whether it learns from where all the rows lie, and not only from those near another class."""
    is_margin_based: ClassVar[bool] = False
    """Whether it has the methods of `Svm` by which reducers find its margin: `problem` and `kernel_for`."""
    missing_values: ClassVar[str] = "filled with the training rows' mean or commonest label"
    """What it does with them, for reports."""

    @property
    def balances_classes(self) -> bool:
        """Whether it makes every class count equally, and so is to be judged by balanced accuracy."""
        return False

    @property
    def weights_words(self) -> bool:
        """Whether a recipe should weight word counts by TF-IDF for it, as a method that compares distances needs."""
        return False

    def fit(self, data: Dataset, population: Population | None = None, seed: int = 1) -> FitResult:
        """Learn from `data`, which may be a reduction of the population's rows."""
        data = data.labelled()
        check_learnable(data)
        data.require_predictors()
        return self._fit(data, population or self.population(data), seed)

    def rough_fit(self, data: Dataset, population: Population, seed: int) -> Predictor:
        """Like `fit`, for comparing settings. It may give up precision that would not change their order."""
        return self.fit(data, population, seed).predictor

    def population(self, data: Dataset) -> Population:
        """These rows as a frame of reference, scaled as this classifier needs."""
        return Population(data, "standard")

    def after_scaling(self, into_components: bool) -> Classifier:
        """The same, for numbers that a step has scaled already."""
        return self

    def plain(self) -> Classifier:
        """The same, but with fixed settings in place of the automatic ones that were not asked for."""
        return self

    def settled(self, population: Population, seed: int) -> Classifier:
        """The same, with every setting that is left to the data decided on the population's rows."""
        return self

    def pinned(self, population: Population) -> Classifier:
        """The same settled classifier, with a number for any setting that is still a rule about the population."""
        return self

    def choices_made(self, settled: Sequence[Classifier], data: Dataset) -> list[str]:
        """Sentences that tell the user what `settled` decided, on one or more splits of the data."""
        return []

    @abstractmethod
    def _fit(self, data: Dataset, population: Population, seed: int) -> FitResult:
        """Learn from rows that all have an outcome, among them at least two classes."""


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
    if not data.predictors and not readable_texts(data):  # A recipe can turn text into predictors.
        data.require_predictors()
