"""Calibrating a trained model, in two stages.

1. Its scores are fitted to its own training rows, unreduced. That finds the scale and quality of this very model,
   which differ from one draw of kept rows to the next, but it is too confident about rows learned by heart.
2. Copies of the model, each without some patients, go through the same. How their probabilities fare on those
   held-out patients gives the correction.

The same held-out probabilities choose thresholds, so that no test row has a say in one.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..arrays import Floats, Ints
from ..classify.validation import can_hold_out, thinned, validation_splits
from ..data import Dataset
from ..errors import InputError
from ..progress import part
from ..scoring.calibration import Calibration
from ..scoring.held_out import patients_of
from ..scoring.thresholds import Cutoffs

Scorer = Callable[[Dataset], Floats]

_ENOUGH_HELD_OUT = 1500
"""Patients, beside those of the commonest class."""
_MOST_ROWS = 12_000
"""For each of the fits."""


@runtime_checkable
class GivesRisks(Protocol):
    """A predictor whose scores may be sound log-odds already, as a logistic regression's are."""

    @property
    def calibration(self) -> Calibration | None:
        """The map from its scores to its own probabilities, if those need no calibrating."""


class Probabilities(NamedTuple):
    calibration: Calibration
    cutoffs: Cutoffs


def calibrated(
    scorer: Scorer, data: Dataset, train_copy: Callable[[Dataset], Scorer], seed: int, own: Calibration | None = None
) -> Probabilities | None:
    """None if too few patients can be spared. Scores are then reported as scores, never as risks.

    A model's `own` calibration takes the place of both stages.
    """
    if not can_hold_out(data, 2):
        return None
    random = np.random.default_rng(seed)
    # A copy that lacks a third of a few patients is much worse than the model, so few patients get more folds.
    patients = patients_of(data)
    patient_count = int(patients.max()) + 1
    fold_count = min(patient_count, int(np.clip(3000 // patient_count, 3, 10)))
    splits = validation_splits(data, fold_count, _ENOUGH_HELD_OUT, random)
    rows, weights = weighted_sample(data, np.concatenate([test for _, test in splits]), random)
    first_stage = np.empty((len(rows), len(data.outcome.labels)))
    for number, (training, test) in enumerate(splits):
        seen = data.take(training)
        try:
            with part(f"Copy {number + 1}", number, len(splits)):
                copy = train_copy(seen)
        except InputError:
            return None
        places = np.flatnonzero(np.isin(rows, test))
        of_copy = own or _on_own_rows(copy, seen, random)
        first_stage[places] = of_copy.log_probabilities(copy(data.take(rows[places])))
    classes = data.classes[rows]
    if own:
        return Probabilities(own, Cutoffs.of(first_stage, classes, weights))
    correction = Calibration.fit(first_stage, classes, weights, patients[rows])
    cutoffs = Cutoffs.of(correction.log_probabilities(first_stage), classes, weights)
    return Probabilities(replace(_on_own_rows(scorer, data, random), correction=correction), cutoffs)


def _on_own_rows(scorer: Scorer, data: Dataset, random: np.random.Generator) -> Calibration:
    rows, weights = weighted_sample(data, np.arange(len(data)), random)
    return Calibration.fit(scorer(data.take(rows)), data.classes[rows], weights, patients_of(data)[rows])


def weighted_sample(data: Dataset, rows: Ints, random: np.random.Generator) -> tuple[Ints, Floats]:
    """Some of the rows, with as many of a rare class as there are, and weights that restore each class's share."""
    drawn = thinned(data, rows, _MOST_ROWS, balanced=True, random=random)
    classes = data.classes[drawn]
    weights = data.weights[drawn]
    return drawn, weights * data.class_weights()[classes] / np.bincount(classes, weights)[classes]
