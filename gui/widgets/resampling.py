"""Choosing how to test."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from ...core.evaluate import CrossValidation, OnTraining, PercentageSplit, Protocol, SeparateFile
from .basic import combo, deaf_to_wheel, form, select

# Titles, by the name of the protocol's class.
_RESAMPLING_KINDS = {CrossValidation.__name__: "Cross-validation", PercentageSplit.__name__: "Percentage split"}
_OTHER_KINDS = {SeparateFile.__name__: "Separate test file", OnTraining.__name__: "The training rows"}


class ProtocolForm(QWidget):
    edited = Signal()

    def __init__(self, resampling_only: bool = False) -> None:
        super().__init__()
        kinds = _RESAMPLING_KINDS if resampling_only else _RESAMPLING_KINDS | _OTHER_KINDS
        self.kind = combo("Test by", kinds)
        self.folds = QSpinBox(minimum=2, maximum=10_000, value=10)
        self.percent = QSpinBox(minimum=1, maximum=99, value=75, suffix="%")
        self.repeats = QSpinBox(minimum=1, maximum=1000)
        self.seed = QSpinBox(maximum=2**31 - 1, value=1)
        self.rows = form(
            ("Test by", self.kind),
            ("Folds", self.folds),
            ("Train on", self.percent),
            ("Repeats", self.repeats),
            ("Seed", self.seed),
        )
        self.setLayout(self.rows)
        self.kind.currentIndexChanged.connect(self._changed)
        for field in (self.folds, self.percent, self.repeats, self.seed):
            deaf_to_wheel(field).valueChanged.connect(self._changed)
        self._show_what_applies()

    def protocol(self, test_path: str = "") -> Protocol:
        """What the form holds. `test_path` is used only for a separate test file."""
        kind = self.kind.currentData()
        if kind == CrossValidation.__name__:
            return CrossValidation(self.folds.value(), self.repeats.value())
        if kind == PercentageSplit.__name__:
            return PercentageSplit(self.percent.value(), self.repeats.value())
        if kind == SeparateFile.__name__:
            return SeparateFile(test_path)
        return OnTraining()

    def set_protocol(self, protocol: Protocol, seed: int) -> None:
        """Show these settings, without a signal."""
        select(self.kind, type(protocol).__name__)
        if isinstance(protocol, CrossValidation):
            _show_value(self.folds, protocol.folds)
            _show_value(self.repeats, protocol.repeats)
        elif isinstance(protocol, PercentageSplit):
            _show_value(self.percent, round(protocol.percent))
            _show_value(self.repeats, protocol.repeats)
        _show_value(self.seed, min(seed, self.seed.maximum()))
        self._show_what_applies()

    def _changed(self) -> None:
        self._show_what_applies()
        self.edited.emit()

    def _show_what_applies(self) -> None:
        protocol = self.protocol()
        self.rows.setRowVisible(self.folds, isinstance(protocol, CrossValidation))
        self.rows.setRowVisible(self.percent, isinstance(protocol, PercentageSplit))
        self.rows.setRowVisible(self.repeats, isinstance(protocol, CrossValidation | PercentageSplit))


def _show_value(field: QSpinBox, value: int) -> None:
    if field.value() != value:  # Setting it anyway would disturb a user who is typing in it.
        with QSignalBlocker(field):
            field.setValue(value)
