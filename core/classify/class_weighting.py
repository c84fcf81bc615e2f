"""What the classifiers that can weight their classes share."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np

from ..algorithm import Names, option
from ..arrays import Floats, Ints
from ..data import Dataset
from ..errors import quoted
from .base import Classifier
from .label_weights import class_factors, for_every_class, read_weights
from .tuning import Aim
from .validation import has_rare_class

ClassWeight = Literal["auto", "none", "balanced"]


def class_weight_option() -> Any:
    return option("auto", "Class weights", "balanced makes every class count equally. auto does so if a class is rare.")


def label_weights_option() -> Any:
    return option(
        (), "Weight per label", "Such as yes:5, to make a missed yes cost as much as five other errors.", advanced=True
    )


class ClassWeighting(Classifier):
    """A subclass declares the two options itself, so that they can follow its more important ones."""

    class_weight: ClassWeight
    label_weights: Names

    def __post_init__(self) -> None:
        super().__post_init__()
        read_weights(self.label_weights)

    @property
    def balances_classes(self) -> bool:
        return self.class_weight == "balanced"

    def plain(self) -> Self:
        return self.replace(class_weight="none") if self.class_weight == "auto" else self

    def class_weighted(self, classes: Ints, weights: Floats) -> Floats:
        """The rows' weights, after any balancing of the classes and then any weights per label."""
        if self.balances_classes:
            totals = np.bincount(classes, weights)
            weights = weights * (totals.sum() / np.count_nonzero(totals) / totals[classes])
        return weights * class_factors(self.label_weights)[classes] if self.label_weights else weights

    def choices_made(self, settled: Sequence[Classifier], data: Dataset) -> list[str]:
        if self.class_weight != "auto" or not any(each.balances_classes for each in settled):
            return []
        totals = data.class_weights()
        rarest = int(np.where(totals > 0, totals, np.inf).argmin())
        percentage = 100 * totals[rarest] / totals.sum()
        return [
            f"The class {quoted(data.outcome.labels[rarest])} is rare ({percentage:.2g}%), "
            "so the classes were balanced to count equally."
        ]

    def _with_weights_settled(self, data: Dataset) -> Self:
        class_weight = self.class_weight
        if class_weight == "auto":
            class_weight = "balanced" if has_rare_class(data) and not self.label_weights else "none"
        return self.replace(class_weight=class_weight, label_weights=for_every_class(self.label_weights, data.outcome))

    def _factor_by_class(self, data: Dataset) -> Floats:
        """What settled settings multiply each class's weights by. It is 0 for a class that has no rows."""
        totals = data.class_weights()
        present = np.flatnonzero(totals)
        factors = np.zeros(len(totals))
        factors[present] = self.class_weighted(present, totals[present]) / totals[present]
        return factors

    @property
    def _aim(self) -> Aim:
        return Aim(self.balances_classes, class_factors(self.label_weights) if self.label_weights else None)


def vote_scores(votes: Floats, doubt: Floats | float, is_possible: Any) -> Floats:
    """The logarithm of each class's share of the votes, plus `doubt`, so that no class is ruled out by a few rows."""
    return np.where(is_possible, np.log(votes / votes.sum(axis=1, keepdims=True) + doubt), -np.inf)
