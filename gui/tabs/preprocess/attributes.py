"""The attributes: their statistics, the edits that can be made to them, and the steps so far."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QItemSelectionModel
from PySide6.QtWidgets import QAbstractItemView, QDialog, QListWidget, QListWidgetItem, QWidget

from ....core.algorithm import Names
from ....core.data import Attribute, Kind
from ....core.data.dataset import number_text
from ....core.data.identifiers import looks_like_id
from ....core.data.statistics import histogram, statistics, suspected_missing_codes, value_counts
from ....core.errors import InputError
from ....core.preprocess import (
    Edit,
    GroupRare,
    Impute,
    MissingCodes,
    Remove,
    Rename,
    Rescale,
    Retype,
    Scope,
    SetRole,
    ValidRange,
)
from ....core.preprocess.kinship import set_aside_by_edits
from ....core.report.datasets import role_of, statistics_table
from ....core.report.figures.data import draw_histogram
from ...dialogs import choose
from ...dialogs.step import StepDialog, step_actions
from ...lookups import PENDING, QUICK_ROWS, Lookups
from ...session import Session
from ...widgets.basic import Notice, button, column, configured, label, menu_button, row
from ...widgets.numbers import localised, read_numbers
from ...widgets.page import Page
from ...widgets.plot import PlotView
from ...widgets.tables import Cells, TableView
from .forms.derive import DeriveDialog
from .forms.recode import BandsDialog, IcdDialog, MergeDialog, PrefixDialog, UnitDialog

_ROLES = {"Predictor": "predictor", "Outcome": "outcome", "Patient id": "patient", "Ignored": "ignored"}
RecodingForm = Callable[[QWidget, Session, Names], QDialog]
_RECODINGS: dict[str, RecodingForm] = {
    "Merge or rename labels…": MergeDialog,
    "Group into ICD chapters…": IcdDialog,
    "Group by first characters…": PrefixDialog,
    "Cut into bands…": BandsDialog,
    "Convert a unit…": UnitDialog,
}


class AttributesPage(Page):
    def build(self) -> None:
        session = self.session
        services = self.services
        self.list = TableView(services, "Attributes")
        self.statistics = TableView(services, "Statistics")
        self.list.grid.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.list.grid.horizontalHeader().setStretchLastSection(True)
        self.plot = PlotView(services, "Histogram")
        self.hint = Notice()
        self.steps = configured(
            QListWidget(), accessibleName="Steps", selectionMode=QListWidget.SelectionMode.NoSelection, wordWrap=True
        )
        configured(self.steps, alternatingRowColors=True, spacing=1)
        self.remove_button = button("Remove", partial(self._edit, Remove))
        self.rename_button = button("Rename…", self._rename)
        self.missing_button = button("Missing codes…", self._set_missing)
        self.range_button = button("Range…", self._set_range)
        self.type_button = menu_button(
            "Type", {kind.title(): partial(self._edit, Retype, to=kind.value) for kind in Kind}
        )
        self.role_button = menu_button(
            "Role", {title: partial(self._edit, SetRole, to=role) for title, role in _ROLES.items()}
        )
        recodings = {title: partial(self._recode, dialog) for title, dialog in _RECODINGS.items()}
        self.recode_button = menu_button(
            "Recode",
            {
                **recodings,
                "Group rare labels…": self._group_rare,
                "Derive a new attribute by a formula…": lambda: DeriveDialog(self, session).open(),
            },
        )
        learned = (Impute(), Impute(fill="median", indicators=True), Rescale(), Rescale(to="minmax"))
        additions = {step.in_words(): partial(session.add_step, step) for step in learned}
        self.add_button = menu_button("Add", {**additions, **step_actions(self, session, self._selected)})
        self.undo_button = button("Undo", session.undo)
        self.redo_button = button("Redo", session.redo)

        edits = row(
            self.remove_button,
            self.rename_button,
            self.type_button,
            self.role_button,
            self.missing_button,
            self.range_button,
            self.recode_button,
            None,
        )
        history = row(label("Steps", "heading"), None, self.add_button, self.undo_button, self.redo_button)
        below = row((self.statistics, 2), (column(history, (self.steps, 1)), 3))
        right = column((self.plot, 3), self.hint, (below, 2))
        self.setLayout(row((column((self.list, 1), edits), 5), (right, 6), margin=4))
        self._current = next((session.data.index(each.name) for each in session.data.predictors), 0)

    def show_data(self) -> None:
        data = self.session.data
        grid = self.list.grid

        def describe(line: int) -> tuple[str, ...]:
            attribute = data.attributes[line]
            found = value_counts(data, data.attributes[line])
            role = role_of(data, attribute)
            flag = "looks like an id" if role != "patient id" and looks_like_id(data, attribute) else ""
            return f"{found.missing:,}", f"{found.distinct:,}", ", ".join(filter(None, [role, flag]))

        descriptions = Lookups(self.services.lookups, describe, grid.viewport().update)

        def cell(line: int, at: int, wait: bool = True) -> str:
            if at >= 2:  # Counting is slow, so it waits until these cells are drawn.
                description = descriptions.now(line) if wait else descriptions.soon(line)
                return description[at - 2] if description else PENDING
            attribute = data.attributes[line]
            return attribute.name if at == 0 else attribute.kind.value

        cells = Cells(["Name", "Type", "Missing", "Distinct", "Role"], len(data.attributes), cell, (0, 1, 4))
        cells.shown = partial(cell, wait=len(data) <= QUICK_ROWS)
        scrolled = grid.verticalScrollBar().value()
        self.list.show_cells("Attributes", cells, sample_rows=1)
        longest = max((attribute.name for attribute in data.attributes), key=len)
        grid.setColumnWidth(0, min(260, max(110, grid.fontMetrics().horizontalAdvance(longest) + 24)))
        grid.setColumnWidth(1, grid.fontMetrics().horizontalAdvance(Kind.NOMINAL.value) + 24)
        grid.verticalScrollBar().setValue(scrolled)
        grid.selectionModel().currentRowChanged.connect(lambda index: self._show_attribute(index.row()))
        flags = QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows
        grid.selectionModel().setCurrentIndex(cells.index(min(self._current, cells.rows - 1), 0), flags)

    def refresh(self) -> None:
        setup = self.session.project.setup
        lines = [(edit.in_words(), edit.scope) for edit in setup.edits]
        lines += [(f"{step.in_words()} (learned within each training fold)", Scope.EVERY_FILE) for step in setup.steps]
        self.steps.clear()
        for number, (text, scope) in enumerate(lines, 1):
            item = QListWidgetItem(f"{number}. {text}")
            item.setToolTip(scope.value)
            self.steps.addItem(item)
        self.steps.scrollToBottom()
        self.undo_button.setEnabled(self.session.can_undo)
        self.redo_button.setEnabled(self.session.can_redo)

    def _show_attribute(self, line: int) -> None:
        self._current = max(line, 0)
        data = self.session.data
        attribute = data.attributes[self._current]
        self.statistics.show_table(statistics_table(data, attribute))
        self.plot.show_drawing(lambda figure: draw_histogram(figure, attribute, histogram(data, attribute)))
        codes = " and ".join(self._suspects(attribute))
        suspicion = codes and f"{codes} lies far from the other values. If it means “not measured”, use Missing codes."
        reason = set_aside_by_edits(data, self.session.project.setup.edits).get(attribute.name)
        self.hint.say(f"{reason} Role ▸ Predictor overrules that." if reason else suspicion, "caution")

    def _suspects(self, attribute: Attribute) -> list[str]:
        if attribute.kind is not Kind.NUMERIC:
            return []
        return list(map(localised, suspected_missing_codes(self.session.data.column(attribute.name))))

    def _selected(self) -> list[Attribute]:
        lines = sorted(index.row() for index in self.list.grid.selectionModel().selectedRows()) or [self._current]
        return [self.session.data.attributes[line] for line in lines]

    def _edit(self, kind: type[Edit], **settings: Any) -> None:
        with self.services.guard():
            self.session.add_step(kind(attributes=tuple(each.name for each in self._selected()), **settings))

    def _recode(self, dialog: RecodingForm) -> None:
        with self.services.guard():
            dialog(self, self.session, tuple(each.name for each in self._selected())).open()

    def _group_rare(self) -> None:
        step = GroupRare(attributes=tuple(each.name for each in self._selected()))
        StepDialog(self, self.session, step).open()

    def _rename(self) -> None:
        name = self.session.data.attributes[self._current].name
        if (new := choose.text(self, "Rename", f"New name for {name}:", name)) not in (None, name):
            with self.services.guard():
                self.session.add_step(Rename(attributes=(name,), to=str(new).strip()))

    def _set_missing(self) -> None:
        selected = self._selected()
        question = "Values that mean “not measured” in the selected attributes, with semicolons between:"
        if text := choose.text(self, "Missing-value codes", question, "; ".join(self._suspects(selected[0]))):
            with self.services.guard():
                codes = [code.strip() for code in text.split(";")]
                if all(attribute.kind is Kind.NUMERIC for attribute in selected):
                    codes = list(map(number_text, read_numbers(text)))
                self._edit(MissingCodes, codes=tuple(filter(None, codes)))

    def _set_range(self) -> None:
        found = statistics(self.session.data, self._selected()[0])
        now = "; ".join(localised(end) for end in (found.minimum, found.maximum) if math.isfinite(end))
        question = "The lowest and the highest value that can be real. Others are read as missing."
        if text := choose.text(self, "Valid range", question, now):
            with self.services.guard():
                if len(ends := read_numbers(text)) != 2:
                    raise InputError("Give two numbers with a semicolon between, such as 60; 250.")
                self._edit(ValidRange, low=ends[0], high=ends[1])
