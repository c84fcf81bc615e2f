"""Accuracy and time against the number of rows kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from ..data import Dataset
from ..errors import InputError
from ..progress import part, stage
from ..reduce import RandomSample, SizedReducer
from ..reduce.budget import Keep
from .cautions import NOT_VALID
from .evaluation import evaluate
from .pipeline import Recipe, prepare
from .protocols import CrossValidation, PercentageSplit, Resampling

SIZES = tuple(map(Keep, ("0.5%", "1%", "2%", "4%", "8%", "16%", "32%")))


@dataclass(frozen=True)
class Point:
    reducer: SizedReducer | None
    kept_rows: float
    accuracy: float
    seconds: float


@dataclass(frozen=True)
class TradeOff:
    protocol: Resampling
    all_rows: Point
    points: tuple[Point, ...]


def trade_off(data: Dataset, recipe: Recipe, methods: Sequence[SizedReducer]) -> TradeOff:
    """Each method at each size, and a random sample, after the recipe's own reducers."""
    if data.reduced_by:
        raise InputError(NOT_VALID)
    data = data.labelled()
    protocol = PercentageSplit() if len(data) > 5000 else CrossValidation(4)

    def measure(reducer: SizedReducer | None) -> Point:
        result = evaluate(data, replace(recipe, reducers=(*recipe.reducers, reducer) if reducer else ()), protocol)
        arm = result.arms[0]
        accuracy = result.confusion(arm.predicted).accuracy
        return Point(reducer, float(arm.kept_rows.mean()), accuracy, arm.seconds / len(arm.kept_rows))

    with stage("All rows", 0, 0.2):
        all_rows = measure(None)
    available = len(prepare(data, recipe).reduction.data) * 0.7
    sizes = [size for size in SIZES if size.rows(int(available)) >= data.classes_present()]
    if not any(isinstance(method, RandomSample) for method in methods):
        methods = [*methods, RandomSample()]
    trials, points = list(product(methods, sizes)), []
    for number, (method, size) in enumerate(trials):
        with stage("Comparing", 0.2, 1), part(f"{method.title} at {size}", number, len(trials)):
            points.append(measure(method.but(keep=size)))
    return TradeOff(protocol, all_rows, tuple(points))
