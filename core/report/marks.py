"""Rows that a scatter plot singles out, and a classifier's boundary. Finding either takes training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..classify.validation import thinned
from ..data import Attribute, Dataset, Kind
from ..errors import InputError, counted, quoted
from ..evaluate import CrossValidation, Evaluation, Recipe, evaluate, prepare
from ..progress import stage
from ..training.pipeline import Pipeline, Trainer
from .scatter import Span

MarkKind = Literal["kept", "support", "errors"]
TITLES: dict[MarkKind, str] = {"kept": "Kept rows", "support": "Support vectors", "errors": "Cross-validation errors"}

_GRID_SIDE = 150
_MOST_ROWS_FOR_BOUNDARY = 50_000
"""Classes overlap widely on two attributes, so an SVM on many more rows would take hours."""


@dataclass(frozen=True, eq=False)
class Mark:
    """Some rows of a table, by their positions in ascending order."""

    kind: MarkKind
    rows: Ints
    computed: Dataset | None = None
    """Further rows that a reducer made up, such as centroids."""
    predicted: Ints | None = None
    """For errors, the class that each row was taken for."""
    unplaced: int = 0
    """Further computed rows, which have no place on the plot."""
    note: str = ""

    def __len__(self) -> int:
        return len(self.rows) + len(self.computed or ()) + self.unplaced


def find_mark(kind: MarkKind, data: Dataset, recipe: Recipe, folds: int = 10) -> Mark:
    if kind == "errors":
        return errors_in(data, evaluate(data, recipe, CrossValidation(folds)))
    if kind == "kept" and not recipe.reducers:
        raise InputError("Kept rows can be marked only with a reducer.")
    if kind == "support" and not recipe.classifier.is_margin_based:
        raise InputError(f"{recipe.classifier.title} has no support vectors.")
    prepared = prepare(data, recipe)
    rows = prepared.reduction.data
    if kind == "support":
        task = prepared.task
        problem, _ = task.svm.problem(task.population.matrix(rows), rows.classes, rows.weights, task.kernel)
        rows = rows.take(problem.train().support)
    mark = Mark(kind, np.flatnonzero(np.isin(data.row_ids, rows.row_ids)))
    computed = rows.take(np.flatnonzero(rows.row_ids == 0))
    if not len(computed):
        return mark
    if rows.steps == data.steps:
        return replace(mark, computed=computed)
    lost = counted(len(computed), "computed row is", "computed rows are")
    return replace(mark, unplaced=len(computed), note=f"{lost} not marked, since the steps have changed their units.")


def errors_in(data: Dataset, evaluation: Evaluation) -> Mark:
    """The rows that a cross-validation on this table got wrong, in any repeat, by the classifier's own decision."""
    predicted = evaluation.arms[0].predicted
    wrong = predicted != evaluation.truth
    labelled = np.flatnonzero(np.isin(data.row_ids, data.labelled().row_ids))
    rows, first = np.unique(labelled[evaluation.rows[wrong]], return_index=True)
    note = "" if evaluation.valid else "These rows are a reduced set, so their errors say nothing about new cases."
    return Mark("errors", rows, predicted=predicted[wrong][first], note=note)


def on_two_attributes(data: Dataset, recipe: Recipe, x: str, y: str) -> tuple[Dataset, Recipe]:
    """The table and the recipe, cut down to a problem that can be drawn. The steps are left out."""
    if x == y:
        raise InputError("A boundary needs two different attributes.")
    for name in (x, y):
        if data.attribute(name) not in data.predictors:
            raise InputError(f"{quoted(name)} is no predictor, so no boundary can be drawn on it.")
    others = data.positions.keys() - {x, y, data.roles.outcome, data.roles.patient}
    # Rows that agree in just two values are no copies.
    table = data.with_columns(data.columns_except(others)).with_roles(duplicates="apart")
    reducers = [
        each.replace(profile=each.tolerances.fitting(table)) if each.tolerances else each for each in recipe.reducers
    ]
    return table, replace(recipe, reducers=tuple(reducers), steps=())


class Boundary(NamedTuple):
    """Where one model changes its answer, over the `Span` of two attributes."""

    title: str
    regions: Ints
    """The predicted class on a grid, shaped (y, x)."""
    lines: list[Floats]


def find_boundaries(table: Dataset, recipe: Recipe, x: str, y: str) -> list[Boundary]:
    """From all rows and, if there is a reducer, from the kept ones. See `on_two_attributes` for the arguments."""
    axes = [np.linspace(*Span.of(table, name).ends, _GRID_SIDE) for name in (x, y)]
    attributes = [table.attribute(x), table.attribute(y)]
    cells = map(_as_values, attributes, np.meshgrid(*axes), strict=True)
    grid = Dataset.of("grid", attributes, np.column_stack(list(cells))).with_roles(outcome=None)

    def boundary(title: str, pipeline: Pipeline) -> Boundary:
        scores = pipeline.scores(grid).reshape(_GRID_SIDE, _GRID_SIDE, -1)
        return Boundary(title, scores.argmax(axis=2), _borders(axes, scores))

    table = table.labelled()
    with stage("Tuning", 0, 0.3):
        trainer = Trainer(table, recipe)
    from_kept = []
    if recipe.reducers:
        with stage("Kept rows", 0.3, 0.6):
            run = trainer.train(recipe.reducers)
        from_kept.append(boundary(f"Boundary from {counted(run.kept_rows, 'kept row')}", run.pipeline))
    title = "Boundary from all rows"
    if len(table) > _MOST_ROWS_FOR_BOUNDARY:
        rows = thinned(table, np.arange(len(table)), _MOST_ROWS_FOR_BOUNDARY, False, np.random.default_rng(recipe.seed))
        trainer = Trainer(table.take(rows), replace(recipe, classifier=trainer.classifier))
        title = f"Boundary from {len(rows):,} random rows"
    with stage("All rows", 0.6, 1):
        return [boundary(title, trainer.train(()).pipeline), *from_kept]


def _as_values(attribute: Attribute, places: Floats) -> Floats:
    """A place between two labels stands for the nearer."""
    if attribute.kind is Kind.NOMINAL:
        places = np.clip(np.rint(places), 0, len(attribute.labels) - 1)
    return places.ravel()


def _borders(axes: Sequence[Floats], scores: Floats) -> list[Floats]:
    """The lines along which a class's score ties with the best of the others."""
    from contourpy import contour_generator

    scores = np.maximum(scores, -1e9)  # A class with no rows scores minus infinity.
    lines: list[Floats] = []
    for own in np.unique(scores.argmax(axis=2))[1:]:  # The others' borders include all of the first one's.
        lead = scores[..., own] - np.delete(scores, own, axis=2).max(axis=2)
        lines += map(np.asarray, contour_generator(axes[0], axes[1], lead).lines(0))
    return lines
