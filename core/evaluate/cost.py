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
from .protocols import CrossValidation, Resampling

_MOST_ROWS = 15_000
_LARGE_LOSS = {"accuracy": 2.0, "sensitivity": 5.0, "specificity": 5.0}


class Cost(NamedTuple):
    before: dict[str, float]
    after: dict[str, float]
    """Percentages, by the name of the measure."""
    positive: str
    method: str

    def loss(self, measure: str) -> float:
        return self.before[measure] - self.after[measure]

    @property
    def is_large(self) -> bool:
        return any(self.loss(measure) > most for measure, most in _LARGE_LOSS.items())

    def __str__(self) -> str:
        lines = [
            f"{m.title()} {self.before[m]:.1f}% → {self.after[m]:.1f}% ({0 - self.loss(m):+.1f})." for m in self.before
        ]
        return "\n".join([*lines, f"Positive class: {self.positive}; {self.method}."]).replace("nan%", "undefined")


def cost_of(data: Dataset, recipe: Recipe, profile: Profile, protocol: Resampling | None = None) -> Cost:
    """By default by cross-validation, on a sample if the data is large."""
    if data.reduced_by:
        raise InputError(NOT_VALID)
    data, sampled = data.labelled(), ""
    if protocol is None and (sample := sample_of(data, _MOST_ROWS, np.random.default_rng(recipe.seed))) is not data:
        data, sampled = sample, f" on a sample of {len(sample):,} rows"
    protocol = protocol or CrossValidation(max(2, min(5, len(data))), repeats=3 if len(data) < 2000 else 1)
    figures = []
    for reducers in ((), (ToleranceReducer(profile=profile),)):
        result = evaluate(data, replace(recipe, reducers=reducers), protocol)
        confusion = result.confusion(result.arms[0].predicted)
        rates = confusion.clinical(result.positive)
        shares = (confusion.accuracy, rates.sensitivity.value, rates.specificity.value)
        figures.append({measure: 100 * share for measure, share in zip(_LARGE_LOSS, shares, strict=True)})
    method = f"{recipe.classifier.title} by {protocol}{sampled}"
    return Cost(figures[0], figures[1], result.labels[result.positive], method)
