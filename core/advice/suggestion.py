"""Proposing attributes and tolerances for an expert to adjust."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..classify.base import check_learnable
from ..data import Attribute, Dataset, Kind
from ..data.splits import sample_of
from ..evaluate.evaluation import evaluate
from ..evaluate.protocols import CrossValidation, PercentageSplit
from ..preprocess.ranking import relevance
from ..progress import part
from ..reduce import ToleranceReducer
from ..tolerance import Profile, Tolerance, group_rows
from ..tolerance.grouping import unit_of
from ..training.pipeline import Trainer
from ..training.recipe import Recipe
from .cost import Cost, cost_of

_REMOVED_SHARES = (0.85, 0.78, 0.7, 0.62, 0.5, 0.35, 0.2)
_ATTRIBUTE_COUNTS = (2, 3, 4, 6, 9, 14)
_WIDEST = 1.5
"""In standard deviations. Any wider, and a tolerance says little."""
_SAMPLE_ROWS = 3000


class Suggestion(NamedTuple):
    profile: Profile
    loss: float
    """Points lost in cross-validation on the rows given: of accuracy, balanced if the classifier balances classes."""
    met: bool


def suggest(data: Dataset, recipe: Recipe, acceptable_loss: float, fixed: Profile | None = None) -> Suggestion:
    """The profile that removes most rows within the loss. `data` must hold training rows only.

    The `fixed` tolerances are all kept as they are. For each share of rows to remove, from the largest
    down, a few sets of the most relevant attributes get tolerances just wide enough to remove it.
    """
    data, fixed = data.labelled(), fixed or Profile()
    check_learnable(data)
    data = sample_of(data, _SAMPLE_ROWS, np.random.default_rng(recipe.seed))
    settled = {tolerance.attribute for tolerance in fixed.tolerances}
    ranked = sorted((a for a in data.predictors if a.name not in settled), key=lambda a: -relevance(data, a))
    protocol = CrossValidation(min(5, len(data)), repeats=int(np.clip(2000 // len(data), 1, 4)))
    recipe = replace(recipe, classifier=Trainer(data, recipe).classifier)

    def accuracy(profile: Profile | None) -> float:
        reducers = (ToleranceReducer(profile=profile),) if profile else ()
        result = evaluate(data, replace(recipe, reducers=reducers), protocol)
        return 100 * result.scorecard.decision_measure(recipe.classifier.balances_classes).value

    reference = accuracy(None)
    counts = sorted({min(count, len(ranked)) for count in _ATTRIBUTE_COUNTS})
    for number, share in enumerate(_REMOVED_SHARES):
        with part(f"Trying to remove {share:.0%}", number, len(_REMOVED_SHARES)):
            profiles = [p for count in counts if (p := _narrowest(data, fixed, ranked[:count], share))]
            losses = np.array([reference - accuracy(profile) for profile in profiles])
        if profiles and losses.min() <= acceptable_loss:
            return Suggestion(profiles[losses.argmin()], float(losses.min()), True)
    exact = _widened(data, fixed, ranked, 0)
    loss = reference - accuracy(exact)
    return Suggestion(exact, loss, loss <= acceptable_loss)


def suggest_and_check(data: Dataset, recipe: Recipe, acceptable_loss: float, fixed: Profile) -> tuple[Suggestion, Cost]:
    """A suggestion from the training part of the standard split, and its cost on the part that it never saw."""
    data, split = data.labelled(), PercentageSplit()
    check_learnable(data)
    suggestion = suggest(data.take(split.splits(data, recipe.seed)[0][0]), recipe, acceptable_loss, fixed)
    return suggestion, cost_of(data, recipe, suggestion.profile, split)


def _narrowest(data: Dataset, fixed: Profile, attributes: list[Attribute], share: float) -> Profile | None:
    def enough(width: float) -> bool:
        return len(group_rows(data, _widened(data, fixed, attributes, width)).kept) <= (1 - share) * len(data)

    low, high = 0.0, _WIDEST
    if not enough(high):
        return None
    for _ in range(7):
        low, high = (low, (low + high) / 2) if enough((low + high) / 2) else ((low + high) / 2, high)
    return _widened(data, fixed, attributes, high)


def _widened(data: Dataset, fixed: Profile, attributes: list[Attribute], width: float) -> Profile:
    added = []
    for attribute in attributes:
        values = data.column(attribute.name)
        values = values[~np.isnan(values)]
        spread = 0.0
        if attribute.kind is not Kind.NOMINAL and len(values):
            spread = np.clip(values, *np.percentile(values, [5, 95])).std() / unit_of(attribute)
        added.append(Tolerance(attribute.name, float(f"{width * spread:.2g}")))
    return replace(fixed, tolerances=(*fixed.tolerances, *added))
