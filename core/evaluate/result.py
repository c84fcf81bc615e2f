"""What an evaluation found."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from .metrics import Z_95, Confusion
from .pipeline import Recipe
from .protocols import Protocol

REDUCED, ALL_ROWS, RANDOM = "Reduced", "All rows", "Random sample"


@dataclass(frozen=True, eq=False)
class Arm:
    """One way of training. `predicted` and `evidence` have a line per test; the rest an entry per split."""

    name: str
    predicted: Ints
    evidence: Floats
    """Log-probabilities if `calibrated`; otherwise good only for ranking rows."""
    calibrated: bool
    own_threshold: float
    kept_rows: Ints
    reduce_seconds: Floats
    train_seconds: Floats
    predict_seconds: Floats

    @property
    def seconds(self) -> float:
        """What it took to get the models, reduction included."""
        return float(self.reduce_seconds.sum() + self.train_seconds.sum())


@dataclass(frozen=True, eq=False)
class Evaluation:
    recipe: Recipe
    protocol: Protocol
    labels: tuple[str, ...]
    positive: int
    rows: Ints
    """For each test, its row among those with an outcome."""
    truth: Ints
    weights: Floats
    split_of: Ints
    training_rows: Ints
    majority: Ints
    """For each split, the commonest class of its training rows."""
    arms: tuple[Arm, ...]
    """The recipe's own first."""
    notes: tuple[str, ...]
    valid: bool

    def arm(self, name: str) -> Arm | None:
        return next((arm for arm in self.arms if arm.name == name), None)

    @cached_property
    def counted(self) -> Floats:
        """Weights by which a row counts once in all, however often it was tested."""
        return self.weights / np.bincount(self.rows)[self.rows]

    def confusion(self, predicted: Ints) -> Confusion:
        return Confusion.of(self.truth, predicted, self.counted, len(self.labels))

    def by_split(self, arm: Arm) -> list[Confusion]:
        edges = np.flatnonzero(np.diff(self.split_of)) + 1
        parts = zip(*(np.split(array, edges) for array in (self.truth, arm.predicted, self.weights)), strict=True)
        return [Confusion.of(truth, predicted, weights, len(self.labels)) for truth, predicted, weights in parts]

    def change(self, arm: Arm, baseline: Arm) -> tuple[float, float]:
        """The difference in accuracy, and the half-width of its 95% interval from the paired rows."""
        weights = np.bincount(self.rows, self.counted)
        better = (arm.predicted == self.truth) * 1.0 - (baseline.predicted == self.truth)
        by_row = np.bincount(self.rows, self.counted * better)[weights > 0] / weights[weights > 0]
        mean = float(np.average(by_row, weights=weights[weights > 0]))
        variance = np.average(np.square(by_row - mean), weights=weights[weights > 0])
        return mean, Z_95 * float(np.sqrt(variance / weights.sum()))

    def gains(self, arm: Arm) -> tuple[float, float] | None:
        """Awad's performance gain (PG) and generalisation loss (GL) against all rows."""
        full = self.arm(ALL_ROWS)
        if full is None or arm is full:
            return None
        ours, theirs = (self.confusion(each.predicted).accuracy for each in (arm, full))
        return gains(arm.seconds, ours, full.seconds, theirs)


def gains(seconds: float, accuracy: float, full_seconds: float, full_accuracy: float) -> tuple[float, float]:
    return 1 - seconds / full_seconds, accuracy / full_accuracy - 1 if full_accuracy else np.nan
