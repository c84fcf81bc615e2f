"""A second look at the rows near the boundary.

Where classes overlap, a sample has more than enough rows to place the boundary. Where they hardly do, the boundary
rests on a few rows, and a sample misses most of them. A first SVM then tells where they are, and a second pass draws
those near its margin far more readily than the rest. Weights undo the preference.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..classify.svm_predictor import SvmPredictor
from ..data import Dataset
from ..reduce.boundary import Boundary
from ..svm.margins import margins_under
from ..training.pipeline import Pipeline, train
from ..training.recipe import Recipe
from .reservoir import Draw
from .summary import Summary

_NEAR = 0.8
"""The margin below which a row counts as near. Not 1: an RBF kernel levels off about there, over most of a class."""
_THIN = 0.1
"""The share of near rows below which a second pass is worth its time."""
_FIRST_ROWS = 1000
_ROWS_JUDGED = 20_000
_MOST_HANDICAP = 1000


@dataclass(frozen=True, eq=False)
class _FarRows:
    """Handicaps the rows that are far on their own side."""

    pipeline: Pipeline
    handicap: float = 1.0

    def are_near(self, data: Dataset) -> Mask:
        svm = self.pipeline.predictor
        assert isinstance(svm, SvmPredictor)
        classes = np.searchsorted(svm.trained, data.classes)
        for transform in self.pipeline.transforms:
            data = transform.apply(data)
        return margins_under(svm.machine, svm.encoder.transform(data), classes) < _NEAR

    def __call__(self, data: Dataset) -> Floats:
        return np.where(self.are_near(data), 1.0, self.handicap)


def along_the_margin(summary: Summary, recipe: Recipe) -> Summary:
    """The summary drawn again with more of the rows near the boundary, if those are few. Otherwise itself."""
    rows = summary.weighted
    random = np.random.default_rng(recipe.seed)
    first = Boundary(keep=max(_FIRST_ROWS, 10 * rows.classes_present()))
    pipeline = train(rows, Recipe(recipe.classifier, (first,), recipe.steps, recipe.seed)).pipeline
    sampled = np.flatnonzero(summary.sample.chances < 1)  # A class that is held whole has nothing to gain.
    if not isinstance(pipeline.predictor, SvmPredictor) or not len(sampled):
        return summary
    share = _FarRows(pipeline).are_near(rows.take(random.permutation(sampled)[:_ROWS_JUDGED])).mean()
    if share > _THIN:
        return summary
    # Near and far rows then get about as much room as each other.
    far_rows = _FarRows(pipeline, 1 / max(share, 1 / _MOST_HANDICAP))
    return summary.redrawn("Looking along the boundary", Draw(summary.seed, handicap=far_rows), summary.room)
