"""Proposing attributes and tolerances for an expert to adjust."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from ..classify.base import check_learnable
from ..data import Dataset
from ..data.splits import sample_of
from ..errors import InputError
from ..preprocess.ranking import relevance, worth_comparing
from ..progress import part
from ..tolerance import Profile, group_rows
from ..training.recipe import Recipe
from .amounts import Spread
from .cost import Cost, cost_of

_COVER_SHARES = (0.07, 0.15, 0.3, 0.5, 0.7, 0.9)
"""The shares of the rows to aim at, in turn."""
_ATTRIBUTE_COUNTS = (14, 9, 6, 5, 4, 3, 2)
_WIDTHS = (0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)
"""In standard deviations. Any wider, and a tolerance says little."""
_ROWS_TO_COUNT_ON = 20_000
_ROWS_FOR_A_PROMISE = 1500
"""With fewer, a change is too uncertain for any margin of safety to be met."""


class Suggestion(NamedTuple):
    profile: Profile
    cost: Cost
    """As the editor measures it."""
    met: bool
    """Whether that loss is acceptable."""

    def __str__(self) -> str:
        if not self.met:
            return "No tolerances were found within that loss. These are the narrowest that were tried."
        review = "The tolerances are statistical, not clinical: review each."
        if self.cost.rows < _ROWS_FOR_A_PROMISE:
            return f"No loss beyond what you accept is evident, but these are too few rows to be sure. {review}"
        return f"The loss stays within what you accept. {review}"


def suggest(
    data: Dataset,
    recipe: Recipe,
    acceptable_loss: float,
    fixed: Profile | None = None,
    *,
    chosen: Collection[str] = (),
    excluded: Collection[str] = (),
) -> Suggestion:
    """The first of ever narrower profiles whose loss, in points of AUC and balanced accuracy, is acceptable.

    The `fixed` tolerances stay as they are. Amounts are proposed for the `chosen` attributes or, if there are
    none, for the most relevant predictors that are not `excluded`.
    """
    data = data.labelled()
    check_learnable(data)
    fixed = fixed or Profile()
    sample = sample_of(data, _ROWS_TO_COUNT_ON, np.random.default_rng(recipe.seed))
    # A margin of one standard error keeps the promise on new patients, though several profiles are tried.
    # With few rows nothing can be promised, and chance alone should not send us on to narrower tolerances.
    standard_errors = 1.0 if len(data) >= _ROWS_FOR_A_PROMISE else -1.0
    profiles = list(dict.fromkeys(_ever_narrower(sample, fixed, chosen, excluded)))
    for number, profile in enumerate(profiles):
        with part("Trying tolerances", number, len(profiles)):
            cost = cost_of(data, recipe, profile)
        if cost.main_loss(standard_errors) <= acceptable_loss or cost.kept_rows == cost.rows:
            return Suggestion(profile, cost, met=True)
    return Suggestion(profile, cost, met=cost.main_loss() <= acceptable_loss)


def _ever_narrower(
    data: Dataset, fixed: Profile, chosen: Collection[str], excluded: Collection[str]
) -> Iterator[Profile]:
    """For each share of the rows, the most attributes, and then the narrowest amounts, that keep no more than it."""
    for name in excluded:
        data.attribute(name)  # A misspelt name must not let the attribute in.
    offered = chosen or [attribute.name for attribute in data.predictors if attribute.name not in excluded]
    names = [name for name in offered if not fixed.get(name)]
    if not (names or fixed.tolerances):
        raise InputError("Every attribute is left out, so there is none to suggest a tolerance for.")
    if not chosen:
        names = worth_comparing({name: relevance(data, data.attribute(name)) for name in names})
    counts = (len(names),) if chosen else _ATTRIBUTE_COUNTS
    spreads = [Spread.of(data, data.attribute(name)) for name in names[: max(counts)]]

    def profile_of(count: int, width: float) -> Profile:
        added = (spread.tolerance(width) for spread in spreads[:count])
        return Profile((*fixed.tolerances, *added), fixed.rule)

    by_preference = dict.fromkeys(profile_of(count, width) for count in counts for width in _WIDTHS)
    shares = {profile: len(group_rows(data, profile).kept) / len(data) for profile in by_preference}
    for most in _COVER_SHARES:
        small_enough = [profile for profile, share in shares.items() if share <= most]
        if small_enough:
            yield small_enough[0]
    yield profile_of(max(counts), width=0)  # As a last resort, merge only rows that are equal.
