"""Applying a saved model to a file, or to one patient."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ..core.data.dataset import Column
from ..core.data.loading import Loaded, Source
from ..core.data.saving import write_csv
from ..core.evaluate import Model
from ..core.store import load_model
from . import tasks
from .dialogs import choose
from .dialogs.importing import read_data
from .dialogs.patient import PatientDialog
from .jobs import Job
from .services import Services


def apply_model(window: QWidget, services: Services) -> None:
    """Ask for a model and a data file, predict, and ask where to save. Each stage calls the next when it ends."""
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
        services.jobs.submit(Job("Predicting", partial(tasks.predictions, model, loaded.data), done=save))

    def save(result: tuple[list[Column], list[str]]) -> None:
        columns, notes = result
        if path := choose.file_to_save(window, "Save predictions", f"{data_path.stem}-predictions", choose.ROW_FORMATS):
            services.write(path, partial(write_csv, columns, path), remark=" ".join(notes))

    _open_model(services, model_path, read)


def assess_by_saved_model(window: QWidget, services: Services) -> None:
    if path := _choose_model(window):
        _open_model(services, path, partial(show_patient_form, window, services, path.name))


def show_patient_form(window: QWidget, services: Services, name: str, model: Model) -> None:
    with services.guard():
        PatientDialog(window, services, model, name).open()


def _choose_model(window: QWidget) -> Path | None:
    return choose.file_to_open(window, "Choose the model", f"PareLab model (*.{choose.MODEL_SUFFIX})")


def _open_model(services: Services, path: Path, then: Callable[[Model], None]) -> None:
    services.inputs.add(path)
    services.jobs.submit(Job("Opening the model", partial(load_model, path), done=then))
