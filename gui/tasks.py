"""Jobs for the worker that are more than one call into `core`."""

from collections.abc import Sequence
from pathlib import Path

from ..core.classify import Svm
from ..core.data import Dataset
from ..core.data.dataset import Column
from ..core.data.samples import waveform
from ..core.evaluate import Model, PercentageSplit, Recipe, evaluate
from ..core.evaluate.experiment import run_experiment
from ..core.evaluate.experiment_results import Experiment
from ..core.evaluate.plan import Plan
from ..core.evaluate.preparation import Preparation
from ..core.reduce import Boundary, ToleranceReducer
from ..core.report.predictions import prediction_columns, prediction_summary
from ..core.tolerance import Profile, Tolerance
from .worker import publish


def warm_up() -> None:
    """Compile, ahead of need, what a first session is likely to use. Other processes then find it cached."""
    by_tolerance = ToleranceReducer(profile=Profile((Tolerance("x1", 1e-4),)))
    evaluate(waveform(200), Recipe(reducers=(by_tolerance,)), PercentageSplit())
    evaluate(waveform(24_000), Recipe(Svm(C=1.0), reducers=(Boundary(),)), PercentageSplit(), baselines=True)


def experiment(plan: Plan, loaded: Sequence[Dataset | None], folder: Path) -> Experiment:
    datasets = [each.load() if data is None else data for each, data in zip(plan.data, loaded, strict=True)]
    return run_experiment(plan, datasets, folder, publish)


def model(original: Dataset, preparation: Preparation, recipe: Recipe, threshold: float | None) -> Model:
    return Model.train(preparation.edited(original), recipe, preparation, threshold)


def predictions(model: Model, data: Dataset) -> tuple[list[Column], list[str]]:
    predicted = model.predict(data)
    return prediction_columns(data, model, predicted), [prediction_summary(model, predicted), *predicted.notes]
