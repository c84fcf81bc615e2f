"""One patient's risk, and what drove it.

The patient is compared with a typical one, who has the training rows' median or commonest label throughout. Starting
from there, the patient's own values are put in one at a time, and each is credited with the change that it brings.
Averaged over the orders in which that can be done, these are Shapley values. They add up to the whole difference, and
need nothing of a classifier but its predictions.
"""

import math
from collections.abc import Mapping
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..data import Dataset, Roles
from ..data.storage import stored
from ..errors import InputError, listed
from .form import Field, completed, form_of
from .model import Model

_ORDERS = 24
"""All the orders of up to four values. For more, so many are drawn."""


class Driver(NamedTuple):
    field: Field
    value: float
    typical: float
    effect: float
    """Its share of the difference between the patient's risk and the typical one's."""


class Assessment(NamedTuple):
    risk: float
    """The probability of the positive class, or only its score if the model is not `calibrated`."""
    typical_risk: float
    calibrated: bool
    predicted: str
    threshold: float | None
    drivers: list[Driver]
    """The values that differ from the typical patient's, strongest first."""
    cautions: list[str]


def assess(model: Model, values: Mapping[str, float]) -> Assessment:
    """`values` are by predictor, as `Field.read` gives them. A predictor that is absent or NaN is missing."""
    fields = form_of(model)
    patient = completed(model, fields, values)
    cautions = [caution for field, value in zip(fields, patient, strict=True) if (caution := field.check(value))]
    missing = [field.name for field, value in zip(fields, patient, strict=True) if np.isnan(value)]
    if len(missing) == len(fields):
        raise InputError("Enter at least one value.")
    if missing:
        cautions.append(
            f"{len(missing)} of {len(fields)} values are not given, so the result is less sure: {listed(missing)}."
        )

    typical = np.array([model.typical.get(field.name, np.nan) for field in fields])
    differing = np.flatnonzero((patient != typical) & ~(np.isnan(patient) & np.isnan(typical)))
    turns = _turns(len(differing))
    # rows[order, step] is the typical patient with the first `step` values of that order put in.
    rows = np.tile(typical, (len(turns), len(differing) + 1, 1))
    is_in = turns[:, None, :] < np.arange(len(differing) + 1)[:, None]
    rows[:, :, differing] = np.where(is_in, patient[differing], typical[differing])

    scores = model.pipeline.scores(_table(model, rows.reshape(-1, len(fields))))
    classes, probabilities, threshold = model.decide(scores)
    risks = _margins(scores, model.positive) if probabilities is None else probabilities[:, model.positive]
    changes = np.diff(risks.reshape(len(turns), -1), axis=1)
    effects = np.take_along_axis(changes, turns, axis=1).mean(axis=0)
    drivers = [
        Driver(fields[at], float(patient[at]), float(typical[at]), float(effect))
        for at, effect in zip(differing, effects, strict=True)
    ]
    drivers.sort(key=lambda driver: -abs(driver.effect))
    predicted = model.outcome.labels[classes[-1]]
    return Assessment(
        float(risks[-1]), float(risks[0]), probabilities is not None, predicted, threshold, drivers, cautions
    )


def _turns(count: int) -> Ints:
    """A line for each order, which says when each of so many values is put in."""
    if math.factorial(count) <= _ORDERS:
        return np.array(list(permutations(range(count))), np.intp)
    drawn = np.random.default_rng(0).permuted(np.tile(np.arange(count), (_ORDERS // 2, 1)), axis=1)
    return np.vstack([drawn, count - 1 - drawn])  # With each order's reverse, what two values do jointly is exact.


def _margins(scores: Floats, positive: int) -> Floats:
    """By how much the positive class leads the best of the others."""
    return np.asarray(scores[:, positive] - np.delete(scores, positive, axis=1).max(axis=1))


def _table(model: Model, values: Floats) -> Dataset:
    rows = len(values)
    return Dataset("", model.predictors, stored(values), np.ones(rows), np.zeros(rows, np.intp), Roles())
