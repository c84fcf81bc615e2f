"""What an evaluation found."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..classify.odds_ratios import OddsRatios
from ..scoring import HeldOut, Scorecard
from ..scoring.thresholds import Cutoffs, Threshold, ThresholdRule
from ..training.recipe import Recipe
from .importance import Importance
from .protocols import Protocol
from .subgroups import Grouping

REDUCED = "Reduced"
ALL_ROWS = "All rows"
RANDOM = "Random sample"
COMPARATOR = "Logistic"


@dataclass(frozen=True, eq=False)
class Arm:
    """One way of training. `predicted` and `log_probabilities` have a line per test; the rest an entry per split."""

    name: str
    predicted: Ints
    log_probabilities: Floats
    """Unless `calibrated`, good only for ranking the tests."""
    calibrated: bool
    own_threshold: float
    kept_rows: Ints
    reduce_seconds: Floats
    train_seconds: Floats
    predict_seconds: Floats
    classifiers: tuple[str, ...]
    """The spec that was really used, with its automatic settings as they were decided."""
    reducers: tuple[str, ...]
    """Likewise, what really chose the rows."""
    cutoffs: Cutoffs | None = None
    """The thresholds that each split's training rows chose, if there are probabilities."""
    support_vectors: tuple[int, ...] = ()
    """How many the model has, if it is an SVM."""

    def thresholds(self, threshold: Threshold | None) -> Floats | None:
        """The probability that this means in each split, or None if the arm must keep its own decision."""
        if threshold is None or not self.calibrated:
            return None
        if not isinstance(threshold, ThresholdRule):
            return np.full(len(self.kept_rows), threshold)
        chosen = self.cutoffs.chosen(threshold) if self.cutoffs else None
        return None if chosen is None or np.isnan(chosen).any() else chosen

    @property
    def key(self) -> str:
        """Its name in JSON and CSV."""
        return self.name.lower().replace(" ", "_")

    @property
    def seconds(self) -> float:
        """What it took to get the models, reduction included."""
        return float(self.reduce_seconds.sum() + self.train_seconds.sum())


@dataclass(frozen=True, eq=False)
class Evaluation:
    recipe: Recipe
    protocol: Protocol
    outcome: str
    labels: tuple[str, ...]
    positive: int
    rows: Ints
    """For each test, its row among those with an outcome."""
    patients: Ints
    truth: Ints
    weights: Floats
    split_of: Ints
    training_rows: Ints
    majority: Ints
    """For each split, the commonest class of its training rows."""
    arms: tuple[Arm, ...]
    """The recipe's own first, and then its baselines."""
    notes: tuple[str, ...]
    """Reasons for care."""
    choices: tuple[str, ...]
    """What was decided automatically."""
    valid: bool
    row_ids: Ints | None = None
    """For each test, its row's number in the file. Results of format 1 have none."""
    withheld: tuple[str, ...] = ()
    """The columns that chose the test rows, and so were not used as predictors."""
    sites: Grouping | None = None
    """Each test's site, if each was tested in turn."""
    subgroups: tuple[Grouping, ...] = ()
    comparator: Arm | None = None
    odds_ratios: OddsRatios | None = None
    importances: tuple[Importance, ...] = ()

    @property
    def groupings(self) -> list[Grouping]:
        return [*filter(None, [self.sites]), *self.subgroups]

    @property
    def all_arms(self) -> list[Arm]:
        """With the comparator last."""
        return [*self.arms, *filter(None, [self.comparator])]

    def arm(self, name: str) -> Arm | None:
        return next((arm for arm in self.arms if arm.name == name), None)

    @cached_property
    def held_out(self) -> HeldOut:
        # Sites differ in size and in patients, so their scatter is not the luck of training. Pooling allows for it.
        test_to_training = 0.0 if self.sites else len(self.rows) / int(self.training_rows.sum())
        return HeldOut(self.truth, self.weights, self.rows, self.patients, self.split_of, test_to_training)

    @cached_property
    def scorecards(self) -> dict[str, Scorecard]:
        """By the arm's name, at the classifier's own decision."""
        return {
            arm.name: Scorecard(self.held_out, arm.predicted, arm.log_probabilities, self.positive)
            for arm in self.all_arms
        }

    @property
    def scorecard(self) -> Scorecard:
        """The recipe's own."""
        return self.scorecards[self.arms[0].name]

    @cached_property
    def majority_accuracy(self) -> float:
        """That of always guessing the commonest class."""
        return float(np.average(self.majority[self.split_of] == self.truth, weights=self.held_out.counted))


def gains(seconds: float, score: float, full_seconds: float, full_score: float) -> tuple[float, float]:
    """Awad's performance gain (PG) and generalisation loss (GL) against all rows."""
    return 1 - seconds / full_seconds, score / full_score - 1 if full_score else np.nan
