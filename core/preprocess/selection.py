"""Keeping the predictors that tell most about the class."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import entr

from ..algorithm import option
from ..arrays import Floats, Ints
from ..data import Dataset
from .ranking import bins_of, relevances
from .steps import Step

_MOST_CANDIDATES = 200
"""The search for a subset looks at this many of the most relevant attributes."""
_PATIENCE = 5
"""It ends after this many additions in a row that give no better subset."""
_NEAR_COPY = 0.6
"""A symmetric uncertainty. Hall's merit alone would take a copy of a strong attribute, to give that more say."""


@dataclass(frozen=True)
class Selection:
    """A fitted `Select`."""

    kept: tuple[str, ...]
    """In the order in which they were chosen."""
    dropped: tuple[str, ...]

    def apply(self, data: Dataset) -> Dataset:
        return data.with_columns(data.columns_except(set(self.dropped)))


@dataclass(kw_only=True)
class Select(Step):
    """Keeps the predictors that tell most about the class, and drops the rest.

    A number keeps so many, by information gain. "auto" keeps a subset whose members each tell about the class and
    little about each other: Hall's correlation-based feature selection (CFS), searched forwards.
    """

    name = "select"
    title = "Select attributes"

    count: int | Literal["auto"] = option(
        "auto", "Attributes to keep", "The best so many. auto finds a subset that does not repeat itself.", least=1
    )

    def fit(self, data: Dataset) -> Selection:
        data = data.labelled()
        names = [attribute.name for attribute in data.predictors]
        scores = relevances(data)
        ranked = np.argsort(-scores, kind="stable")
        if self.count == "auto":
            candidates = ranked[: np.clip(np.count_nonzero(scores), 1, _MOST_CANDIDATES)]
            bins = [bins_of(data, data.predictors[at]) for at in candidates]
            chosen = candidates[_best_subset(bins, scores[candidates], data)]
        else:
            chosen = ranked[: self.count]
        dropped = np.setdiff1d(ranked, chosen)
        return Selection(tuple(names[at] for at in chosen), tuple(names[at] for at in dropped))

    def in_words(self) -> str:
        if self.count == "auto":
            return "Keep a subset of attributes that tell about the class and not each other"
        return f"Keep the {self.count} most informative of the attributes"


def _best_subset(bins: list[Ints], relevance: Floats, data: Dataset) -> list[int]:
    """The positions of the subset with the best merit, Σ r(attribute, class) / √(Σ r(attribute, attribute)).

    The second sum is over all ordered pairs, and r is the symmetric uncertainty, 2·I(a; b) / (H(a) + H(b)).
    """
    shares = data.weights / data.weights.sum()

    def entropy(codes: Ints) -> float:
        return float(entr(np.bincount(codes, shares)).sum())

    entropies = np.array([entropy(codes) for codes in bins])
    class_entropy = entropy(data.classes)
    with_class = 2 * relevance * class_entropy / np.maximum(entropies + class_entropy, 1e-12)
    with_chosen = np.zeros(len(bins))
    is_open = np.ones(len(bins), bool)
    chosen: list[int] = []
    merits: list[float] = []
    redundancy = 0.0
    while is_open.any() and len(chosen) <= np.argmax(merits or [0]) + _PATIENCE:
        redundancies = redundancy + 1 + 2 * with_chosen
        merit_if_added = (with_class[chosen].sum() + with_class) / np.sqrt(redundancies)
        best = int(np.where(is_open, merit_if_added, -np.inf).argmax())
        chosen.append(best)
        merits.append(merit_if_added[best])
        redundancy = redundancies[best]
        width = bins[best].max() + 1
        joint = np.array([entropy(codes * width + bins[best]) for codes in bins])
        both = entropies + entropies[best]
        with_best = 2 * (both - joint) / np.maximum(both, 1e-12)
        with_chosen += with_best
        is_open &= with_best < _NEAR_COPY
        is_open[best] = False
    return chosen[: int(np.argmax(np.round(merits, 12))) + 1]
