"""Permutation importance: how much worse a model ranks held-out rows once one predictor is shuffled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..data import Dataset
from ..progress import report
from ..runtime.limits import Limit
from ..scoring import Estimate, HeldOut, Scorecard, Statistic
from ..scoring.calibration import Calibration
from ..training.pipeline import Pipeline
from ..training.probabilities import weighted_sample

PREDICTORS = Limit(500, "predictors for permutation importance", "Remove some, or rank them on the PCA page.")

_ENOUGH_TESTS = 5000
"""Fewer tests are each shuffled several times, so that the luck of one shuffle does not show."""
_MOST_SHUFFLES = 10


@dataclass(frozen=True)
class Importance:
    attribute: str
    auc_lost: Estimate
    """Of the mean AUC, if there are many classes."""


def permutation_importance(
    data: Dataset, names: Sequence[str], held_out: HeldOut, pipelines: Sequence[Pipeline], seed: int
) -> tuple[Importance, ...]:
    """Of each named column, the greatest first. `pipelines` has each split's model, and `data` the test rows."""
    random = np.random.default_rng(seed)
    all_tests = np.arange(len(held_out.rows))
    tests, weights = weighted_sample(data.take(held_out.rows), all_tests, random)
    shuffles = int(np.clip(_ENOUGH_TESTS // len(tests), 1, _MOST_SHUFFLES))
    tests = np.repeat(tests, shuffles)
    splits, split_of = np.unique(held_out.split_of[tests], return_inverse=True)
    sample = HeldOut(
        held_out.truth[tests],
        np.repeat(weights, shuffles),
        held_out.rows[tests],
        held_out.patients[tests],
        split_of,
        held_out.test_to_training,
    )
    members: list[Ints] = np.split(np.arange(len(tests)), np.cumsum(np.bincount(split_of))[:-1])

    def auc_on(rows: Dataset) -> Statistic:
        by_split = zip(splits, members, strict=True)
        logs = np.vstack([_log_probabilities(pipelines[split], rows.take(own)) for split, own in by_split])
        return Scorecard(sample, logs.argmax(axis=1), logs, positive=sample.classes[-1]).mean_auc

    intact = data.take(sample.rows)
    baseline = auc_on(intact)
    found = []
    for number, name in enumerate(names):
        report(f"Predictor {number + 1} of {len(names)}", number / len(names))
        # Values come from all the tests: a fold may have one row, and the sample has too many of a rare class.
        donors = np.resize(random.permutation(held_out.rows), len(tests))
        loss = baseline.change_from(auc_on(_with_values(intact, name, data.column(name)[donors])))
        found.append(Importance(name, Estimate(loss.value, *loss.interval)))
    return tuple(sorted(found, key=lambda each: -each.auc_lost.value))


def _with_values(data: Dataset, name: str, values: Floats) -> Dataset:
    return data.changed([name], lambda attribute, _: (attribute, values))


def _log_probabilities(pipeline: Pipeline, data: Dataset) -> Floats:
    return (pipeline.calibration or Calibration()).log_probabilities(pipeline.scores(data))
