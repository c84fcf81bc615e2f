"""The support vector machine, on a Dataset."""

from dataclasses import dataclass
from itertools import product
from typing import ClassVar, Literal

import numpy as np

from .. import svm
from ..algorithm import option
from ..arrays import Floats, Ints
from ..data import Dataset, Encoder, Scale
from ..data.splits import folds, sample_of
from ..matrices import Matrix
from ..progress import part
from ..svm import Kernel, KernelName
from .base import Classifier, Fitted, Population, accuracy_of

NOT_CONVERGED = "The SVM solver stopped before it converged. Scale the attributes, or lower C or the degree."

_TUNING_ROWS = 6000
_CS = (1.0, 0.1, 10.0, 100.0)
_GAMMA_FACTORS = (1.0, 0.25, 0.0625, 4.0)


@dataclass(frozen=True, eq=False)
class SvmPredictor:
    encoder: Encoder
    machine: "svm.Machine"
    trained: Ints
    """The classes that had rows, which are the machine's."""
    class_count: int

    def scores(self, data: Dataset) -> Floats:
        scores = np.full((len(data), self.class_count), -np.inf)
        scores[:, self.trained] = self.machine.scores(self.encoder.transform(data))
        return scores


@dataclass(kw_only=True)
class Svm(Classifier):
    """Separates the classes by the widest possible margin.

    Many classes are handled one against one. A row's bound is C × its weight.
    """

    name = "svm"
    title = "SVM"
    presets: ClassVar = {"Weka SMO": "kernel=linear C=1 scale=minmax"}
    gives_probabilities = False

    kernel: KernelName = option("rbf", "Kernel", "The boundary's shape: flat, polynomial, or freely curved.")
    C: float = option(1.0, "C", "The cost of a row inside the margin. Higher fits more closely.", above=0)
    gamma: float | Literal["scale"] = option(
        "scale", "Gamma", "How local the kernel is. scale is 1 / (columns × variance).",
        above=0, when=("kernel", ("poly", "rbf")),
    )  # fmt: skip
    degree: int = option(3, "Degree", "The polynomial's degree.", least=1, most=10, when=("kernel", ("poly",)))
    coef0: float = option(0.0, "Constant", "Added to gamma·x·z before the power.", when=("kernel", ("poly",)))
    scale: Scale = option("standard", "Scaling", "How numeric attributes are brought to one scale.")
    class_weight: Literal["none", "balanced"] = option(
        "none", "Class weights", "balanced makes every class count equally, however rare."
    )
    tune: bool = option(False, "Tune C and gamma", "Search for them by cross-validation inside the training rows.")

    def population(self, data: Dataset) -> Population:
        return Population(data, self.scale)

    def kernel_for(self, population: Population) -> Kernel:
        if self.kernel == "linear":
            return Kernel("linear")
        gamma = population.gamma if self.gamma == "scale" else self.gamma
        return Kernel(self.kernel, gamma, self.degree, self.coef0)

    def problem(self, matrix: Matrix, classes: Ints, weights: Floats, kernel: Kernel) -> tuple["svm.Problem", Ints]:
        """The problem that these settings pose, and the classes that it has rows of."""
        totals = np.bincount(classes, weights)
        present, costs = np.flatnonzero(totals), self.C * weights
        if self.class_weight == "balanced":
            costs = costs * (totals.sum() / len(present) / totals[classes])
        return svm.Problem(matrix, np.searchsorted(present, classes), len(present), costs, kernel), present

    def _fit(self, data: Dataset, population: Population, seed: int) -> Fitted:
        if self.tune:
            return self.tuned(population.data, seed)._fit(data, population, seed)
        problem, present = self.problem(
            population.matrix(data), data.classes, data.weights, self.kernel_for(population)
        )
        training = problem.train()
        predictor = SvmPredictor(population.encoder, training.machine, present, len(data.outcome.labels))
        return Fitted(predictor, () if training.converged else (NOT_CONVERGED,))

    def tuned(self, data: Dataset, seed: int) -> "Svm":
        if not self.tune:
            return self
        random, plain = np.random.default_rng(seed), self.but(tune=False)
        data = sample_of(data, _TUNING_ROWS, random)
        gamma = self.population(data).gamma
        gammas = [self.gamma] if self.kernel == "linear" else [float(f"{gamma * f:.3g}") for f in _GAMMA_FACTORS]
        candidates = [plain.but(C=C, gamma=gamma) for C, gamma in product(_CS, gammas)]
        predicted = np.tile(data.classes, (len(candidates), 1))
        for number, (train, test) in enumerate(folds(data, 3, random)):
            population, tested = self.population(data.take(train)), data.take(test)
            if population.data.classes_present() > 1:
                with part("Tuning C and gamma", number, 3):
                    for row, candidate in zip(predicted, candidates, strict=True):
                        fitted = candidate.fit(population.data, population)
                        row[test] = fitted.predictor.scores(tested).argmax(axis=1)
        return candidates[np.argmax([accuracy_of(row, data, self.class_weight == "balanced") for row in predicted])]
