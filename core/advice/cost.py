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
from ..progress import stage
from ..reduce import ToleranceReducer
from ..scoring import Change, Scorecard, Statistic
from ..tolerance import Profile
from ..training.pipeline import prepare
from ..training.recipe import Recipe

_MOST_TO_CROSS_VALIDATE = 15_000
_MOST_ROWS = 100_000
_MAIN_MEASURES = ("AUC", "balanced accuracy")
_LARGE_LOSS = {"AUC": 2.0, "balanced accuracy": 2.0, "sensitivity": 5.0, "specificity": 5.0}
"""For each measure, the points beyond which a loss is large."""


class Cost(NamedTuple):
    """Held-out scores before and after reducing by a profile, with the outcome and the test in words."""

    before: dict[str, Statistic]
    after: dict[str, Statistic]
    """By the name of the measure."""
    kept_rows: int
    """Of all the `rows`, with those that the classifier needs."""
    rows: int
    outcome: str
    method: str

    def change(self, measure: str) -> Change:
        return self.after[measure].change_from(self.before[measure])

    def main_loss(self, standard_errors: float = 0.0) -> float:
        """The points that an acceptable loss is held against, with a margin of safety if wanted."""
        changes = map(self.change, _MAIN_MEASURES)
        return 100 * max(standard_errors * float(np.nan_to_num(each.error)) - each.value for each in changes)

    @property
    def is_large(self) -> bool:
        """Whether some measure falls far, and by more than chance."""
        changes = {measure: self.change(measure) for measure in _LARGE_LOSS}
        return any(
            -100 * change.value > _LARGE_LOSS[measure] and change.verdict(0) == "worse"
            for measure, change in changes.items()
        )

    def __str__(self) -> str:
        lines = [f"{self.kept_rows:,} of {self.rows:,} rows are kept ({self.kept_rows / self.rows:.1%})."]
        for measure, before in self.before.items():
            title = measure[0].upper() + measure[1:]  # str.capitalize would spoil "AUC".
            change = self.change(measure).in_points(1)
            lines.append(f"{title} {before.value:.1%} → {self.after[measure].value:.1%} ({change}).")
        lines.append(f"{self.outcome}; {self.method}.")
        return "\n".join(lines).replace("nan%", "undefined")


def cost_of(data: Dataset, recipe: Recipe, profile: Profile) -> Cost:
    """Test the recipe's classifier on all rows and on those that the profile keeps.

    The test is cross-validation or, if the data is large, one split of it or of a sample. If the recipe has a
    tolerance reducer, its other settings are used.
    """
    if data.reduced_by:
        raise InputError(NOT_VALID)
    data = data.labelled()
    reducer = next((each for each in recipe.reducers if each.tolerances is not None), ToleranceReducer())
    recipe = replace(recipe, reducers=(reducer.replace(profile=profile),))
    sample = sample_of(data, _MOST_ROWS, np.random.default_rng(recipe.seed))
    protocol = _protocol(len(sample))
    with stage("Testing", 0, 0.8):
        reduced, full, _ = evaluate(sample, recipe, protocol, baselines=True).scorecards.values()
    with stage("Reducing all rows", 0.8, 1):
        kept_rows = len(prepare(data, recipe).reduction.data)
    of_sample = "" if sample is data else f" of a sample of {len(sample):,} rows"
    return Cost(
        before=_measures(full),
        after=_measures(reduced),
        kept_rows=kept_rows,
        rows=len(data),
        outcome=outcome_in_words(data),
        method=f"{recipe.classifier.title} by {protocol}{of_sample}",
    )


def _protocol(row_count: int) -> Resampling:
    if row_count > _MOST_TO_CROSS_VALIDATE:
        return PercentageSplit()
    repeats = 3 if row_count < 2000 else 1  # Few rows give noisy scores, and are quick to test again.
    return CrossValidation(folds=max(2, min(5, row_count)), repeats=repeats)


def _measures(card: Scorecard) -> dict[str, Statistic]:
    return {
        "AUC": card.mean_auc,
        "balanced accuracy": card.balanced_accuracy,
        "sensitivity": card.sensitivity,
        "specificity": card.specificity,
    }
