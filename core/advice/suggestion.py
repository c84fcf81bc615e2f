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
_BISECTIONS = 7
_SAMPLE_ROWS = 3000


class Suggestion(NamedTuple):
    profile: Profile
    loss: float
    """Points lost in cross-validation on the rows given: of accuracy, balanced if the classifier balances classes."""
    met: bool
    """Whether that loss is acceptable."""


def suggest(data: Dataset, recipe: Recipe, acceptable_loss: float, fixed: Profile | None = None) -> Suggestion:
    """The profile that removes most rows within the loss. `data` must hold training rows only.

    The `fixed` tolerances are all kept as they are. For each share of rows to remove, from the largest
    down, a few sets of the most relevant attributes get tolerances just wide enough to remove it.
    """
    data = data.labelled()
    fixed = fixed or Profile()
    check_learnable(data)
    data = sample_of(data, _SAMPLE_ROWS, np.random.default_rng(recipe.seed))
    fixed_names = {tolerance.attribute for tolerance in fixed.tolerances}
    candidates = [attribute for attribute in data.predictors if attribute.name not in fixed_names]
    ranked = sorted(candidates, key=lambda attribute: -relevance(data, attribute))
    repeats = int(np.clip(2000 // len(data), 1, 4))  # Fewer rows need more repeats for a steady score.
    protocol = CrossValidation(folds=min(5, len(data)), repeats=repeats)
    # Decide the classifier's automatic settings once, not again for every profile tried.
    recipe = replace(recipe, classifier=Trainer(data, recipe).classifier)

    def accuracy(profile: Profile | None) -> float:
        reducers = (ToleranceReducer(profile=profile),) if profile else ()
        result = evaluate(data, replace(recipe, reducers=reducers), protocol)
        return 100 * result.scorecard.decision_measure(recipe.classifier.balances_classes).value

    reference = accuracy(None)
    counts = sorted({min(count, len(ranked)) for count in _ATTRIBUTE_COUNTS})
    for number, share in enumerate(_REMOVED_SHARES):
        with part(f"Trying to remove {share:.0%}", number, len(_REMOVED_SHARES)):
            attempts = [_narrowest(data, fixed, ranked[:count], share) for count in counts]
            profiles = [profile for profile in attempts if profile is not None]
            losses = np.array([reference - accuracy(profile) for profile in profiles])
        if profiles and losses.min() <= acceptable_loss:
            return Suggestion(profiles[losses.argmin()], loss=float(losses.min()), met=True)
    # As a last resort, merge only rows that are equal in all the other attributes.
    exact = _with_tolerances(data, fixed, ranked, width=0)
    loss = reference - accuracy(exact)
    return Suggestion(exact, loss=loss, met=loss <= acceptable_loss)


def suggest_and_check(data: Dataset, recipe: Recipe, acceptable_loss: float, fixed: Profile) -> tuple[Suggestion, Cost]:
    """A suggestion from the training part of the standard split, and its cost on the part that it never saw."""
    data = data.labelled()
    check_learnable(data)
    split = PercentageSplit()
    training_rows, _ = split.splits(data, recipe.seed)[0]
    suggestion = suggest(data.take(training_rows), recipe, acceptable_loss, fixed)
    return suggestion, cost_of(data, recipe, suggestion.profile, split)


def _narrowest(data: Dataset, fixed: Profile, attributes: list[Attribute], share: float) -> Profile | None:
    """The narrowest tolerances on these attributes that remove this share of the rows; None if none do."""

    def removes_enough(width: float) -> bool:
        groups = group_rows(data, _with_tolerances(data, fixed, attributes, width))
        return len(groups.kept) <= (1 - share) * len(data)

    if not removes_enough(_WIDEST):
        return None
    too_narrow = 0.0
    wide_enough = _WIDEST
    for _ in range(_BISECTIONS):
        middle = (too_narrow + wide_enough) / 2
        if removes_enough(middle):
            wide_enough = middle
        else:
            too_narrow = middle
    return _with_tolerances(data, fixed, attributes, wide_enough)


def _with_tolerances(data: Dataset, fixed: Profile, attributes: list[Attribute], width: float) -> Profile:
    """`fixed`, and for each of the attributes a tolerance of `width` standard deviations."""
    added = []
    for attribute in attributes:
        amount = width * _winsorised_deviation(data, attribute)
        rounded = float(f"{amount:.2g}")  # An expert has to read it.
        added.append(Tolerance(attribute.name, absolute=rounded))
    return replace(fixed, tolerances=(*fixed.tolerances, *added))


def _winsorised_deviation(data: Dataset, attribute: Attribute) -> float:
    """A standard deviation that outliers cannot inflate, in the unit of a tolerance. It is 0 for labels."""
    values = data.column(attribute.name)
    values = values[~np.isnan(values)]
    if attribute.kind is Kind.NOMINAL or not len(values):
        return 0.0
    low, high = np.percentile(values, [5, 95])
    return float(np.clip(values, low, high).std() / unit_of(attribute))
