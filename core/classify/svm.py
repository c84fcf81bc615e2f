"""The support vector machine, on a Dataset."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from .. import svm
from ..algorithm import Names, Registry, option
from ..arrays import Floats, Ints
from ..arrays.matrices import Matrix
from ..data import Dataset, Kind, Scale
from ..data.frame import Frame
from ..data.storage import SparseStorage
from ..data.word_columns import has_weighted_words, is_documents
from ..errors import InputError
from ..scoring.held_out import effective_count, patients_of
from ..svm import Kernel, KernelName
from .base import Classifier, FitResult, Population, Predictor
from .class_weighting import ClassWeight, ClassWeighting, class_weight_option, label_weights_option
from .svm_predictor import SvmPredictor
from .tuning import best_candidate, can_tune, what_tuning_chose

NOT_CONVERGED = "The SVM solver stopped before it converged. Scale the attributes, or lower C or the degree."

_ROUGH_TOLERANCE = 0.1
"""Half of a fit's time goes into the last two digits, which move few decisions."""
_ROUGH_ROWS = 2000
"""A smaller fit is quick as it is, and a few decisions can sway its score."""


# What tuning tries, from smooth to flexible: C for rows of unit weight, and gamma as a multiple of gamma=scale.
_CANDIDATES: dict[str, tuple[tuple[float, float], ...]] = {
    "rbf": ((4, 1 / 16), (1, 1 / 4), (64, 1 / 16), (1, 1), (16, 1 / 4), (16, 1), (16, 4)),
    "poly": ((1 / 4, 1), (1, 1), (4, 1)),
    "linear": ((1 / 2, 1), (2, 1), (8, 1), (32, 1)),
}
_EXTREMES = {"rbf": ((16, 16), (16, 64)), "poly": ((16, 1), (64, 1)), "linear": ((128, 1), (512, 1))}
# For documents, the first is the customary linear SVM with C = 1, which any other has to beat.
_DOCUMENT_CANDIDATES: dict[str, tuple[tuple[float, float], ...]] = {
    "rbf": ((8, 1 / 16), (1, 1 / 16), (64, 1 / 16), (4, 1)),
    "linear": ((1, 1), (1 / 8, 1), (8, 1)),
}


@dataclass(kw_only=True)
class Svm(ClassWeighting):
    """Separates the classes by the widest possible margin.

    Many classes are handled one against one. A row's bound is C × its weight.

    Parameters
    ----------
    kernel : {"rbf", "linear", "poly"}, default="rbf"
    C : float or "auto", default="auto"
        The cost of a row inside the margin. "auto" is tuned, or else is 1.
    gamma : float, "scale" or "auto", default="auto"
        How local the kernel is. "scale" is 1 / (columns × variance). "auto" is tuned, or else is "scale".
    degree : int, default=3
    coef0 : float, default=0
        The polynomial kernel is (gamma·x·z + coef0) ** degree.
    scale : {"auto", "standard", "minmax", "none"}, default="auto"
        The scaling of numeric attributes. "auto" standardises them, unless a step has scaled them or the data is
        sparse. In a recipe, it weights word counts by TF-IDF.
    class_weight : {"auto", "none", "balanced"}, default="auto"
        "auto" balances the classes if one weighs less than half as much as the commonest.
    label_weights : tuple of str, default=()
        Such as ("yes:5",): an error on a row of that class costs so many times as much. "auto" then balances nothing.
    tune : bool or "auto", default="auto"
        Whether to choose C and gamma inside the training rows. "auto" does so if neither is given. A value
        that is given is never changed.

    Examples
    --------
    >>> Svm(C=10.0, class_weight="none").spec
    'svm C=10 class_weight=none'
    """

    name = "svm"
    title = "SVM"
    presets: ClassVar = {
        "Weka SMO": "kernel=linear C=1 scale=minmax class_weight=none",
        "scikit-learn SVC": "C=1 gamma=scale class_weight=none",
    }
    holds_rows = True
    is_margin_based = True
    learns_distribution = False

    kernel: KernelName = option("rbf", "Kernel", "The boundary's shape: flat, polynomial, or freely curved.")
    C: float | Literal["auto"] = option(
        "auto", "C", "The cost of a row inside the margin. Higher fits more closely. auto is tuned, or else is 1.",
        above=0,
    )  # fmt: skip
    gamma: float | Literal["auto", "scale"] = option(
        "auto", "Gamma", "How local the kernel is. scale is 1 / (columns × variance). auto is tuned, or else is scale.",
        above=0, when=("kernel", ("poly", "rbf")),
    )  # fmt: skip
    degree: int = option(3, "Degree", "The polynomial's degree.", least=1, most=10, when=("kernel", ("poly",)))
    coef0: float = option(0.0, "Constant", "Added to gamma·x·z before the power.", when=("kernel", ("poly",)))
    scale: Literal["auto"] | Scale = option(
        "auto", "Scaling", "How numbers are brought to one scale. auto is standard, except for scaled or sparse data.",
        advanced=True,
    )  # fmt: skip
    class_weight: ClassWeight = class_weight_option()
    label_weights: Names = label_weights_option()
    tune: bool | Literal["auto"] = option(
        "auto", "Tune", "Choose C and gamma inside the training rows, where not given. auto does so if neither is.",
        advanced=True,
    )  # fmt: skip

    @property
    def weights_words(self) -> bool:
        return self.scale == "auto"

    @property
    def _tuned_names(self) -> list[str]:
        names = ["C"] if self.kernel == "linear" else ["C", "gamma"]
        open_names = [name for name in names if getattr(self, name) == "auto"]
        wanted = open_names == names if self.tune == "auto" else self.tune
        return open_names if wanted else []

    def population(self, data: Dataset) -> Population:
        if self.scale != "auto":
            return Population(data, self.scale)
        frame = Frame.of(data)
        return Population(data, frame.scale if frame else _automatic_scale(data))

    def after_scaling(self, into_components: bool) -> Svm:
        # Standardising each component would make the faintest, which are noise, as loud as the first.
        if self.scale == "auto" or (into_components and self.scale == "standard"):
            return self.replace(scale="none")
        return self

    def plain(self) -> Svm:
        return (
            super()
            .plain()
            .replace(
                scale="standard" if self.scale == "auto" else self.scale,
                tune=False if self.tune == "auto" else self.tune,
            )
        )

    def settled(self, population: Population, seed: int) -> Svm:
        data = population.data
        intended = _intended_for(data)
        weighted = self
        if intended and self.class_weight == "auto" and not self.label_weights:
            # The kept rows' classes need not be in proportion.
            weighted = self.replace(class_weight=intended.class_weight, label_weights=intended.label_weights)
        untuned = weighted._with_weights_settled(data).replace(
            C=1.0 if self.C == "auto" else self.C,
            gamma="scale" if self.gamma == "auto" else self.gamma,
            scale=population.scale,
            tune="auto",
        )
        if intended and intended.kernel == self.kernel:  # Reduced rows are no sample to tune on.
            left_open = [name for name in ("C", "gamma") if getattr(self, name) == "auto"]
            return untuned.replace(**{name: getattr(intended, name) for name in left_open})
        if not (self._tuned_names and can_tune(data)):
            return untuned
        return self._tuned(untuned, population, seed)

    def _tuned(self, untuned: Svm, population: Population, seed: int) -> Svm:
        data = population.data
        aim = untuned._aim
        if self.kernel in _DOCUMENT_CANDIDATES and is_documents(data):
            candidates = self._candidates(_DOCUMENT_CANDIDATES[self.kernel], untuned, population)
            return best_candidate(candidates, [], population, aim._replace(retrieval=True), seed)
        ladder = list(_CANDIDATES[self.kernel])
        if untuned.balances_classes and (share := _effective_share(data)) < 0.5:
            # Balancing raises a rare row's cost many times over, so the smoothest is not smooth enough.
            cost, factor = ladder[0]
            ladder.insert(0, (cost * max(share, 1 / 16), factor))
        candidates = self._candidates(ladder, untuned, population)
        extremes = self._candidates(_EXTREMES[self.kernel], untuned, population)
        return best_candidate(candidates, extremes, population, aim, seed)

    def pinned(self, population: Population) -> Svm:
        if self.kernel == "linear":
            return self
        return self.replace(gamma=self.kernel_for(population).gamma)

    def _candidates(self, ladder: Sequence[tuple[float, float]], untuned: Svm, population: Population) -> list[Svm]:
        data = population.data
        # Survey weights and repeated visits multiply a patient's pull, but add no information.
        unit_cost = (patients_of(data).max() + 1) / data.weights.sum()
        if self.kernel == "linear":  # It has no gamma to absorb the attributes' scale.
            unit_cost *= population.gamma
        candidates = {}
        for cost, factor in ladder:
            values = {"C": cost * unit_cost, "gamma": factor * population.gamma}
            candidate = untuned.replace(**{name: float(f"{values[name]:.2g}") for name in self._tuned_names})
            candidates[candidate.spec] = candidate
        return list(candidates.values())

    def choices_made(self, settled: Sequence[Classifier], data: Dataset) -> list[str]:
        models = [each for each in settled if isinstance(each, Svm)]
        if sentences := self._compared_with_intended(models, data):
            return sentences
        return super().choices_made(models, data) + what_tuning_chose("the SVM", self._tuned_names, models, data)

    def _compared_with_intended(self, models: Sequence[Svm], data: Dataset) -> list[str]:
        if not (intended := _intended_for(data)):
            return []
        population = self.population(data)
        if all(each.pinned(population) == intended.pinned(population) for each in models):
            return [f"The rows were reduced for '{intended.spec}', which was used again."]
        return [f"The rows were reduced for '{intended.spec}', and may do worse with '{models[0].spec}'."]

    def kernel_for(self, population: Population) -> Kernel:
        if self.kernel == "linear":
            return Kernel("linear")
        gamma = population.gamma if isinstance(self.gamma, str) else self.gamma
        return Kernel(self.kernel, gamma, self.degree, self.coef0)

    def with_weights_in_rows(self, kept: Dataset) -> Dataset:
        """Reduced rows that bear the classes' weights themselves, for a tool that takes only rows' weights."""
        weights = self.class_weighted(kept.classes, kept.weights)
        if not self.label_weights:  # Balancing them again changes nothing.
            return replace(kept, weights=weights)
        unweighted = self.replace(class_weight="none", label_weights=())
        return replace(kept, weights=weights, reduced_for=unweighted.spec)

    def problem(self, matrix: Matrix, classes: Ints, weights: Floats, kernel: Kernel) -> tuple[svm.Problem, Ints]:
        """The problem that these settled settings pose, and the classes that it has rows of."""
        present = np.flatnonzero(np.bincount(classes, weights))
        costs = float(self.C) * self.class_weighted(classes, weights)
        return svm.Problem(matrix, np.searchsorted(present, classes), len(present), costs, kernel), present

    def rough_fit(self, data: Dataset, population: Population, seed: int) -> Predictor:
        if len(data) < _ROUGH_ROWS:
            return super().rough_fit(data, population, seed)
        return self._fit(data, population, seed, _ROUGH_TOLERANCE).predictor

    def _fit(self, data: Dataset, population: Population, seed: int, tolerance: float = 1e-3) -> FitResult:
        settled = self.settled(population, seed)
        kernel = settled.kernel_for(population)
        problem, present = settled.problem(population.matrix(data), data.classes, data.weights, kernel)
        solution = problem.train(svm.SolverOptions(tolerance))
        predictor = SvmPredictor(population.encoder, solution.machine, present, len(data.outcome.labels))
        return FitResult(predictor, () if solution.converged else (NOT_CONVERGED,))


def _intended_for(data: Dataset) -> Svm | None:
    """The SVM that a reduced file was made for."""
    with suppress(InputError):
        intended = Registry("classifier", Svm).parse(data.reduced_for)
        if intended.C != "auto" and intended.gamma != "auto":
            return intended
    return None


def _automatic_scale(data: Dataset) -> Scale:
    """Standardising sparse data would make its rarest words its loudest. Such numbers go from 0 to 1 instead."""
    if not isinstance(data.storage, SparseStorage) or has_weighted_words(data):  # No scaling touches those.
        return "standard"
    numbers = [data.index(each.name) for each in data.predictors if each.kind is not Kind.NOMINAL]
    # Values that are small already, such as TF-IDF, were scaled with more care than a range could.
    return "minmax" if (np.abs(data.storage.matrix[:, numbers].data) > 1).any() else "none"


def _effective_share(data: Dataset) -> float:
    """The effective number of rows once the classes are balanced, as a share of all the rows."""
    return effective_count(data.weights / data.class_weights()[data.classes]) / effective_count(data.weights)
