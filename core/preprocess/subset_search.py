"""Hall's correlation-based feature selection (CFS), searched forwards."""

from functools import cache

import numpy as np
from scipy.special import entr

from ..arrays import Floats, Ints
from ..data import Dataset
from .ranking import bins_of

_PATIENCE = 5
"""It ends after this many additions in a row that give no better subset."""
_NEAR_COPY = 0.6
"""A symmetric uncertainty. Hall's merit alone would take a copy of a strong attribute, to give that more say."""


def best_attributes(data: Dataset, candidates: Ints, relevance: Floats) -> Ints:
    """Those of the candidates, which are positions among the predictors, that tell most together."""
    correlations = _Correlations(data, candidates, relevance)
    return candidates[_with_locally_predictive(_best_subset(correlations), correlations)]


class _Correlations:
    """Symmetric uncertainties, 2·I(a; b) / (H(a) + H(b)), of the candidates with the class and with each other."""

    def __init__(self, data: Dataset, candidates: Ints, relevance: Floats) -> None:
        self._shares = data.weights / data.weights.sum()
        self._bins = [bins_of(data, data.predictors[at]) for at in candidates]
        self._entropies = np.array([self._entropy(codes) for codes in self._bins])
        class_entropy = self._entropy(data.classes)
        self.with_class = 2 * relevance * class_entropy / np.maximum(self._entropies + class_entropy, 1e-12)
        self.with_candidate = cache(self._with_candidate)

    def _entropy(self, codes: Ints) -> float:
        return float(entr(np.bincount(codes, self._shares)).sum())

    def _with_candidate(self, at: int) -> Floats:
        width = self._bins[at].max() + 1
        joint = np.array([self._entropy(codes * width + self._bins[at]) for codes in self._bins])
        both = self._entropies + self._entropies[at]
        return np.asarray(2 * (both - joint) / np.maximum(both, 1e-12))


def _best_subset(correlations: _Correlations) -> list[int]:
    """The subset with the best merit, Σ r(attribute, class) / √(Σ r(attribute, attribute)), over all ordered pairs."""
    with_class = correlations.with_class
    with_chosen = np.zeros(len(with_class))
    is_open = np.ones(len(with_class), bool)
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
        with_chosen += correlations.with_candidate(best)
        is_open &= correlations.with_candidate(best) < _NEAR_COPY
        is_open[best] = False
    return chosen[: int(np.argmax(np.round(merits, 12))) + 1]


def _with_locally_predictive(subset: list[int], correlations: _Correlations) -> list[int]:
    """Add those that are closer to the class than to any member. Beside one strong attribute, merit overlooks them."""
    chosen = list(subset)
    for at in np.argsort(-correlations.with_class, kind="stable").tolist():
        closest = max(correlations.with_candidate(member)[at] for member in chosen)
        if at not in chosen and min(correlations.with_class[at], _NEAR_COPY) > closest:
            chosen.append(at)
    return chosen
