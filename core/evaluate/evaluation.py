"""Testing a recipe, beside all rows and a random sample on the same splits."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..classify.base import check_learnable
from ..data import Dataset
from ..data.outcomes import positive_class
from ..errors import InputError, listed
from ..preprocess.rare import open_to_new_labels
from ..progress import part, stage
from ..runtime.parallel import parallel_map
from ..runtime.timing import repeated
from ..scoring import HeldOut
from ..training.implied_steps import model_inputs
from ..training.recipe import Recipe
from .arms import SplitResult, gathered, try_recipe, with_all_rows
from .by_column import ByColumn, Division
from .cautions import cautions, condensed, unused_rows
from .estimate import about, training_seconds
from .extras import Extras
from .importance import PREDICTORS, permutation_importance
from .protocols import OnTraining, Protocol, Resampling
from .result import ALL_ROWS, COMPARATOR, RANDOM, REDUCED, Evaluation
from .separate_file import in_common_terms
from .subgroups import Grouping, with_ids

_PARALLEL_FOLDS = range(20_000, 2_000_000)
"""Cells. Below, threads queue for the interpreter; above, each fit already uses all cores."""
_LONG_WAIT = 3.0
"""In seconds."""


class Preview(NamedTuple):
    """A result that still lacks its baselines."""

    evaluation: Evaluation
    seconds: float
    """An estimate of how long they will take."""

    @property
    def promise(self) -> str:
        return f"The comparison with all rows follows in {about(self.seconds)}."


def evaluate(
    data: Dataset,
    recipe: Recipe,
    protocol: Protocol,
    test: Dataset | None = None,
    *,
    baselines: bool = False,
    calibrate: bool = False,
    extras: Extras | None = None,
    on_preview: Callable[[Preview], None] | None = None,
) -> Evaluation:
    """Test a recipe on rows that it was not fitted on.

    Steps, tuning, reduction and calibration all see each split's training rows only.

    Parameters
    ----------
    data : Dataset
    recipe : Recipe
    protocol : CrossValidation, PercentageSplit, RowsWhere, LatestRows, EachInTurn, SeparateFile or OnTraining
        How to choose the test rows. No split parts one patient's rows.
    test : Dataset, optional
        The test rows, for `SeparateFile`. Columns and labels are matched by name.
    baselines : bool, default=False
        With a reducer, also test all rows and an equally small random sample.
    calibrate : bool, default=False
        Turn scores into probabilities, which a Brier score and a threshold need.
    extras : Extras, optional
        A comparator, odds ratios, permutation importance and subgroups.
    on_preview : callable, optional
        Given the result without its baselines, and the seconds that they may take, if that is long.

    Returns
    -------
    Evaluation
        Pass it to `parelab.core.report.results.Findings` for words, tables and JSON.

    Raises
    ------
    InputError
        If nothing can be learned from the data, or it has too few rows for the protocol.

    Examples
    --------
    >>> from parelab.core.data.loading import Source, load
    >>> from parelab.core.evaluate import CrossValidation
    >>> data = load(Source("sample:breast-cancer")).data
    >>> evaluate(data, Recipe(), CrossValidation(5)).scorecard.auc.value > 0.98
    True
    """
    notes = unused_rows(data)
    data = data.labelled()
    check_learnable(data)
    positive = positive_class(data)
    splits = protocol.splits(data, recipe.seed) if isinstance(protocol, Resampling) else []
    division = None
    withheld: tuple[str, ...] = ()
    if isinstance(protocol, ByColumn):
        data, withheld = _withholding(data, protocol.withheld(data))
        division = protocol.divide(data)
        splits = division.splits
        notes += division.notes
    unmatched = data if splits or test is None else test  # Matching drops the columns that are no predictors.
    if splits or (test is None and isinstance(protocol, OnTraining)):
        test = data
    elif test is None:
        raise InputError("Choose the file to test on.")
    else:
        data = open_to_new_labels(data, recipe.steps, test, notes)
        data, test = in_common_terms(data, test, model_inputs(data, recipe.steps), notes)
    notes += cautions(data, test, protocol)
    tested = [rows for _, rows in splits] or [np.arange(len(test))]
    rows = HeldOut.of(test, tested)
    row_ids = test.row_ids[rows.rows]

    # All that can be refused is settled before any training.
    asked = extras or Extras()
    tested_as_read = with_ids(unmatched, test.row_ids) if asked.subgroups and unmatched is not test else test
    subgroups = tuple(Grouping.of(tested_as_read, name, banded=True).take(rows.rows) for name in asked.subgroups)
    shuffled = [each.name for each in model_inputs(data, recipe.steps)] if asked.importance else []
    PREDICTORS.check(len(shuffled))
    comparator = asked.comparator_for(recipe)
    with_baselines = baselines and bool(recipe.reducers)
    development = data.take(splits[0][0]) if division and not division.sites else data
    odds_ratios = extras.odds_ratios(development, recipe, positive) if extras else None

    def each_split(task: Callable[[int, Dataset, Dataset], SplitResult]) -> list[SplitResult]:
        def run(number: int) -> SplitResult:
            training, held_out = map(data.take, splits[number]) if splits else (data, test)
            with part(f"Fold {number + 1} of {len(tested)}" if len(tested) > 1 else "Evaluating", number, len(tested)):
                return task(number, training, held_out)

        side_by_side = len(tested) > 3 and data.storage.size in _PARALLEL_FOLDS
        return parallel_map(run, range(len(tested))) if side_by_side else list(map(run, range(len(tested))))

    def evaluation_of(results: list[SplitResult], arms: Sequence[str]) -> Evaluation:
        trials = [result.trials for result in results]
        run_notes = condensed([[note for trial in each.values() for note in trial.run.notes] for each in trials])
        settled = [each[arms[0]].run.used.classifier for each in trials]
        return Evaluation(
            recipe=recipe,
            protocol=protocol,
            outcome=data.outcome.name,
            labels=data.outcome.labels,
            positive=positive,
            rows=rows.rows,
            patients=rows.patients,
            truth=rows.truth,
            weights=rows.weights,
            split_of=rows.split_of,
            training_rows=np.array([result.training_rows for result in results]),
            majority=np.array([result.majority for result in results]),
            arms=tuple(gathered(name, results, positive) for name in arms),
            notes=(*notes, *run_notes),
            choices=(*recipe.classifier.choices_made(settled, development), *_division_in_words(division, withheld)),
            valid=not test.reduced_by,
            row_ids=row_ids,
            withheld=withheld,
            sites=division.sites.take(rows.rows) if division and division.sites else None,
            subgroups=subgroups,
            comparator=gathered(COMPARATOR, results, positive) if comparator else None,
            odds_ratios=odds_ratios,
        )

    # All rows can take far longer than the rest, so they come last, when there is already something to show.
    share = 0.5 if with_baselines else 1.0
    tested_at = 0.8 * share if asked.importance else share
    with stage("Testing", 0, tested_at) if tested_at < 1 else nullcontext(), repeated(len(tested)):
        first = each_split(
            lambda _, training, held_out: try_recipe(training, held_out, recipe, comparator, with_baselines, calibrate)
        )
    own = REDUCED if recipe.reducers else ALL_ROWS
    early = evaluation_of(first, [own])
    if asked.importance:
        with stage("Importance", tested_at, share):
            pipelines = [result.trials[own].run.pipeline for result in first]
            importances = permutation_importance(test, shuffled, early.held_out, pipelines, recipe.seed)
        early = replace(early, importances=importances)
    if not with_baselines:
        return early

    title = ALL_ROWS
    if on_preview:
        training = data.take(splits[0][0]) if splits else data
        seconds = len(tested) * training_seconds(training, first[0].unreduced, calibrate)
        if seconds > _LONG_WAIT:
            on_preview(Preview(early, seconds))
            title = f"{ALL_ROWS} ({about(seconds)})"
    with stage(title, 0.5, 1):
        results = each_split(lambda at, training, held_out: with_all_rows(training, held_out, first[at], calibrate))
    return replace(evaluation_of(results, [REDUCED, ALL_ROWS, RANDOM]), importances=early.importances)


def _withholding(data: Dataset, names: list[str]) -> tuple[Dataset, tuple[str, ...]]:
    """The data with none of these as a predictor, and those of them that were one."""
    withheld = tuple(attribute.name for attribute in data.predictors if attribute.name in names)
    return data.with_roles(ignored=(*data.roles.ignored, *withheld)) if withheld else data, withheld


def _division_in_words(division: Division | None, withheld: tuple[str, ...]) -> list[str]:
    if division is None:
        return []
    dropped = f"As it chose the test rows, {listed(withheld)} was not used as a predictor."
    return [division.description, dropped] if withheld else [division.description]
