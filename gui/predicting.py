"""Applying a saved model to a file, or to one patient."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ..core.data.loading import Loaded, Source
from ..core.data.saving import write_csv
from ..core.evaluate import Model
from ..core.evaluate.run import Result
from ..core.report.predictions import Applied
from ..core.store import load_model
from ..core.training.data_setup import DataSetup
from .dialogs import choose
from .dialogs.importing import read_data
from .dialogs.patient import show_patient_form
from .dialogs.printout import show_printout
from .dialogs.scores import ScoresDialog
from .jobs import Job
from .services import Services


def apply_model(window: QWidget, services: Services) -> None:
    """Ask for a model and a data file, predict, save, and show any scores. Each stage calls the next."""
    model_path = _choose_model(window)
    if not model_path:
        return
    data_path = choose.file_to_open(window, "Choose the file to predict")
    if not data_path:
        return

    def read(model: Model) -> None:
        source = Source(str(data_path)).presuming(model.answers)
        read_data(window, services, source, partial(predict, model), expected=model.expected)

    def predict(model: Model, source: Source, loaded: Loaded, outcome: str | None) -> None:
        call = partial(Applied.of, model, loaded.data)
        services.jobs.submit(Job("Predicting", call, done=partial(conclude, model, source)))

    def conclude(model: Model, source: Source, applied: Applied) -> None:
        if path := choose.file_to_save(window, "Save predictions", f"{data_path.stem}-predictions", choose.ROW_FORMATS):
            remark = " ".join([applied.summary, *applied.notes])
            services.write(path, partial(write_csv, applied.columns, path), remark=remark)
        if applied.evaluation:
            result = Result(applied.evaluation, DataSetup(source), made="", threshold=model.threshold)
            ScoresDialog(window, services, result, f"{model_path.name} on {source.name}").open()

    _open_model(services, model_path, read)


def assess_by_saved_model(window: QWidget, services: Services) -> None:
    if path := _choose_model(window):
        _open_model(services, path, partial(show_patient_form, window, services, path.name))


def print_saved_model(window: QWidget, services: Services) -> None:
    if path := _choose_model(window):
        _open_model(services, path, partial(show_printout, window, services, path.name))


def _choose_model(window: QWidget) -> Path | None:
    return choose.file_to_open(window, "Choose the model", f"PareLab model (*.{choose.MODEL_SUFFIX})")


def _open_model(services: Services, path: Path, then: Callable[[Model], None]) -> None:
    services.inputs.add(path)
    services.jobs.submit(Job("Opening the model", partial(load_model, path), done=then))
