"""AUC, accuracy and time against the number of rows kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..data import Dataset
from ..data.outcomes import outcome_in_words
from ..errors import InputError
from ..evaluate.cautions import NOT_VALID
from ..evaluate.protocols import CrossValidation, PercentageSplit, Resampling
from ..progress import part, stage
from ..reduce import SizedReducer
from ..reduce.budget import Keep
from ..reduce.random_sample import RandomSample
from ..scoring import HeldOut, Scorecard
from ..training.pipeline import Trainer
from ..training.recipe import Recipe

SIZES = tuple(map(Keep, ("0.5%", "1%", "2%", "4%", "8%", "16%", "32%")))

_MOST_TO_CROSS_VALIDATE = 5000


@dataclass(frozen=True)
class Point:
    reducer: SizedReducer | None
    kept_rows: float
    accuracy: float
    auc: float
    """The mean over the classes."""
    seconds: float


@dataclass(frozen=True)
class TradeOff:
    protocol: Resampling
    all_rows: Point
    points: tuple[Point, ...]
    outcome: str
    """In words, with its positive class."""
    balanced: bool
    """Whether the points give balanced accuracy, as they do for a classifier that balances the classes."""


def trade_off(data: Dataset, recipe: Recipe, methods: Sequence[SizedReducer]) -> TradeOff:
    """Each method at each size, and a random sample, after the recipe's own reducers."""
    if data.reduced_by:
        raise InputError(NOT_VALID)
    data = data.labelled()
    protocol = PercentageSplit() if len(data) > _MOST_TO_CROSS_VALIDATE else CrossValidation(4)
    splits = protocol.splits(data, recipe.seed)
    held_out = HeldOut.of(data, [test for _, test in splits])
    tests = [data.take(test) for _, test in splits]
    with stage("Preparing", 0, 0.1):
        trainers = [Trainer(data.take(training), recipe) for training, _ in splits]
    balanced = trainers[0].classifier.balances_classes

    def measure(reducer: SizedReducer | None) -> Point:
        runs = [trainer.train((*recipe.reducers, reducer) if reducer else ()) for trainer in trainers]
        scores = [run.pipeline.scores(test) for run, test in zip(runs, tests, strict=True)]
        card = Scorecard.of_scores(held_out, np.vstack(scores))
        return Point(
            reducer,
            kept_rows=float(np.mean([run.kept_rows for run in runs])),
            accuracy=card.decision_measure(balanced).value,
            auc=card.mean_auc.value,
            seconds=float(np.mean([run.reduce_seconds + run.train_seconds for run in runs])),
        )

    with stage("All rows", 0.1, 0.2):
        all_rows = measure(None)
    available = min(len(trainer.reduce(recipe.reducers).reduction.data) for trainer in trainers)
    sizes = [size for size in SIZES if size.rows(available) >= data.classes_present()]
    if not any(isinstance(method, RandomSample) for method in methods):
        methods = [*methods, RandomSample.baseline()]
    trials = list(product(methods, sizes))
    points = []
    for number, (method, size) in enumerate(trials):
        with stage("Comparing", 0.2, 1), part(f"{method.title} at {size}", number, len(trials)):
            points.append(measure(method.replace(keep=size)))
    return TradeOff(protocol, all_rows, tuple(points), outcome_in_words(data), balanced)
