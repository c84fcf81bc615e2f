"""Who stands for this row?"""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from ...core.arrays import Ints
from ...core.data import Dataset
from ...core.data.saving import write_csv
from ...core.errors import counted
from ...core.report.reductions import row_map
from ...core.tolerance import Groups, Profile
from ..services import Services
from ..widgets.basic import Notice, button, column, combo, configured, label, row, select
from ..widgets.tables import Cells, TableView
from . import choose

_MOST_IDS_SHOWN = 2
_MOST_ROWS_DESCRIBED = 6


class GroupsDialog(QDialog):
    """Looks up a row or a patient, and shows the group that the tolerances put it in."""

    def __init__(self, parent: QWidget, services: Services, data: Dataset, profile: Profile, groups: Groups) -> None:
        super().__init__(parent)
        configured(self, windowTitle="Who stands for whom, among the fewest rows allowed")
        self._services = services
        self._data = data
        self._groups = groups
        ids = [name for name in (data.roles.patient, *data.roles.ignored) if name]
        compared = [tolerance.attribute for tolerance in profile.tolerances]
        self._shown_attributes = list(dict.fromkeys([*ids[:_MOST_IDS_SHOWN], *compared, data.outcome.name]))

        patient = data.roles.patient or ""
        self.key = combo("Look up by", {"": "row number", **{name: name for name in ids}})
        select(self.key, patient)
        first_query = self._value_text(0, patient) if patient else str(data.row_ids[0])
        self.query = configured(QLineEdit(first_query), accessibleName="Row or id")
        self.answer = Notice()
        self.members = TableView(services, "The group")
        question = row(label("Who stands for"), (self.key, 1), (self.query, 1), None)
        buttons = row(button("Export row map…", self.export), None, button("Close", self.reject))
        self.setLayout(column(question, self.answer, (self.members, 1), buttons, margin=12))
        self.resize(820, 500)

        self.query.selectAll()
        self.query.setFocus()
        self.query.textChanged.connect(self._look_up)
        self.key.currentIndexChanged.connect(self._look_up)
        self.finished.connect(self.deleteLater)
        self._look_up()

    def _value_text(self, position: int, attribute: str) -> str:
        return self._data.attribute(attribute).text(self._data.column(attribute)[position])

    def _look_up(self) -> None:
        found = self._data.find(self.query.text().strip(), self.key.currentData() or None)
        if len(found):
            self.answer.say(" ".join(map(self._describe, found[:_MOST_ROWS_DESCRIBED])))
        else:
            self.answer.say("There is no such row among those with an outcome.", "caution")
        self._show_groups_of(found)

    def _show_groups_of(self, positions: Ints) -> None:
        stand_ins = self._groups.stand_ins
        members = np.flatnonzero(np.isin(stand_ins, np.unique(stand_ins[positions])))
        is_removed = stand_ins[members] != members
        members = members[np.lexsort([is_removed, stand_ins[members]])]  # By group, each with its kept row first.

        def cell(line: int, column_index: int) -> str:
            member = members[line]
            if column_index == 0:
                return str(self._data.row_ids[member])
            if column_index == 1:
                return "kept" if stand_ins[member] == member else "removed"
            return self._value_text(member, self._shown_attributes[column_index - 2])

        cells = Cells(["Row", "Status", *self._shown_attributes], len(members), cell, text_columns=(1,))
        self.members.show_cells(f"The group: {counted(len(members), 'row')}", cells)

    def _describe(self, position: int) -> str:
        stand_in = self._groups.stand_ins[position]
        if stand_in == position:
            return f"Row {self._row_name(position)} is kept."
        return f"Row {self._row_name(position)} is represented by row {self._row_name(stand_in)}."

    def _row_name(self, position: int) -> str:
        """Its number, and its id if rows are being looked up by one."""
        number = str(self._data.row_ids[position])
        key = self.key.currentData()
        return f"{number} ({key} {self._value_text(position, key)})" if key else number

    def export(self) -> None:
        if path := choose.file_to_save(self, "Export row map", "row-map", choose.ROW_FORMATS):
            kept = self._groups.kept
            stand_ins_among_kept = np.searchsorted(kept, self._groups.stand_ins)
            columns = row_map(self._data, self._data.take(kept), stand_ins_among_kept)
            self._services.write(path, partial(write_csv, columns, path))
