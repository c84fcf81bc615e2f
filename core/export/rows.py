"""Making reduced rows fit for another tool."""

from dataclasses import replace

import numpy as np

from ..classify import Classifier, Svm
from ..data import Dataset, Encoder
from ..data.encoding import EncodedAttribute
from ..data.frame import Frame
from ..reduce import Reducer, SizedReducer
from ..training.carried import CarriedSteps
from ..training.encoded import Encoding
from ..training.recipe import Recipe
from .targets import Target

_MOST_COPIES = 10
"""Of a row, on average, where copies have to stand in for weights."""


def unweighted(recipe: Recipe) -> Recipe:
    """With every reducer that can do so choosing rows that need no weights."""
    plain = (each.replace(weights=False) if isinstance(each, SizedReducer) else each for each in recipe.reducers)
    return replace(recipe, reducers=tuple(plain))


def recipe_for(target: Target | None, recipe: Recipe) -> Recipe:
    """The recipe whose rows suit the tool."""
    if target is None or target.reads_weights or all(map(_was_asked_for_weights, recipe.reducers)):
        return recipe
    return unweighted(recipe)


def rechosen(asked: Recipe, used: Recipe) -> list[str]:
    """The note, if one is due, that the exported rows are not those of the recipe that was asked for."""
    if used == asked:
        return []
    return [f"The rows were chosen to do without weights. To test these very rows, use: {used.reduction_name}."]


def _was_asked_for_weights(reducer: Reducer) -> bool:
    """A random sample has weights only on request. They are equal within a class, which every tool can take."""
    return isinstance(reducer, SizedReducer) and not reducer.parameters()["weights"].default


def encoded(kept: Dataset, classifier: Classifier, target: Target) -> Dataset:
    """The rows as the classifier was given them, with that encoding as their last step."""
    frame = Frame.of(kept)
    assert frame is not None, "the rows come from `prepare`"
    encoder = frame.encoder(kept)
    # Centring would fill in every zero, and only a polynomial kernel can tell whether it was done.
    if kept.is_sparse and isinstance(classifier, Svm) and classifier.kernel != "poly":
        encoder = Encoder(tuple(replace(each, offset=0.0) for each in encoder.attributes))
    steps = CarriedSteps.parse(kept.steps)
    encoding = Encoding(encoder, kept.outcome, target.name, rescaled="scale" in steps.learned)
    rows = encoding.apply(kept)
    as_they_are = {attribute.name: EncodedAttribute(attribute.name, fill=0.0) for attribute in rows.predictors}
    return replace(rows, frame=replace(frame, columns=as_they_are).text(rows), steps=steps.then(encoding, kept).text)


def as_copies(rows: Dataset, unreduced_rows: int) -> Dataset:
    """Heavy rows repeated, so that all the rows of a class weigh the same. Each class keeps its total."""
    mean_copies = min(_MOST_COPIES, unreduced_rows / len(rows))
    totals = rows.class_weights()
    mean_weights = totals[rows.classes] / rows.class_counts()[rows.classes]
    copies = np.maximum(1, np.rint(mean_copies * rows.weights / mean_weights)).astype(np.intp)
    repeated = rows.take(np.repeat(np.arange(len(rows)), copies))
    return replace(repeated, weights=totals[repeated.classes] / repeated.class_counts()[repeated.classes])
