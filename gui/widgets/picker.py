"""Choosing an algorithm, with a form made from its declaration."""

from collections.abc import Collection, Iterable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from ...core.algorithm import Algorithm, Parameter, Registry, spelled
from ...core.errors import InputError
from .basic import Notice, column, combo, configured, fill, form, label, panel, select, set_tab_order
from .numbers import localised, read_number

Field = QCheckBox | QComboBox | QLineEdit


class AlgorithmPicker(QWidget):
    """A list of a registry's algorithms, with a field for each parameter that is not `hidden`."""

    picked = Signal(object)
    """A valid algorithm, whenever the user changes anything."""

    def __init__(self, registry: Registry[Any], hidden: Collection[str] = ()) -> None:
        super().__init__()
        self._registry = registry
        self._hidden = hidden
        self._remembered: dict[str, Algorithm] = {}
        """Each algorithm's last valid settings, to restore when the user returns to it."""
        self.fields: dict[str, Field] = {}
        self.value: Algorithm | None = None
        self.choice = combo(registry.noun.title(), {each.name: each.title for each in registry})
        self.presets = combo("Presets")
        self.error = Notice()
        self._title = label(look="heading")
        self._summary = label(look="muted", wrap=True)
        self._form = form()
        self._more = QCheckBox("More settings")
        self.settings = panel(column(self._form, self.presets, self._more))
        self.setLayout(column(self.choice, self._title, self._summary, self.settings, self.error))
        self._title.hide()
        self.choice.currentIndexChanged.connect(self._switch_algorithm)
        self.presets.activated.connect(self._take_preset)
        self._more.toggled.connect(self._show_what_applies)

    def check(self) -> None:
        """Raise the error on show, if any. `value` then lags behind what the form holds."""
        if self.error.text():
            raise InputError(self.error.text())

    def set_value(self, algorithm: Algorithm) -> None:
        if algorithm != self.value:
            self._show(algorithm)

    def choose(self, name: str) -> None:
        """As if the user had taken it from the list."""
        self.choice.setCurrentIndex(self.choice.findData(name))

    def show_list(self, visible: bool) -> None:
        """Without the list, a heading names the algorithm."""
        self.choice.setVisible(visible)
        self._title.setVisible(not visible)

    def _show(self, algorithm: Algorithm) -> None:
        if type(algorithm) is not type(self.value):
            self._build_form(type(algorithm))
        self.value = algorithm
        self._remembered[algorithm.name] = algorithm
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
        self._title.setText(f"Method: {kind.title}")
        self._summary.setText(kind.summary())
        while self._form.rowCount():
            self._form.removeRow(0)
        self.fields = {parameter.name: self._add_field(parameter) for parameter in self._parameters(kind)}
        # An item's data is its settings as in a spec. The first is only the list's caption.
        presets: dict[str | None, str] = {None: "Presets…", "": "Defaults"}
        fill(self.presets, presets | {settings: title for title, settings in kind.presets.items()})
        self.presets.setVisible(bool(kind.presets))
        self._more.setVisible(any(parameter.advanced for parameter in self._parameters(kind)))
        set_tab_order(self.choice, *self.fields.values(), self.presets, self._more)

    def _add_field(self, parameter: Parameter) -> Field:
        field: Field
        if parameter.kind is bool and not parameter.choices:
            field = QCheckBox(parameter.label)
            field.toggled.connect(self._read_form)
            self._form.addRow(field)
        elif parameter.kind in (None, bool):
            choices = list(parameter.choices)
            if parameter.kind is bool:
                choices += ["true", "false"]
            field = combo(parameter.label, choices)
            field.currentIndexChanged.connect(self._read_form)
        else:
            field = configured(QLineEdit(), accessibleName=parameter.label)
            field.textEdited.connect(self._read_form)
        if not isinstance(field, QCheckBox):
            self._form.addRow(parameter.label, field)
        field.setToolTip(parameter.help)
        return field

    def _show_what_applies(self) -> None:
        assert self.value is not None
        for parameter in self._parameters(type(self.value)):
            folded_away = parameter.advanced and not self._more.isChecked()
            visible = parameter.applies(vars(self.value)) and not folded_away
            self._form.setRowVisible(self.fields[parameter.name], visible)

    def _read_form(self) -> None:
        assert self.value is not None
        try:
            values = {each.name: self._entered_value(each) for each in self._parameters(type(self.value))}
            self.value = self.value.replace(**values)
            self._remembered[self.value.name] = self.value
        except InputError as error:
            self.error.say(str(error), "bad")
            return
        self.error.say("")
        self._show_what_applies()
        self.picked.emit(self.value)

    def _entered_value(self, parameter: Parameter) -> object:
        field = self.fields[parameter.name]
        if isinstance(field, QCheckBox):
            return field.isChecked()
        if isinstance(field, QComboBox):
            return field.currentData()
        text = field.text().strip()
        # A number is read in the user's locale. A word such as "auto" is left for the parameter to read.
        if parameter.kind is float and text[-1:].isdigit():
            return read_number(text)
        return text

    def _switch_algorithm(self) -> None:
        name = self.choice.currentData()
        self._offer(self._remembered.get(name) or self._registry[name]())

    def _take_preset(self) -> None:
        settings = self.presets.currentData()
        if settings is not None:
            self._offer(self._registry.parse(f"{self.choice.currentData()} {settings}"))
            self.presets.setCurrentIndex(0)

    def _offer(self, algorithm: Algorithm) -> None:
        """Show it with the budget of the one before, so that methods are compared like for like."""
        keep = getattr(self.value, "keep", None)
        if keep and "keep" in algorithm.parameters():
            algorithm = algorithm.replace(keep=keep)
        self._show(algorithm)
        self.picked.emit(algorithm)
