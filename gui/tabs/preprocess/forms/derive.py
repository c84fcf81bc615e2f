"""Deriving an attribute by a formula."""

from PySide6.QtWidgets import QWidget

from .....core.data import Dataset
from .....core.data.names import unique_names
from .....core.preprocess import Derive
from .....core.report.edit_previews import column_summary, first_rows
from ....session import Session
from ....widgets.basic import column, form, label, row
from ....widgets.tables import Cells, Grid
from .base import EditDialog
from .formula_field import FormulaField


class DeriveDialog(EditDialog[Derive]):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, Derive.title)
        self.name = self.line("Name", unique_names(["new"], taken=self.data.positions)[0])
        self.unit = self.line("Unit", hint="optional")
        self.formula = FormulaField(self.data, "weight / height ** 2")
        self.formula.changed.connect(self.changed)
        self.grid = Grid("Preview")
        fields = form(("Name", row((self.name, 2), label("Unit"), (self.unit, 1))), ("Formula", self.formula))
        self.lay_out(column(fields, (self.grid, 1)), width=95, lines=28)
        self.name.selectAll()

    def edit(self) -> Derive:
        return Derive(new_name=self.name.text().strip(), formula=self.formula.text, unit=self.unit.text().strip())

    def preview(self, edit: Derive, after: Dataset) -> str:
        self.grid.show_cells(Cells.of_table(first_rows(self.data, edit.reads, after, edit.new_name)))
        return column_summary(after, edit.new_name)

    def show_failure(self, error: Exception) -> None:
        self.grid.clear()
        self.notice.say(self.formula.explained(error), "caution")
