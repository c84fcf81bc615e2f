"""Choosing an algorithm, with a form made from its declaration."""

from collections.abc import Collection, Iterable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from ...core.algorithm import Algorithm, Parameter, Registry, spelled
from ...core.errors import InputError
from .basic import Notice, column, combo, configured, fill, form, label, select, set_tab_order
from .numbers import localised, read_number

Field = QCheckBox | QComboBox | QLineEdit


class AlgorithmPicker(QWidget):
    picked = Signal(object)
    """A valid algorithm, whenever the user changes anything."""

    def __init__(self, registry: Registry[Any], hidden: Collection[str] = ()) -> None:
        super().__init__()
        self._registry, self._hidden = registry, hidden
        self._remembered: dict[str, Algorithm] = {}
        self.fields: dict[str, Field] = {}
        self.value: Algorithm | None = None
        self.choice = combo(registry.noun.title(), {each.name: each.title for each in registry})
        self.presets = combo("Presets")
        self.error, self._sentence, self._form = Notice(), label(look="muted", wrap=True), form()
        self._more = QCheckBox("More settings")
        self.setLayout(column(self.choice, self._sentence, self._form, self.presets, self._more, self.error))
        self.choice.currentIndexChanged.connect(self._switch)
        self.presets.activated.connect(self._take_preset)
        self._more.toggled.connect(self._show_what_applies)

    def check(self) -> None:
        if self.error.text():
            raise InputError(self.error.text())

    def set_value(self, algorithm: Algorithm) -> None:
        if algorithm != self.value:
            self._show(algorithm)

    def _show(self, algorithm: Algorithm) -> None:
        if type(algorithm) is not type(self.value):
            self._build_form(type(algorithm))
        self.value = self._remembered[algorithm.name] = algorithm
        for name, field in self.fields.items():
            value = getattr(algorithm, name)
            with QSignalBlocker(field):
                if isinstance(field, QCheckBox):
                    field.setChecked(value)
                elif isinstance(field, QComboBox):
                    select(field, spelled(value))
                else:
                    field.setText(localised(value) if isinstance(value, float) else spelled(value))
        self.error.say("")
        self._show_what_applies()

    def _parameters(self, kind: type[Algorithm]) -> Iterable[Parameter]:
        return [parameter for name, parameter in kind.parameters().items() if name not in self._hidden]

    def _build_form(self, kind: type[Algorithm]) -> None:
        select(self.choice, kind.name)
        self._sentence.setText(kind.summary())
        while self._form.rowCount():
            self._form.removeRow(0)
        self.fields = {parameter.name: self._field(parameter) for parameter in self._parameters(kind)}
        presets: dict[str | None, str] = {None: "Presets…", "": "Defaults"}
        fill(self.presets, presets | {settings: title for title, settings in kind.presets.items()})
        self.presets.setVisible(bool(kind.presets))
        self._more.setVisible(any(parameter.advanced for parameter in self._parameters(kind)))
        set_tab_order(self.choice, *self.fields.values(), self.presets, self._more)

    def _field(self, parameter: Parameter) -> Field:
        field: Field
        if parameter.kind is bool and not parameter.choices:
            field = QCheckBox(parameter.label)
            field.toggled.connect(self._read)
            self._form.addRow(field)
        elif parameter.kind in (None, bool):
            field = combo(parameter.label, [*parameter.choices, *(("true", "false") if parameter.kind else ())])
            field.currentIndexChanged.connect(self._read)
        else:
            field = configured(QLineEdit(), accessibleName=parameter.label)
            field.textEdited.connect(self._read)
        if not isinstance(field, QCheckBox):
            self._form.addRow(parameter.label, field)
        field.setToolTip(parameter.help)
        return field

    def _show_what_applies(self) -> None:
        assert self.value is not None
        for parameter in self._parameters(type(self.value)):
            wanted = parameter.applies(vars(self.value)) and (self._more.isChecked() or not parameter.advanced)
            self._form.setRowVisible(self.fields[parameter.name], wanted)

    def _read(self) -> None:
        assert self.value is not None
        try:
            values = {each.name: self._typed(each) for each in self._parameters(type(self.value))}
            self.value = self._remembered[self.value.name] = self.value.replace(**values)
        except InputError as error:
            self.error.say(str(error), "bad")
            return
        self.error.say("")
        self._show_what_applies()
        self.picked.emit(self.value)

    def _typed(self, parameter: Parameter) -> object:
        field = self.fields[parameter.name]
        if isinstance(field, QLineEdit):
            text = field.text().strip()
            return read_number(text) if parameter.kind is float and text[-1:].isdigit() else text
        return field.isChecked() if isinstance(field, QCheckBox) else field.currentData()

    def _switch(self) -> None:
        name = self.choice.currentData()
        self._offer(self._remembered.get(name) or self._registry[name]())

    def _take_preset(self) -> None:
        if (settings := self.presets.currentData()) is not None:
            self._offer(self._registry.parse(f"{self.choice.currentData()} {settings}"))
            self.presets.setCurrentIndex(0)

    def _offer(self, algorithm: Algorithm) -> None:
        """Show it with the budget of the one before, so that methods are compared like for like."""
        if "keep" in algorithm.parameters() and (keep := getattr(self.value, "keep", None)):
            algorithm = algorithm.replace(keep=keep)
        self._show(algorithm)
        self.picked.emit(algorithm)
