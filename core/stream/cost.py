"""What a reduction of a large file costs, on its held-out rows.

All the rows cannot be trained on, so the kept rows are compared with what one would otherwise do: take a sample.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..classify import default_classifier
from ..classify.validation import thinned
from ..data import Dataset
from ..progress import part
from ..report.table import Table, count
from ..scoring import HeldOut, Scorecard, Statistic
from ..training.carried import in_terms_of
from ..training.pipeline import train
from ..training.recipe import Recipe
from .summary import Summary

Scorer = Callable[[Dataset], Floats]

_LARGE_SAMPLE = 20_000
"""An SVM trains on so many rows in seconds, however noisy they are."""


def scorer_of(kept: Dataset, seed: int) -> Scorer:
    """What is learned from reduced rows alone, as from their export."""
    pipeline = train(kept, Recipe(default_classifier(kept), seed=seed)).pipeline
    return lambda data: pipeline.scores(in_terms_of(kept, data)[0])


def cost_table(summary: Summary, recipe: Recipe, scorer: Scorer, kept_rows: int) -> Table:
    """The scores of the kept rows and of random samples, and by how much the kept rows lead each."""
    test = summary.test
    assert test is not None
    held_out = HeldOut.of(test, [np.arange(len(test))])
    reduced = _measures(Scorecard.of_scores(held_out, scorer(test)))
    rows = [["The kept rows", count(kept_rows), *map(_with_interval, reduced)]]
    most = min(_LARGE_SAMPLE, len(summary.sample.rows))
    sizes = [kept_rows, most] if 2 * kept_rows <= most else [min(kept_rows, most)]
    for number, size in enumerate(sizes):
        with part("Training on a random sample", number, len(sizes)):
            sample = _random_rows(summary, size)
            scores = train(sample, replace(recipe, reducers=())).pipeline.scores(test)
        sampled = _measures(Scorecard.of_scores(held_out, scores))
        leads = (own.change_from(other).in_points() for own, other in zip(reduced, sampled, strict=True))
        rows.append(["A random sample", count(len(sample)), *map(_with_interval, sampled)])
        rows.append(["  the kept rows' lead", "", *leads])
    whole = ", of whole patients" if test.roles.patient else ""
    title = f"Tested on {len(test):,} held-out rows{whole} (in percent, with 95% intervals)"
    return Table(title, ["Trained on", "Rows", "Accuracy", "Balanced accuracy", "AUC"], rows)


def _random_rows(summary: Summary, size: int) -> Dataset:
    """With as many of a rare class as there is room for, and weights that restore its share and average 1."""
    data = summary.weighted
    sample = data.take(thinned(data, np.arange(len(data)), size, True, np.random.default_rng(summary.seed)))
    weights = sample.weights * data.class_weights()[sample.classes] / sample.class_weights()[sample.classes]
    return replace(sample, weights=weights / weights.mean())


def _measures(card: Scorecard) -> list[Statistic]:
    return [card.accuracy, card.balanced_accuracy, card.mean_auc]


def _with_interval(measure: Statistic) -> str:
    if np.isnan(measure.value):
        return "–"
    low, high = measure.interval
    return f"{100 * measure.value:.2f} ({100 * low:.2f} to {100 * high:.2f})"
