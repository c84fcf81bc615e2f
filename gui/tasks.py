"""Jobs for the worker that are more than one call into `core`."""

from collections.abc import Sequence
from pathlib import Path

from ..core.classify import Svm
from ..core.data import Attribute, Dataset
from ..core.data.loading import Loaded, Source, preview
from ..core.data.samples import waveform
from ..core.errors import LayoutError
from ..core.evaluate import Model, PercentageSplit, Recipe, evaluate
from ..core.evaluate.run import Result
from ..core.experiment.inputs import read_inputs
from ..core.experiment.plan import Plan
from ..core.experiment.results import Experiment
from ..core.experiment.running import run_experiment
from ..core.reduce import ToleranceReducer
from ..core.reduce.boundary import Boundary
from ..core.scoring import Threshold
from ..core.tolerance import Profile, Tolerance
from ..core.training.data_setup import DataSetup
from .partial_results import publish


def warm_up() -> None:
    """Compile, ahead of need, what a first session is likely to use. Other processes then find it cached."""
    by_tolerance = ToleranceReducer(profile=Profile((Tolerance("x1", 1e-4),)))
    evaluate(waveform(200), Recipe(reducers=(by_tolerance,)), PercentageSplit())
    evaluate(waveform(24_000), Recipe(Svm(C=1.0), reducers=(Boundary(),)), PercentageSplit(), baselines=True)


def experiment(plan: Plan, loaded: Sequence[Dataset | None], folder: Path) -> Experiment:
    inputs = read_inputs(plan, loaded=loaded)
    return run_experiment(plan, inputs.datasets, folder, publish, tests=inputs.tests)


def publish_preview(result: Result, promise: str) -> None:
    """The promise is not needed: the status bar gives the estimate for as long as the wait lasts."""
    publish(result)


def model(original: Dataset, setup: DataSetup, recipe: Recipe, threshold: Threshold | None) -> Model:
    return Model.train(setup.edited(original), recipe, setup, threshold)


def preview_or_layout_error(source: Source, expected: Sequence[Attribute]) -> Loaded | LayoutError:
    """Another delimiter or header line may put such an error right, so it is an answer rather than a failure."""
    try:
        return preview(source, expected)
    except LayoutError as error:
        return error
