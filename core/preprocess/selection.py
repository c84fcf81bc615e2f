"""Keeping the predictors that tell most about the class."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..algorithm import option
from ..data import Dataset
from .steps import Step

_MOST_CANDIDATES = 200
"""The search for a subset looks at this many of the most relevant attributes."""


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
        from .ranking import relevances  # These two import scipy.
        from .subset_search import best_attributes

        data = data.labelled()
        names = [attribute.name for attribute in data.predictors]
        scores = relevances(data)
        ranked = np.argsort(-scores, kind="stable")
        if self.count == "auto":
            candidates = ranked[: np.clip(np.count_nonzero(scores), 1, _MOST_CANDIDATES)]
            chosen = best_attributes(data, candidates, scores[candidates])
        else:
            chosen = ranked[: self.count]
        dropped = np.setdiff1d(ranked, chosen)
        return Selection(tuple(names[at] for at in chosen), tuple(names[at] for at in dropped))

    def in_words(self) -> str:
        if self.count == "auto":
            return "Keep a subset of attributes that tell about the class and not each other"
        return f"Keep the {self.count} most informative of the attributes"
