"""Exporting the kept rows, the row map, and the command that repeats the export."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QWidget

from ....core.data import Dataset
from ....core.data.identifiers import left_out, private_columns
from ....core.data.saving import export, write_csv
from ....core.evaluate import Recipe
from ....core.report.commands import recipe_comments, reduce_command
from ....core.report.reductions import row_map
from ....core.report.views import ReductionView
from ....core.training.data_setup import DataSetup
from ...dialogs import choose
from ...services import Services
from ...session import Session
from ...widgets.basic import button, column, row
from ...widgets.command import CommandLine


class Request(NamedTuple):
    """What a reduction was made from, to export it and to tell when it is out of date."""

    data: Dataset
    setup: DataSetup
    recipe: Recipe


class ExportControls(QWidget):
    """The buttons under Reduce. `command` belongs to them, but the tab places it."""

    def __init__(self, session: Session, services: Services) -> None:
        super().__init__()
        self.session = session
        self.services = services
        self._request: Request | None = None
        self._view: ReductionView | None = None
        self.command = CommandLine()
        self.keep_identifiers = QCheckBox("Keep identifiers in the export")
        self.keep_identifiers.setToolTip("Also export the patient id, ignored columns and free text.")
        self.keep_identifiers.toggled.connect(self._show_command)
        self.export_button = button("Export ARFF…", self.export)
        self.map_button = button("Row map…", self.export_map)
        self.setLayout(column(self.keep_identifiers, row(self.export_button, self.map_button)))

    def offer(self, request: Request, view: ReductionView) -> None:
        """Take a finished reduction as the one to export."""
        self._request = request
        self._view = view
        self._show_command()

    def refresh(self, is_current: bool) -> None:
        self.export_button.setEnabled(is_current)
        self.map_button.setEnabled(is_current)
        self.keep_identifiers.setVisible(bool(private_columns(self.session.data)))

    def _show_command(self) -> None:
        if request := self._request:
            with_identifiers = self.keep_identifiers.isChecked()
            self.command.show_command(reduce_command(request.setup, request.recipe, with_identifiers))

    def export(self) -> None:
        assert self._view is not None and self._request is not None
        if path := choose.file_to_save(self, "Export kept rows", f"{self.session.stem}-reduced", choose.DATA_FORMATS):
            data, setup, recipe = self._request
            kept = self._view.reduction.data
            with_identifiers = self.keep_identifiers.isChecked()
            comments = recipe_comments(setup, recipe, data, len(kept), with_identifiers)
            notes = [] if with_identifiers else left_out(private_columns(kept))
            remark = "".join(f"{note} The row map leads back to the rows." for note in notes)
            self.services.write(
                path, partial(export, kept, path, comments, keep_identifiers=with_identifiers), remark=remark
            )

    def export_map(self) -> None:
        assert self._view is not None and self._request is not None
        if path := choose.file_to_save(self, "Export row map", f"{self.session.stem}-row-map", choose.ROW_FORMATS):
            reduction = self._view.reduction
            data = self._request.data
            self.services.write(
                path, lambda: write_csv(row_map(data.labelled(), reduction.data, reduction.stand_ins), path)
            )
