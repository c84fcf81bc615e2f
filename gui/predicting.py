"""Applying a saved model to a file."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ..core.data.dataset import Column
from ..core.data.loading import Loaded, Source
from ..core.data.saving import write_csv
from ..core.evaluate import Model
from ..core.store import load_model
from . import tasks
from .dialogs import choose
from .dialogs.importing import read_data
from .jobs import Job
from .services import Services


def apply_model(window: QWidget, services: Services) -> None:
    model = choose.file_to_open(window, "Choose the model", f"PareLab model (*.{choose.MODEL_SUFFIX})")
    if not model or not (file := choose.file_to_open(window, "Choose the file to predict")):
        return

    def read(loaded: Model) -> None:
        source = Source(str(file)).presuming(loaded.answers)
        read_data(window, services, source, partial(predict, loaded), expected=loaded.expected)

    def predict(model: Model, source: Source, loaded: Loaded, outcome: str | None) -> None:
        services.jobs.submit(Job("Predicting", partial(tasks.predictions, model, loaded.data), save))

    def save(result: tuple[list[Column], list[str]]) -> None:
        if path := choose.file_to_save(window, "Save predictions", f"{file.stem}-predictions", choose.ROW_FORMATS):
            services.write(path, partial(write_csv, result[0], path), remark=" ".join(result[1]))

    services.inputs.add(model)
    services.jobs.submit(Job("Opening the model", partial(load_model, model), read))
