"""What an evaluation found."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..scoring import HeldOut, Scorecard
from ..training.recipe import Recipe
from .protocols import Protocol

REDUCED = "Reduced"
ALL_ROWS = "All rows"
RANDOM = "Random sample"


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
    """The recipe's own first."""
    notes: tuple[str, ...]
    """Reasons for care."""
    choices: tuple[str, ...]
    """What was decided automatically."""
    valid: bool

    def arm(self, name: str) -> Arm | None:
        return next((arm for arm in self.arms if arm.name == name), None)

    @cached_property
    def held_out(self) -> HeldOut:
        test_to_training = len(self.rows) / int(self.training_rows.sum())
        return HeldOut(self.truth, self.weights, self.rows, self.patients, self.split_of, test_to_training)

    @cached_property
    def scorecards(self) -> dict[str, Scorecard]:
        """By the arm's name, at the classifier's own decision."""
        return {
            arm.name: Scorecard(self.held_out, arm.predicted, arm.log_probabilities, self.positive) for arm in self.arms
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
