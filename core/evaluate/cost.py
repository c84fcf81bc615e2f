"""What a profile of tolerances costs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data import Dataset
from ..data.splits import sample_of
from ..errors import InputError
from ..reduce import ToleranceReducer
from ..tolerance import Profile
from .cautions import NOT_VALID
from .evaluation import evaluate
from .pipeline import Recipe
from .protocols import CrossValidation, PercentageSplit, Resampling
from .result import Evaluation

_MOST_TO_CROSS_VALIDATE = 15_000
_MOST_ROWS = 100_000
"""Fewer would be quicker, but fewer rows merge in a sample, so it understates the loss."""
_LARGE_LOSS = {"accuracy": 2.0, "sensitivity": 5.0, "specificity": 5.0}


class Cost(NamedTuple):
    before: dict[str, float]
    after: dict[str, float]
    """Percentages, by the name of the measure."""
    reach: float
    """Half the width of the 95% interval of the change in accuracy."""
    positive: str
    method: str

    def loss(self, measure: str) -> float:
        return self.before[measure] - self.after[measure]

    @property
    def is_large(self) -> bool:
        return any(self.loss(measure) > most for measure, most in _LARGE_LOSS.items())

    def change(self, measure: str) -> str:
        return f"{-self.loss(measure):+z.1f}" + (f" ± {self.reach:.1f}" if measure == "accuracy" else "")

    def __str__(self) -> str:
        lines = [f"{m.title()} {self.before[m]:.1f}% → {self.after[m]:.1f}% ({self.change(m)})." for m in self.before]
        return "\n".join([*lines, f"Positive class: {self.positive}; {self.method}."]).replace("nan%", "undefined")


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
    reach = 100 * reduced.change(reduced.arms[0], full.arms[0])[1]
    method = f"{recipe.classifier.title} by {protocol}{sampled}"
    return Cost(_percentages(full), _percentages(reduced), reach, full.labels[full.positive], method)


def _percentages(result: Evaluation) -> dict[str, float]:
    confusion = result.confusion(result.arms[0].predicted)
    rates = confusion.clinical(result.positive)
    shares = (confusion.accuracy, rates.sensitivity.value, rates.specificity.value)
    return {measure: 100 * share for measure, share in zip(_LARGE_LOSS, shares, strict=True)}
