"""One run of the Classify tab or of `parelab evaluate`. Both come here, so they give the same numbers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from ..data import Dataset
from ..data.loading import Source
from ..preprocess import SetRole
from ..scoring import Threshold
from ..training.data_setup import DataSetup
from ..training.recipe import Recipe
from .evaluation import Preview, evaluate
from .extras import Extras
from .protocols import Protocol, SeparateFile
from .result import Evaluation


@dataclass(frozen=True, eq=False)
class Result:
    """An evaluation, with all that it takes to repeat it."""

    evaluation: Evaluation
    setup: DataSetup
    made: str
    """When, in ISO form."""
    test_source: Source | None = None
    threshold: Threshold | None = None
    test_fingerprint: str = ""
    name: str = ""
    """The user's own, if any."""
    in_report: bool = True

    @property
    def model_setup(self) -> DataSetup:
        """The setup of the model that was tested: a column that chose the test rows is no predictor of it."""
        if not self.evaluation.withheld:
            return self.setup
        ignoring = SetRole(attributes=self.evaluation.withheld, to="ignored")
        return replace(self.setup, history=(*self.setup.history, ignoring))


def run_evaluation(
    data: Dataset,
    setup: DataSetup,
    recipe: Recipe,
    protocol: Protocol,
    test_source: Source | None = None,
    test_data: Dataset | None = None,
    *,
    baselines: bool,
    calibrate: bool,
    threshold: Threshold | None,
    extras: Extras | None = None,
    on_preview: Callable[[Result, str], None] | None = None,
) -> Result:
    """`data` has been through the setup. `test_data` is as it was read, and counts only with `SeparateFile`.

    If the baselines will take long, `on_preview` first gets the result without them, and a sentence that says so.
    """
    test = None
    notes: list[str] = []
    if isinstance(protocol, SeparateFile) and test_data is not None:
        test, notes = setup.test_rows(data, test_data)
    calibrate = calibrate or threshold is not None

    def result_of(evaluation: Evaluation) -> Result:
        evaluation = replace(evaluation, notes=(*notes, *evaluation.notes))
        made = datetime.now().isoformat(" ", "seconds")
        if test is None or test_data is None:
            return Result(evaluation, setup, made, threshold=threshold)
        return Result(evaluation, setup, made, test_source, threshold, test_data.fingerprint)

    def show(preview: Preview) -> None:
        if on_preview:
            on_preview(result_of(preview.evaluation), preview.promise)

    return result_of(
        evaluate(data, recipe, protocol, test, baselines=baselines, calibrate=calibrate, extras=extras, on_preview=show)
    )
