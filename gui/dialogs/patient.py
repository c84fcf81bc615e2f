"""A form for one patient, whose risk follows as it is filled in."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QDialog, QLineEdit, QWidget

from ...core.data import Kind
from ...core.errors import InputError
from ...core.evaluate import Model
from ...core.report.risk import ABOUT_DRIVERS, driver_table, risk_context, risk_headline
from ...core.report.table import Table
from ...core.training.assessment import Assessment, assess
from ...core.training.form import Field, form_of, typed
from ..jobs import Job
from ..services import Services
from ..widgets.basic import Notice, button, column, combo, configured, form, label, row, scrolling
from ..widgets.numbers import read_number
from ..widgets.tables import TableView

_PAUSE = 250
"""Milliseconds after the last keystroke, so that the 1 of 120 is not judged on its own."""


class _Entry(QWidget):
    """One field's input, with any objection to its value below."""

    def __init__(self, field: Field, edited: QTimer) -> None:
        super().__init__()
        self.field = field
        self.input: QComboBox | QLineEdit
        if field.attribute.is_coded:
            self.input = combo(field.name, {"": "(not known)", **{text: text for text in field.attribute.labels}})
            self.input.currentIndexChanged.connect(lambda: edited.start())
        else:
            self.input = configured(QLineEdit(placeholderText=field.hint), accessibleName=field.name)
            self.input.textChanged.connect(lambda: edited.start())
        self.objection = Notice()
        self.setLayout(column(row((self.input, 1), *([label(field.unit)] if field.unit else [])), self.objection))

    def value(self) -> float | None:
        """None if it cannot be used."""
        text = self.input.currentData() if isinstance(self.input, QComboBox) else self.input.text()
        try:
            is_number = self.field.attribute.kind is Kind.NUMERIC and text.strip()
            value = read_number(text) if is_number else self.field.read(text)
            self.objection.say(self.field.check(value), "caution")
        except InputError as error:
            self.objection.say(str(error), "bad")
            return None
        return value

    def clear(self) -> None:
        if isinstance(self.input, QComboBox):
            self.input.setCurrentIndex(0)
        else:
            self.input.clear()


class PatientDialog(QDialog):
    """Nothing that is typed here is stored."""

    def __init__(self, parent: QWidget, services: Services, model: Model, name: str) -> None:
        fields = typed(form_of(model))  # First, as it may refuse.
        super().__init__(parent)
        configured(self, windowTitle=f"One patient: {name}")
        self._services = services
        self._model = model
        self._values: dict[str, float] = {}
        self.pause = QTimer(self, singleShot=True, interval=_PAUSE)
        self.entries = {field.name: _Entry(field, self.pause) for field in fields}
        self.headline = label(look="heading", wrap=True)
        self.context = label(wrap=True)
        self.cautions = Notice()
        self.drivers = TableView(services, "What drove it")

        inputs = form()
        for title, entry in self.entries.items():
            inputs.addRow(label(title), entry)
        about = label(ABOUT_DRIVERS, "muted", wrap=True)
        result = column(self.headline, self.context, self.cautions, (self.drivers, 1), about)
        buttons = row(button("Clear", self.clear), None, button("Close", self.reject))
        self.setLayout(
            column((row((scrolling(column(inputs, None, margin=6)), 4), (result, 5)), 1), buttons, margin=12)
        )
        self.resize(980, 580)
        self.pause.timeout.connect(self._assess)
        self.finished.connect(self._forget)
        self._assess()

    def clear(self) -> None:
        for entry in self.entries.values():
            entry.clear()

    def _forget(self) -> None:
        self._values = {}
        self.deleteLater()

    def _assess(self) -> None:
        entered = {name: entry.value() for name, entry in self.entries.items()}
        self._values = values = {name: value for name, value in entered.items() if value is not None}
        if len(values) < len(entered):
            self._withhold(values, "Correct the values marked in red.")
            return
        self._withhold(values, "Working…")
        call = partial(assess, self._model, values)
        self._services.scoring.submit(
            Job("", call, partial(self._show, values), failed=partial(self._withhold, values))
        )

    def _withhold(self, values: dict[str, float], reason: str) -> None:
        """So that an earlier patient's risk never stands beside these values."""
        if values is self._values:
            self.headline.setText(reason)
            self.context.clear()
            self.cautions.say("")
            self.drivers.show_table(Table("What drove it", (), ()))

    def _show(self, values: dict[str, float], found: Assessment) -> None:
        if values is self._values:
            self.headline.setText(risk_headline(self._model, found))
            self.context.setText(risk_context(found))
            self.cautions.say(" ".join(found.cautions), "caution")
            self.drivers.show_table(driver_table(found))


def show_patient_form(window: QWidget, services: Services, name: str, model: Model) -> None:
    with services.guard():
        PatientDialog(window, services, model, name).open()
