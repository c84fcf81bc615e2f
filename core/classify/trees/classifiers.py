"""The settings of a tree and of a forest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ...algorithm import Names, option, redefault
from ...arrays import Floats
from ...data import Dataset, Encoder
from ...runtime.timing import one_off
from ...scoring.held_out import patients_of
from ..base import Classifier, FitResult, Population
from ..class_weighting import ClassWeight, ClassWeighting, class_weight_option, label_weights_option
from ..svm import Svm
from ..tuning import best_candidate, can_tune, what_tuning_chose
from .predictor import TreePredictor

_FEWEST_LEAVES = 4
_USUAL_CANDIDATES = 5
_MOST_CANDIDATES = 12


class _Grown(ClassWeighting):
    """What a tree and a forest share."""

    min_leaf: int
    depth: int | Literal["any"]

    def population(self, data: Dataset) -> Population:
        return Svm().population(data)  # A tree needs no scaling, but the reducers before it do.

    def _grown(
        self,
        data: Dataset,
        population: Population,
        weights: Callable[[np.random.Generator], Floats],
        emphasis: Floats,
        tree_count: int,
        settings: dict[str, Any],
        seed: int,
    ) -> FitResult:
        """For settled settings. The arguments are those of `grow`."""
        with one_off:
            from .growing import grow

        encoder = Encoder(tuple(replace(each, offset=0.0, spread=1.0) for each in population.encoder.attributes))
        # Neither can matter beyond the number of rows, and scikit-learn needs them to fit a C integer.
        depth = None if self.depth == "any" else min(self.depth, len(data))
        settings = settings | {"min_samples_leaf": min(self.min_leaf, len(data)), "max_depth": depth}
        nodes, importances = grow(encoder.transform(data), data.classes, weights, emphasis, tree_count, settings, seed)
        return FitResult(TreePredictor(encoder, nodes, self._factor_by_class(data), importances))


@dataclass(kw_only=True)
class Tree(_Grown):
    """Asks a few yes-or-no questions about the attributes. Its rules can be printed and read.

    It is scikit-learn's CART, with the Gini impurity, grown best split first.

    Parameters
    ----------
    leaves : int, "auto" or "any", default="auto"
        The most leaves. "auto" is tuned inside the training rows, and "any" grows the tree in full.
    class_weight, label_weights
        As for `Svm`.
    min_leaf : int, default=1
        The fewest rows in a leaf, whatever their weights.
    depth : int or "any", default="any"
        The most questions on the way to a leaf.

    Examples
    --------
    >>> Tree(leaves=8).spec
    'tree leaves=8'
    """

    name = "tree"
    title = "Decision tree"

    leaves: int | Literal["auto", "any"] = option(
        "auto", "Leaves", "The most rules. auto is tuned, and any grows the tree in full.", least=2
    )
    class_weight: ClassWeight = class_weight_option()
    label_weights: Names = label_weights_option()
    min_leaf: int = option(1, "Rows in a leaf", "The fewest training rows behind a rule.", least=1, advanced=True)
    depth: int | Literal["any"] = option("any", "Depth", "The most questions in a rule.", least=1, advanced=True)

    def plain(self) -> Tree:
        return super().plain().replace(leaves="any" if self.leaves == "auto" else self.leaves)

    def settled(self, population: Population, seed: int) -> Tree:
        data = population.data
        tree = self._with_weights_settled(data)
        if self.leaves != "auto":
            return tree
        fewest = max(_FEWEST_LEAVES, data.classes_present())
        if not can_tune(data):
            return tree.replace(leaves=2 * fewest)
        sizes = [fewest * 2**step for step in range(_MOST_CANDIDATES)]
        ladder = [tree.replace(leaves=size) for size in sizes if size == fewest or size < len(data) / 2]
        return best_candidate(ladder[:_USUAL_CANDIDATES], ladder[_USUAL_CANDIDATES:], population, tree._aim, seed)

    def choices_made(self, settled: Sequence[Classifier], data: Dataset) -> list[str]:
        tuned = ["leaves"] if self.leaves == "auto" else []
        return super().choices_made(settled, data) + what_tuning_chose("the tree", tuned, settled, data)

    def _fit(self, data: Dataset, population: Population, seed: int) -> FitResult:
        tree = self.settled(population, seed)
        settings = {"max_leaf_nodes": None if isinstance(tree.leaves, str) else min(tree.leaves, len(data))}
        return tree._grown(data, population, lambda _: data.weights, tree._factor_by_class(data), 1, settings, seed)


@dataclass(kw_only=True)
class Forest(_Grown):
    """Averages many trees, each grown on a random sample of the patients. It needs little tuning.

    Parameters
    ----------
    trees : int, default=100
    class_weight, label_weights
        As for `Svm`. They multiply the trees' votes. Weighting the rows would do little, since most leaves are pure.
    features : int or "sqrt", default="sqrt"
        How many encoded columns are drawn for each split.
    min_leaf, depth
        As for `Tree`.

    Examples
    --------
    >>> Forest(trees=500).spec
    'forest trees=500'
    """

    name = "forest"
    title = "Random forest"

    trees: int = option(100, "Trees", "More give steadier scores, and take longer.", least=2, most=5000)
    class_weight: ClassWeight = class_weight_option()
    label_weights: Names = label_weights_option()
    features: int | Literal["sqrt"] = option(
        "sqrt", "Columns per split", "How many are drawn to choose from. sqrt is the square root of their number.",
        least=1, advanced=True,
    )  # fmt: skip
    min_leaf: int = redefault(Tree, "min_leaf", 1)
    depth: int | Literal["any"] = redefault(Tree, "depth", "any")

    def settled(self, population: Population, seed: int) -> Forest:
        return self._with_weights_settled(population.data)

    def _fit(self, data: Dataset, population: Population, seed: int) -> FitResult:
        patients = patients_of(data)
        patient_count = patients.max() + 1

        def bootstrap(random: np.random.Generator) -> Floats:
            """Drawing visits would put nearly every patient in every tree, and make the trees alike."""
            draws = np.bincount(random.integers(patient_count, size=patient_count), minlength=patient_count)
            return np.asarray(data.weights * draws[patients])

        features = self.features if self.features == "sqrt" else min(self.features, population.encoder.width)
        forest = self.settled(population, seed)
        no_emphasis = np.ones(len(data.outcome.labels))
        return forest._grown(data, population, bootstrap, no_emphasis, self.trees, {"max_features": features}, seed)
