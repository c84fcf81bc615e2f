"""What a profile of tolerances costs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data import Dataset
from ..data.outcomes import outcome_in_words
from ..data.splits import sample_of
from ..errors import InputError
from ..evaluate.cautions import NOT_VALID
from ..evaluate.evaluation import evaluate
from ..evaluate.protocols import CrossValidation, PercentageSplit, Resampling
from ..reduce import ToleranceReducer
from ..scoring import Scorecard, Statistic
from ..tolerance import Profile
from ..training.recipe import Recipe

_MOST_TO_CROSS_VALIDATE = 15_000
_MOST_ROWS = 100_000
"""Fewer would be quicker, but fewer rows merge in a sample, so it understates the loss."""
_LARGE_LOSS = {"accuracy": 2.0, "AUC": 2.0, "sensitivity": 5.0, "specificity": 5.0}
"""For each measure, the points beyond which a loss is large."""


class Cost(NamedTuple):
    """Held-out scores before and after reducing by a profile, with the outcome and the test in words."""

    before: dict[str, Statistic]
    after: dict[str, Statistic]
    """By the name of the measure."""
    outcome: str
    method: str

    def loss(self, measure: str) -> float:
        """In points."""
        return 100 * (self.before[measure].value - self.after[measure].value)

    @property
    def main_loss(self) -> float:
        """What an acceptable loss is held against."""
        return max(self.loss("accuracy"), self.loss("AUC"))

    @property
    def is_large(self) -> bool:
        return any(self.loss(measure) > most for measure, most in _LARGE_LOSS.items())

    def change(self, measure: str) -> str:
        """The change in points, as text."""
        return self.after[measure].change_from(self.before[measure]).in_points(1)

    def __str__(self) -> str:
        lines = []
        for measure, before in self.before.items():
            title = measure[0].upper() + measure[1:]  # str.capitalize would spoil "AUC".
            lines.append(f"{title} {before.value:.1%} → {self.after[measure].value:.1%} ({self.change(measure)}).")
        lines.append(f"{self.outcome}; {self.method}.")
        return "\n".join(lines).replace("nan%", "undefined")


def cost_of(data: Dataset, recipe: Recipe, profile: Profile, protocol: Resampling | None = None) -> Cost:
    """Test the recipe's classifier on all rows and on those that the profile keeps.

    By default the test is cross-validation or, if the data is large, one split of it or of a sample.
    """
    if data.reduced_by:
        raise InputError(NOT_VALID)
    data = data.labelled()
    sample_note = ""
    if protocol is None:
        sample = sample_of(data, _MOST_ROWS, np.random.default_rng(recipe.seed))
        if sample is not data:
            data = sample
            sample_note = f" of a sample of {len(sample):,} rows. All the rows may lose more"
        protocol = _default_protocol(len(data))
    full = evaluate(data, replace(recipe, reducers=()), protocol)
    reduced = evaluate(data, replace(recipe, reducers=(ToleranceReducer(profile=profile),)), protocol)
    return Cost(
        before=_measures(full.scorecard),
        after=_measures(reduced.scorecard),
        outcome=outcome_in_words(data),
        method=f"{recipe.classifier.title} by {protocol}{sample_note}",
    )


def _default_protocol(row_count: int) -> Resampling:
    if row_count > _MOST_TO_CROSS_VALIDATE:
        return PercentageSplit()
    repeats = 3 if row_count < 2000 else 1  # Few rows give noisy scores, and are quick to test again.
    return CrossValidation(folds=max(2, min(5, row_count)), repeats=repeats)


def _measures(card: Scorecard) -> dict[str, Statistic]:
    return {
        "accuracy": card.accuracy,
        "AUC": card.mean_auc,
        "sensitivity": card.sensitivity,
        "specificity": card.specificity,
    }
