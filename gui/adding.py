"""Adding a file's rows to an earlier reduced file or model."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ..core.data import Dataset
from ..core.data.loading import Loaded, Source
from ..core.stream.earlier import Earlier
from ..core.stream.extending import Extended, extended
from ..core.stream.large_file import LargeFile
from ..core.training.data_setup import DataSetup
from .dialogs import choose
from .dialogs.importing import read_data
from .jobs import Job
from .services import Services

_EARLIER_FILES = f"Reduced file or model (*.arff *.arff.gz *.{choose.MODEL_SUFFIX})"


def add_rows(window: QWidget, services: Services) -> None:
    """Ask for the earlier file and the new one, add, and save. Each stage calls the next."""
    earlier_path = choose.file_to_open(window, "Choose the reduced file or model", _EARLIER_FILES)
    if not earlier_path:
        return
    new_path = choose.file_to_open(window, "Choose the file with the new rows")
    if not new_path:
        return

    def read(earlier: Earlier) -> None:
        source = Source(str(new_path)).presuming(earlier.answers)
        read_data(window, services, source, partial(add, earlier), expected=earlier.expected, may_sample=True)

    def add(earlier: Earlier, source: Source, loaded: Loaded, outcome: str | None) -> None:
        call = partial(_extended, earlier, source, loaded.data)
        services.jobs.submit(Job("Adding the rows", call, done=partial(save, earlier)))

    def save(earlier: Earlier, result: Extended) -> None:
        kinds = {"PareLab model": choose.MODEL_SUFFIX} if earlier.model else {"ARFF": "arff"}
        if path := choose.file_to_save(window, "Save with the new rows", f"{earlier_path.stem}-extended", kinds):
            services.write(path, partial(result.write, path), remark=" ".join([result.summary, *result.notes]))

    services.inputs.add(earlier_path)
    services.jobs.submit(Job("Opening", partial(Earlier.load, earlier_path), done=read))


def _extended(earlier: Earlier, source: Source, data: Dataset) -> Extended:
    """Where `data` is only a sample, the whole file is read."""
    recipe = earlier.recipe()
    rows = LargeFile(DataSetup(source), earlier.expected, earlier.in_its_terms) if source.is_sampled else data
    return extended(earlier, rows, recipe)
