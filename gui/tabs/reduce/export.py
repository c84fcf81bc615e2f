"""Exporting the kept rows for where they will be opened, a test file to match, and the row map."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QWidget

from ....core.data import Dataset
from ....core.data.identifiers import private_columns
from ....core.data.loading import Loaded, Source
from ....core.data.saving import write_csv
from ....core.export.instructions import Files, instructions
from ....core.export.matched import expected_by, export_matched
from ....core.export.reduced import ReducedExport, Written
from ....core.export.rows import rechosen, recipe_for
from ....core.export.targets import TARGETS, Target
from ....core.reduce import Reduction
from ....core.report.commands import reduce_command
from ....core.report.reductions import row_map
from ...dialogs import choose
from ...dialogs.exported import ExportedDialog
from ...dialogs.importing import read_data
from ...jobs import Job
from ...reducing import Request, Shown, reduced
from ...services import Services
from ...session import Session
from ...widgets.basic import button, column, row
from ...widgets.command import CommandLine

_PLACES = {"PareLab": None, **{target.title: target for target in TARGETS.values()}}
_QUESTION = (
    "Where will the file be opened?\n\nFor PareLab, or to read as a table, the values stay as they are. For the other "
    "tools they are scaled, and come with the commands that give the same result there."
)


class _Saved(NamedTuple):
    """The latest export, which the row map and a test file have to match."""

    reduction: Reduction
    rows: Dataset
    path: Path
    target: Target | None


def _formats(target: Target | None) -> dict[str, str]:
    if target is None:
        return choose.DATA_FORMATS
    formats = {name: suffix for name, suffix in choose.DATA_FORMATS.items() if f".{suffix}" in target.formats.suffixes}
    return dict(sorted(formats.items(), key=lambda entry: entry[0] != target.title))  # Its own format first.


class ExportControls(QWidget):
    """The buttons under Reduce. `command` belongs to them, but the tab places it."""

    def __init__(self, session: Session, services: Services) -> None:
        super().__init__()
        self.session = session
        self.services = services
        self._request: Request | None = None
        self._shown: Shown | None = None
        self._saved: _Saved | None = None
        self.command = CommandLine()
        self.keep_identifiers = QCheckBox("Keep identifiers in the export")
        self.keep_identifiers.setToolTip("Also export the patient id, ignored columns and free text.")
        self.keep_identifiers.toggled.connect(self._show_command)
        self.export_button = button("Export…", self.export)
        self.map_button = button("Row map…", self.export_map)
        self.test_button = button("Export a test file to match…", self.export_test)
        self.test_button.hide()
        self.setLayout(column(self.keep_identifiers, row(self.export_button, self.map_button), self.test_button))

    def offer(self, request: Request, shown: Shown) -> None:
        """Take a finished reduction as the one to export."""
        self._request = request
        self._shown = shown
        self._remember(None)

    def refresh(self, is_current: bool) -> None:
        for control in (self.export_button, self.map_button, self.test_button):
            control.setEnabled(is_current)
        self.map_button.setVisible(not self.session.project.setup.source.is_sampled)  # It needs the whole table.
        self.keep_identifiers.setVisible(bool(private_columns(self.session.data)))

    def _remember(self, saved: _Saved | None) -> None:
        self._saved = saved
        self.test_button.setVisible(saved is not None)
        self._show_command()

    def _show_command(self) -> None:
        if request := self._request:
            tool = self._saved.target.name if self._saved and self._saved.target else ""
            with_identifiers = self.keep_identifiers.isChecked()
            self.command.show_command(reduce_command(request.whole_setup, request.recipe, with_identifiers, tool))

    def export(self) -> None:
        assert self._shown is not None and self._request is not None
        data, _, asked = self._request
        if not (place := choose.answer(self, _QUESTION, list(_PLACES))):
            return
        target = _PLACES[place]
        if not (
            path := choose.file_to_save(self, "Export kept rows", f"{self.session.stem}-reduced", _formats(target))
        ):
            return
        recipe = recipe_for(target, asked)
        job = ReducedExport(
            data, self._request.whole_setup, recipe, target, keep_identifiers=self.keep_identifiers.isChecked()
        )
        write = partial(self._write_rows, job, path, rechosen(asked, recipe))
        with self.services.guard():
            job.check(path)
            if recipe == asked:
                write(self._shown)
            else:
                self.services.jobs.submit(
                    Job("Reducing", partial(reduced, self._request._replace(recipe=recipe)), done=write)
                )

    def _write_rows(self, job: ReducedExport, path: Path, notes: list[str], shown: Shown) -> None:
        view = shown.view
        job = replace(job, total=int(shown.counts.sum()))

        def done(written: Written) -> None:
            self._remember(_Saved(view.reduction, written.rows, path, job.target))
            if job.target:
                script = instructions(job.target, written.rows, Files.of(path, job.target).without_folder())
                ExportedDialog(self, path.name, [*notes, *written.notes], script, self.export_test).show()
            else:
                self._say_saved(path, written.notes)

        self._write(path, partial(job.write, view.reduction.data, path), done)

    def export_test(self) -> None:
        if not (saved := self._saved) or not (raw := choose.file_to_open(self, "Choose the raw test file")):
            return

        def write(source: Source, loaded: Loaded, outcome: str | None) -> None:
            # Offered under the name that the instructions use.
            name = Files.of(saved.path, saved.target).test.name if saved.target else f"{raw.stem}-matched.arff"
            stem, _, suffix = name.rpartition(".")
            formats = {"The export's format": suffix} if saved.target else choose.DATA_FORMATS
            if path := choose.file_to_save(self, "Export the test file", str(saved.path.with_name(stem)), formats):
                matching = partial(export_matched, saved.rows, loaded.data, path)
                self._write(path, matching, lambda count_and_notes: self._say_saved(path, count_and_notes[1]))

        source = Source(str(raw)).presuming(self.session.project.setup.source.answers)
        read_data(self, self.services, source, write, expected=expected_by(saved.rows))

    def _write[Outcome](self, path: Path, write: Callable[[], Outcome], done: Callable[[Outcome], None]) -> None:
        outcomes: list[Outcome] = []
        self.services.write(path, lambda: outcomes.append(write()), then=lambda: done(outcomes[0]))

    def _say_saved(self, path: Path, notes: list[str]) -> None:
        if notes:
            self.services.said.emit(" ".join([f"Saved {path.name}.", *notes]), "caution")

    def export_map(self) -> None:
        assert self._shown is not None and self._request is not None
        if path := choose.file_to_save(self, "Export row map", f"{self.session.stem}-row-map", choose.ROW_FORMATS):
            reduction = (self._saved or self._shown.view).reduction
            data = self._request.data
            self.services.write(
                path, lambda: write_csv(row_map(data.labelled(), reduction.data, reduction.stand_ins), path)
            )
