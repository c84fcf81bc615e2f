"""The dialogs for the steps that remove rows."""

from contextlib import suppress

from PySide6.QtWidgets import QWidget

from .....core.data import Dataset
from .....core.errors import InputError
from .....core.preprocess import CohortStep, Deduplicate, Filter, OneVisit
from .....core.training.flow import Count
from ....session import Session
from ....widgets.basic import button, column, form, label, panel, row, scrolling, select
from ..attribute_choice import AttributeChoice
from .base import EditDialog
from .condition import ConditionRow
from .formula_field import FormulaField


class CohortDialog[Made: CohortStep](EditDialog[Made]):
    def __init__(self, parent: QWidget, session: Session, title: str) -> None:
        super().__init__(parent, session, title)
        self.test_files = self.tick_box("Remove such rows from a test file too", ticked=True)

    def preview(self, edit: Made, after: Dataset) -> str:
        # The step may have named the patient id.
        before = self.data.with_roles(patient=after.roles.patient, by_prefix=after.roles.by_prefix)
        left = Count.of(after)
        return f"Removes {Count.of(before).minus(left)}. Leaves {left}. {edit.caution(self.data)}".strip()


class FilterDialog(CohortDialog[Filter]):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, Filter.title)
        self.action = self.choice("Action", {"exclude": "Exclude", "keep": "Keep only"})
        self.joiner = self.choice("Conditions to meet", {" and ": "all of these", " or ": "any of these"})
        self.joiner.setMinimumContentsLength(12)
        self.conditions: list[ConditionRow] = []
        self._list = column()
        self.more_button = button("Add a condition", self._add_condition, "quiet")
        self._form = scrolling(column(self._list, row(self.more_button, None), None))
        self.formula = FormulaField(self.data, "age >= 18 and not missing(glucose)")
        self.formula.changed.connect(self.changed)
        self._written = panel(column(self.formula, None))
        self._written.hide()
        self.as_formula = self.tick_box("Write a formula", ticked=False)
        self.as_formula.toggled.connect(self._switch)
        self.reason = self.line("Reason", hint="for the flow diagram, such as Died in hospital")
        self._add_condition()
        opening = row(self.action, label("the rows that meet"), self.joiner, None, self.as_formula)
        ending = form(("Call the removed rows", self.reason))
        self.lay_out(column(opening, (self._form, 1), (self._written, 1), ending, self.test_files), width=100, lines=26)

    def _add_condition(self) -> None:
        condition = ConditionRow(self.data)
        condition.changed.connect(self.changed)
        condition.removed.connect(lambda: self._remove_condition(condition))
        self.conditions.append(condition)
        self._list.addWidget(condition)
        self._count_conditions()

    def _remove_condition(self, condition: ConditionRow) -> None:
        self.conditions.remove(condition)
        condition.deleteLater()
        self._count_conditions()

    def _count_conditions(self) -> None:
        for condition in self.conditions:
            condition.remove_button.setVisible(len(self.conditions) > 1)
        self.changed()

    def _built(self) -> str:
        return str(self.joiner.currentData()).join(condition.formula() for condition in self.conditions)

    def _switch(self, to_formula: bool) -> None:
        if to_formula:
            with suppress(InputError):  # An unfinished form leaves the formula as it was.
                self.formula.editor.setPlainText(self._built())
        self._form.setVisible(not to_formula)
        self.joiner.setVisible(not to_formula)
        self._written.setVisible(to_formula)

    def edit(self) -> Filter:
        return Filter(
            where=self.formula.text if self.as_formula.isChecked() else self._built(),
            to=self.action.currentData(),
            reason=self.reason.text().strip(),
            test_files=self.test_files.isChecked(),
        )

    def show_failure(self, error: Exception) -> None:
        self.notice.say(self.formula.explained(error), "caution")


class DuplicatesDialog(CohortDialog[Deduplicate]):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, Deduplicate.title)
        self.compared = AttributeChoice()
        self.compared.offer(self.data.positions)
        self.compared.list.itemChanged.connect(self.changed)
        about = "A row goes if it agrees with an earlier one in the ticked attributes or, with none ticked, in all."
        self.lay_out(column(label(about, wrap=True), (self.compared, 1), self.test_files), lines=26)

    def edit(self) -> Deduplicate:
        return Deduplicate(attributes=tuple(self.compared.list.ticked()), test_files=self.test_files.isChecked())


class VisitDialog(CohortDialog[OneVisit]):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, OneVisit.title)
        names: dict[object, str] = {name: name for name in self.data.positions}
        self.patient = self.choice("Patient id", {"": "Choose…", **names})
        self.which = self.choice("Keep", {"first": "Each patient's first row", "last": "Each patient's last row"})
        self.by = self.choice("In order of", {"": "The rows in the file", **names})
        select(self.patient, self.data.roles.patient or "")
        fields = form(("Patient id", self.patient), ("Keep", self.which), ("In order of", self.by))
        self.lay_out(column(fields, self.test_files, None), lines=13)

    def edit(self) -> OneVisit:
        patient = self.patient.currentData()
        if not patient:
            raise InputError("Choose the attribute that says whose row it is.")
        return OneVisit(
            patient=patient,
            which=self.which.currentData(),
            by=self.by.currentData(),
            prefix=self.data.roles.by_prefix and patient == self.data.roles.patient,
            test_files=self.test_files.isChecked(),
        )
