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


class Cost(NamedTuple):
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
        return self.after[measure].change_from(self.before[measure]).in_points(1)

    def __str__(self) -> str:
        lines = [
            f"{name[0].upper()}{name[1:]} {self.before[name].value:.1%} → {self.after[name].value:.1%} "
            f"({self.change(name)})."
            for name in self.before
        ]
        return "\n".join([*lines, f"{self.outcome}; {self.method}."]).replace("nan%", "undefined")


def cost_of(data: Dataset, recipe: Recipe, profile: Profile, protocol: Resampling | None = None) -> Cost:
    """By default by cross-validation or, if the data is large, by one split of it or of a sample."""
    if data.reduced_by:
        raise InputError(NOT_VALID)
    data, sampled = data.labelled(), ""
    if protocol is None:
        if (sample := sample_of(data, _MOST_ROWS, np.random.default_rng(recipe.seed))) is not data:
            data, sampled = sample, f" of a sample of {len(sample):,} rows. All the rows may lose more"
        folds = CrossValidation(max(2, min(5, len(data))), repeats=3 if len(data) < 2000 else 1)
        protocol = folds if len(data) <= _MOST_TO_CROSS_VALIDATE else PercentageSplit()
    full = evaluate(data, replace(recipe, reducers=()), protocol)
    reduced = evaluate(data, replace(recipe, reducers=(ToleranceReducer(profile=profile),)), protocol)
    method = f"{recipe.classifier.title} by {protocol}{sampled}"
    return Cost(_measures(full.scorecard), _measures(reduced.scorecard), outcome_in_words(data), method)


def _measures(card: Scorecard) -> dict[str, Statistic]:
    return dict(zip(_LARGE_LOSS, (card.accuracy, card.mean_auc, card.sensitivity, card.specificity), strict=True))
