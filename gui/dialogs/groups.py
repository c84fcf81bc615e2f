"""Who stands for this row?"""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from ...core.data import Dataset
from ...core.data.saving import write_csv
from ...core.errors import counted
from ...core.report.reductions import row_map
from ...core.tolerance import Groups, Profile
from ..services import Services
from ..widgets.basic import Notice, button, column, combo, configured, label, row, select
from ..widgets.tables import Cells, TableView
from . import choose


class GroupsDialog(QDialog):
    def __init__(self, parent: QWidget, services: Services, data: Dataset, profile: Profile, groups: Groups) -> None:
        super().__init__(parent)
        configured(self, windowTitle="Who stands for whom")
        self._services, self._data, self._groups = services, data, groups
        ids = [name for name in (data.roles.patient, *data.roles.ignored) if name]
        self._shown = list(
            dict.fromkeys([*ids[:2], *(each.attribute for each in profile.tolerances), data.outcome.name])
        )
        self.key = combo("Look up by", {"": "row number", **{name: name for name in ids}})
        select(self.key, patient := data.roles.patient or "")
        first = data.attribute(patient).text(data.column(patient)[0]) if patient else str(data.row_ids[0])
        self.query = configured(QLineEdit(first), accessibleName="Row or id")
        self.answer, self.members = Notice(), TableView(services, "The group")
        buttons = row(button("Export row map…", self.export), None, button("Close", self.reject))
        self.setLayout(
            column(
                row(label("Who stands for"), (self.key, 1), (self.query, 1), None),
                self.answer,
                (self.members, 1),
                buttons,
                margin=12,
            )
        )
        self.resize(820, 500)
        self.query.selectAll()
        self.query.setFocus()
        self.query.textChanged.connect(self._look_up)
        self.key.currentIndexChanged.connect(self._look_up)
        self.finished.connect(self.deleteLater)
        self._look_up()

    def _look_up(self) -> None:
        data, stand_ins = self._data, self._groups.stand_ins
        found = data.find(self.query.text().strip(), self.key.currentData() or None)
        kept = np.unique(stand_ins[found])
        members = np.flatnonzero(np.isin(stand_ins, kept))
        members = members[np.lexsort([stand_ins[members] != members, stand_ins[members]])]
        if len(found):
            self.answer.say(" ".join(map(self._fate, found[:6])))
        else:
            self.answer.say("There is no such row among those with an outcome.", "caution")

        def cell(line: int, at: int) -> str:
            member = members[line]
            if at < 2:
                return str(data.row_ids[member]) if at == 0 else "kept" if stand_ins[member] == member else "removed"
            return data.attribute(self._shown[at - 2]).text(data.column(self._shown[at - 2])[member])

        self.members.show_cells(
            f"The group: {counted(len(members), 'row')}",
            Cells(["Row", "Status", *self._shown], len(members), cell, (1,)),
        )

    def _fate(self, at: int) -> str:
        data, key, stand_in = self._data, self.key.currentData(), self._groups.stand_ins[at]

        def named(at: int) -> str:
            return str(data.row_ids[at]) + (f" ({key} {data.attribute(key).text(data.column(key)[at])})" if key else "")

        return (
            f"Row {named(at)} is kept."
            if stand_in == at
            else f"Row {named(at)} is represented by row {named(stand_in)}."
        )

    def export(self) -> None:
        if path := choose.file_to_save(self, "Export row map", "row-map", choose.ROW_FORMATS):
            kept = self._groups.kept
            columns = row_map(self._data, self._data.take(kept), np.searchsorted(kept, self._groups.stand_ins))
            self._services.write(path, partial(write_csv, columns, path))
