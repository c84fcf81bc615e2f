"""Adding new rows to an earlier reduction or model, without the earlier file.

There are two ways. *Apart*, the new rows are reduced by themselves, and join the earlier ones. Each batch's errors
are then its own, and average out, which suits classes that overlap. *Together*, the earlier kept rows and the new
ones are reduced again. That keeps no row twice over, which suits classes with much detail. But kept rows are no
sample, and on noisy data a reducer that takes them for one drifts further at every addition. So together is chosen
only if it clearly wins on new rows that are held out.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..classify.validation import can_hold_out, validation_splits
from ..data import Dataset
from ..data.pieces.labels import joined
from ..errors import InputError
from ..progress import stage
from ..reduce import Reducer, SizedReducer
from ..reduce.budget import AUTO, Keep
from ..reduce.random_sample import RandomSample
from ..reduce.representatives import class_totalled
from ..scoring import HeldOut, Scorecard, Statistic
from ..training.input_checks import training_ranges
from ..training.model import Model
from ..training.pipeline import prepare
from ..training.probabilities import Scorer, calibrated, weighted_sample
from ..training.recipe import Recipe

_FOLDS = 3
_TOGETHER = "The earlier kept rows were reduced again together with the new ones, so some of them may have gone."


class Addition(NamedTuple):
    kept: Dataset
    """For the earlier and the new rows alike."""
    notes: tuple[str, ...]
    earlier: Dataset
    new: Dataset
    recipe: Recipe
    way: Way
    """With the three before it, what it takes to do the same to only some of the new rows."""

    def scorer_from(self, rows: Dataset) -> Scorer:
        """What would have been learned had `rows` been all the new ones."""
        return self.way(self.earlier, rows, self.recipe).scorer()

    def scorer(self) -> Scorer:
        return self.recipe.classifier.fit(self.kept, seed=self.recipe.seed).predictor.scores


type Way = Callable[[Dataset, Dataset, Recipe], Addition]


def added(earlier: Dataset, new: Dataset, recipe: Recipe) -> Addition:
    """The `earlier` kept rows, extended for the `new` rows, which are in their terms and are reduced by the recipe."""
    reducer, *others = recipe.reducers
    if others or not isinstance(reducer, SizedReducer) or reducer.keep == AUTO:
        return _apart(earlier, new, recipe)  # Tolerances, for one, would lose their guarantee together.
    if not _can_stand_alone(new, reducer):
        return _together(earlier, new, recipe)
    with stage("Comparing two ways to add the rows", 0, 0.6):
        way = _together if not isinstance(reducer, RandomSample) and _together_wins(earlier, new, recipe) else _apart
    with stage("Reducing", 0.6, 1):
        return way(earlier, new, recipe)


def _can_stand_alone(new: Dataset, reducer: SizedReducer) -> bool:
    return 2 <= new.classes_present() <= reducer.keep.rows(len(new))


def _apart(earlier: Dataset, new: Dataset, recipe: Recipe) -> Addition:
    prepared = prepare(new, recipe)
    rows = _weighted_like(earlier, prepared.reduction.data, new)
    used = replace(recipe, reducers=prepared.reducers)
    return Addition(_after(earlier, rows), prepared.reduction.notes, earlier, new, used, _apart)


def _together(earlier: Dataset, new: Dataset, recipe: Recipe) -> Addition:
    reducer = _sized(recipe.reducers[0])
    share = max(1, reducer.keep.rows(len(new)))
    # Where kept rows weigh 1 each, the new rows weigh as much as those that they will add.
    scale = 1 if earlier.is_weighted else share / new.weights.sum()
    pool = replace(_after(earlier, replace(new, weights=scale * new.weights)), reduced_by="")
    enlarged = reducer.replace(keep=Keep(len(earlier) + share))
    reduction = prepare(pool, replace(recipe, reducers=(enlarged,))).reduction
    rows = _weighted_like(earlier, reduction.data, pool)
    rows = replace(rows, reduced_by=earlier.reduced_by, reduced_for=earlier.reduced_for)
    return Addition(rows, (_TOGETHER, *reduction.notes), earlier, new, recipe, _together)


def _together_wins(earlier: Dataset, new: Dataset, recipe: Recipe) -> bool:
    if not can_hold_out(new, _FOLDS):
        return False
    random = np.random.default_rng(recipe.seed)
    training, held_out = validation_splits(new, _FOLDS, 1, random)[0]
    seen = new.take(training)
    test = new.take(*weighted_sample(new, held_out, random))
    if not _can_stand_alone(seen, _sized(recipe.reducers[0])):
        return True

    def merit(way: Way) -> Statistic:
        scores = way(earlier, seen, recipe).scorer()(test)
        card = Scorecard.of_scores(HeldOut.of(test, [np.arange(len(test))]), scores)
        return card.merit(recipe.classifier.balances_classes)

    return merit(_together).change_from(merit(_apart)).interval[0] > 0


def _sized(reducer: Reducer) -> SizedReducer:
    assert isinstance(reducer, SizedReducer)
    return reducer


def _weighted_like(earlier: Dataset, kept: Dataset, rows: Dataset) -> Dataset:
    """Those `kept` of the `rows`. A reducer may give way to a sample without weights for one batch, and not another."""
    if earlier.is_weighted:
        return replace(kept, weights=class_totalled(kept.weights, kept.classes, rows.class_weights()))
    return replace(kept, weights=np.ones(len(kept)))


def _after(earlier: Dataset, rows: Dataset) -> Dataset:
    """The earlier rows, then these, less the patient id that they may have had for validation."""
    return joined(
        [earlier, rows.with_columns([(rows.attribute(name), rows.index(name)) for name in earlier.positions])]
    )


def retrained(model: Model, addition: Addition, new_rows: int) -> Model:
    """The model on all the kept rows. Its probabilities are calibrated on the new rows, which are unreduced."""
    kept = addition.kept
    seed = addition.recipe.seed
    predictor, notes = addition.recipe.classifier.fit(kept, seed=seed)
    probabilities = None
    if addition.new.class_counts().all():  # A class that they lack would be given no chance.
        probabilities = calibrated(predictor.scores, addition.new, addition.scorer_from, seed)
    if probabilities is None and model.pipeline.calibration is not None:
        raise InputError(
            "The new rows are too few, or lack a class, so the model's probabilities cannot be calibrated again. "
            "Wait for more."
        )
    calibration = probabilities.calibration if probabilities else None
    # After a step the values are no longer those that the ranges describe.
    seen = {} if model.pipeline.transforms else training_ranges(addition.new)
    ranges = {name: _spanning(ends, seen.get(name, ends)) for name, ends in model.ranges.items()}
    return replace(
        model,
        outcome=kept.outcome,
        pipeline=replace(model.pipeline, predictor=predictor, calibration=calibration),
        training_rows=model.training_rows + new_rows,
        kept_rows=len(kept),
        notes=tuple(dict.fromkeys((*model.notes, *notes))),
        ranges=ranges,
        kept=replace(kept, row_ids=np.zeros(len(kept), np.int64), steps="", as_read=()),
    )


def _spanning(ends: tuple[float, float], others: tuple[float, float]) -> tuple[float, float]:
    return min(ends[0], others[0]), max(ends[1], others[1])
