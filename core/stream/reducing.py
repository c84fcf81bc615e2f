"""Running a recipe on a file of any size."""

from dataclasses import dataclass, replace

import numpy as np

from ..data import Dataset
from ..errors import InputError, counted
from ..progress import stage
from ..reduce import Reducer, SizedReducer, ToleranceReducer
from ..reduce.budget import AUTO, Keep, share_out
from ..reduce.random_sample import RandomSample
from ..reduce.representatives import class_totalled
from ..runtime.timing import stopwatch
from ..scoring import Threshold
from ..training.model import Model
from ..training.pipeline import TrainingSet, prepare
from ..training.recipe import Recipe
from .cover import WholeFileTolerances
from .large_file import LargeFile
from .summary import Summary

METHODS = ("boundary", "distil", "dgsot", "random", "tolerance")

_ROWS_PER_SHARE = 10
"""A percentage keeps at most one in so many of the summary's rows, so that memory does not grow with the file."""
_ROWS_PER_COUNT = 5
"""A number of rows is always granted, and the summary grows to so many times that."""


def why_not_in_pieces(recipe: Recipe) -> str:
    """Empty if the recipe can run on pieces. Only its first reducer matters: the others get what that one keeps."""
    choices = f"{', '.join(METHODS[:-1])} or {METHODS[-1]}"
    if not recipe.reducers:
        return f'A file that is read in pieces has to be reduced. Use {choices}, as in --reduce "boundary keep=5000".'
    first = recipe.reducers[0]
    if first.name not in METHODS:
        return (
            f"{first.name} needs all the rows in memory. In pieces, use {choices}; "
            f'or put "random keep=200000" before {first.name}.'
        )
    if first.tolerances and first.tolerances.rule == "paper":
        return 'The paper\'s rule needs all the rows in memory. In pieces, use rule = "guaranteed".'
    return ""


@dataclass(frozen=True, eq=False)
class StandIn:
    """Rows and a recipe on which the ordinary pipeline does what was asked for the whole file."""

    data: Dataset
    recipe: Recipe
    summary: Summary
    notes: tuple[str, ...]


def stand_in(file: LargeFile, recipe: Recipe, test_share: float = 0.0) -> StandIn:
    """Make the passes that the recipe needs before it can start."""
    if reason := why_not_in_pieces(recipe):
        raise InputError(reason)
    first, *others = recipe.reducers
    is_counted = isinstance(first, SizedReducer) and first.keep.isdecimal() and first.name in ("boundary", "dgsot")
    least_rows = _ROWS_PER_COUNT * int(first.keep) if isinstance(first, SizedReducer) and is_counted else 0
    summary = Summary.of(file, recipe.seed, least_rows, test_share)
    notes = []
    if summary.sample.unused:
        notes.append(
            f"{counted(summary.sample.unused, 'row has', 'rows have')} no outcome or no weight, and went unused."
        )
    data = summary.weighted
    if not summary.is_whole:
        data, first, summary = _for_method(summary, first, notes)
    return StandIn(data, replace(recipe, reducers=(first, *others)), summary, tuple(notes))


@dataclass(frozen=True, eq=False)
class Reduced:
    prepared: TrainingSet
    """As from `prepare`. Its time includes the passes."""
    data: Dataset
    """The rows that the reducer was given."""
    recipe: Recipe
    """The one for those rows."""
    summary: Summary
    notes: tuple[str, ...]


def reduce_in_pieces(file: LargeFile, recipe: Recipe, test_share: float = 0.0) -> Reduced:
    """`prepare`, for a file of any size.

    Parameters
    ----------
    file : LargeFile
    recipe : Recipe
        Its first reducer must be one of `METHODS`.
    test_share : float, default=0
        The share of the summary to hold out, as ``summary.test``.

    Returns
    -------
    Reduced
        The kept rows are ``prepared.reduction.data``.
    """
    lap = stopwatch()
    with stage("Reading", 0, 0.7):
        rows = stand_in(file, recipe, test_share)
    with stage("Reducing", 0.7, 1):
        prepared = prepare(rows.data, rows.recipe)
    return Reduced(prepared._replace(seconds=lap()), rows.data, rows.recipe, rows.summary, rows.notes)


def train_in_pieces(
    file: LargeFile, recipe: Recipe, threshold: Threshold | None = None, test_share: float = 0.0
) -> tuple[Model, Summary]:
    """`Model.train`, for a file of any size. Probabilities are calibrated on its summary."""
    with stage("Reading", 0, 0.6):
        rows = stand_in(file, recipe, test_share)
    with stage("Training", 0.6, 1):
        model = Model.train(rows.data, rows.recipe, file.setup, threshold)
    return replace(model, training_rows=rows.summary.training_rows, notes=(*rows.notes, *model.notes)), rows.summary


def _for_method(summary: Summary, first: Reducer, notes: list[str]) -> tuple[Dataset, Reducer, Summary]:
    if isinstance(first, ToleranceReducer):
        return summary.weighted, WholeFileTolerances(profile=first.profile, rows=first.rows, summary=summary), summary
    assert isinstance(first, SizedReducer)
    total = summary.training_rows
    budget = 0 if first.keep == AUTO else first.keep.rows(total)
    if isinstance(first, RandomSample):
        data, summary = _in_proportion(summary, budget, weighted=first.weights is True)
        return data, first.replace(keep=Keep(budget or first.keep)), summary

    data = summary.weighted
    notes.append(f"The rows were chosen from a weighted sample of {len(data):,} of the {total:,} training rows.")
    most = summary.room // _ROWS_PER_SHARE
    if first.name == "distil":  # It has a lower limit of its own, and says so.
        budget = min(budget, most)
    elif first.keep.endswith("%") and budget > most:
        notes.append(f"In pieces, keep={first.keep} stops at {most:,} rows. For all {budget:,}, give keep={budget}.")
        budget = most
    if not first.weights:  # The classifier is tuned to the rows' weights, and the kept rows will weigh 1 each.
        data = replace(data, weights=data.weights * (summary.sample.rows.weights.sum() / data.weights.sum()))
    return data, first.replace(keep=Keep(budget or first.keep)), summary


def _in_proportion(summary: Summary, budget: int, weighted: bool) -> tuple[Dataset, Summary]:
    """As many rows as the summary has with the classes in the file's proportions, and at least `budget`."""
    counts = summary.sample.counts
    present = counts > 0
    available = int((summary.sample.rows.class_counts()[present] / counts[present]).min() * counts.sum())
    shares = share_out(max(available, budget), counts.astype(np.float64), counts)
    if budget > available:
        summary = summary.redrawn("Drawing the rows", shares)
    rows = summary.sample.rows
    random = np.random.default_rng(summary.seed)
    drawn = [random.permutation(np.flatnonzero(rows.classes == code))[:share] for code, share in enumerate(shares)]
    rows = rows.take(np.sort(np.concatenate(drawn)))
    if weighted:
        rows = replace(rows, weights=class_totalled(rows.weights, rows.classes, summary.sample.totals))
    return rows, summary
