"""What every reducer is given, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple, cast

import numpy as np

from ..algorithm import Algorithm
from ..arrays import Floats, Ints, Mask
from ..arrays.matrices import Matrix
from ..classify import Classifier, Population, Svm
from ..classify.base import check_learnable
from ..data import Dataset
from ..svm import Kernel

if TYPE_CHECKING:
    from ..tolerance import Profile


def _unchanged(data: Dataset) -> Dataset:
    return data


@dataclass(frozen=True, eq=False)
class Task:
    """Rows to reduce, all with an outcome and a weight, and the classifier that they are meant for."""

    data: Dataset
    classifier: Classifier
    population: Population
    seed: int
    steps: Callable[[Dataset], Dataset] = _unchanged
    """Turns `data` into what the classifier sees, for a reducer that was given raw values."""

    @classmethod
    def of(cls, data: Dataset, classifier: Classifier | None = None, seed: int = 1) -> Task:
        """A task whose population is the rows themselves. The classifier is an SVM by default."""
        data = data.labelled()
        classifier = classifier or Svm()
        return cls(data, classifier, classifier.population(data), seed)

    def settled(self) -> Task:
        """With the classifier's automatic settings decided, on all the training rows."""
        return replace(self, classifier=self.classifier.settled(self.population, self.seed))

    def after_steps(self) -> Task:
        """The same rows, as the classifier sees them."""
        return replace(self, data=self.steps(self.data), steps=_unchanged)

    @cached_property
    def matrix(self) -> Matrix:
        """The rows, encoded as the classifier will see them."""
        return self.population.matrix(self.data)

    @cached_property
    def svm(self) -> Svm:
        """The settings for reducers that train an SVM themselves."""
        svm = cast("Svm", self.classifier) if self.classifier.is_margin_based else Svm()
        return svm.settled(self.population, self.seed)

    @property
    def kernel(self) -> Kernel:
        return self.svm.kernel_for(self.population)

    def random(self) -> np.random.Generator:
        """A new generator, which gives the same numbers at every call."""
        return np.random.default_rng(self.seed)


class Epoch(NamedTuple):
    """The training set at one stage of a tree's growth."""

    nodes: Ints
    classes: Ints
    marked: Mask
    """The nodes that the method picked out to grow."""


@dataclass(frozen=True, eq=False)
class Trace:
    """A tree and its growth, for looking at. Arrays have an entry per node."""

    parent: Ints
    vectors: Floats
    as_rows: Callable[[Floats], Floats] | None
    """Turns vectors into rows of the encoded matrix."""
    weight: Floats
    distortion: Floats
    epochs: tuple[Epoch, ...]
    mark: str
    """What the marked nodes are, in words."""


@dataclass(frozen=True, eq=False)
class Reduction:
    """The kept rows with their weights, and how they relate to the rows that came in."""

    data: Dataset
    stand_ins: Ints
    """For each row that came in, the kept row that stands for it, or -1."""
    notes: tuple[str, ...] = ()
    trace: Trace | None = field(default=None, repr=False)
    chosen_by: Reducer | None = None
    """What really chose the rows, where a reducer settled its own size or gave way to another."""
    kept: Ints | None = None
    """Where each kept row was among those that came in, if they are real rows."""
    motion: tuple[Dataset, ...] = field(default=(), repr=False)
    """For a reducer that moves rows, the kept rows at each stage of their way, for looking at."""

    def noting(self, *notes: str) -> Reduction:
        """A copy with further notes for the user."""
        return replace(self, notes=(*self.notes, *notes))


@dataclass(kw_only=True)
class Reducer(Algorithm, ABC):
    """The settings of a method that shrinks a training set. A subclass implements `_reduce`."""

    keeps_distribution: ClassVar[bool] = False
    """Whether the weighted rows still describe the population, as Naive Bayes and the RBF network need."""
    reads_raw_values: ClassVar[bool] = False
    """Whether it must run before steps such as scaling, which change what the values mean."""

    @property
    def consults_classifier(self) -> bool:
        """Whether its rows depend on the classifier's settings, which must then be decided first."""
        return False

    @property
    def tolerances(self) -> Profile | None:
        """The expert's tolerances, for a reducer that takes them. It has them as its parameter `profile`."""
        return None

    @property
    def description(self) -> str:
        """What tables and headings call it."""
        return self.spec

    def reduce(self, task: Task) -> Reduction:
        """Shrink the task's rows. The result records what reduced it, and for which classifier."""
        check_learnable(task.data)
        if self.consults_classifier:
            task = task.settled()
        reduction = self._reduce(task)
        reduced_by = self.spec
        if task.data.reduced_by:
            reduced_by = f"{task.data.reduced_by} then {self.spec}"
        reduced_for = task.classifier.spec if self.consults_classifier else task.data.reduced_for
        kept = replace(reduction.data, reduced_by=reduced_by, reduced_for=reduced_for)
        return replace(reduction, data=kept)

    @abstractmethod
    def _reduce(self, task: Task) -> Reduction:
        """Choose the rows. The task has at least two classes."""
