"""Choosing how to test."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from ...core.evaluate import CrossValidation, OnTraining, PercentageSplit, Protocol, SeparateFile
from .basic import combo, deaf_to_wheel, form, select

_KINDS = {
    CrossValidation: "Cross-validation",
    PercentageSplit: "Percentage split",
    SeparateFile: "Separate test file",
    OnTraining: "The training rows",
}


class ProtocolForm(QWidget):
    edited = Signal()

    def __init__(self, resampling_only: bool = False) -> None:
        super().__init__()
        kinds = list(_KINDS.items())[: 2 if resampling_only else None]
        self.kind = combo("Test by", {kind.__name__: title for kind, title in kinds})
        self.folds = QSpinBox(minimum=2, maximum=10_000, value=10)
        self.percent = QSpinBox(minimum=1, maximum=99, value=75, suffix="%")
        self.repeats = QSpinBox(minimum=1, maximum=1000)
        self.seed = QSpinBox(maximum=2**31 - 1, value=1)
        self.rows = form(
            ("Test by", self.kind), ("Folds", self.folds), ("Train on", self.percent), ("Repeats", self.repeats),
            ("Seed", self.seed),
        )  # fmt: skip
        self.setLayout(self.rows)
        self.kind.currentIndexChanged.connect(self._changed)
        for field in (self.folds, self.percent, self.repeats, self.seed):
            deaf_to_wheel(field).valueChanged.connect(self._changed)
        self._show_what_applies()

    def protocol(self, test_path: str = "") -> Protocol:
        repeats = self.repeats.value()
        options: list[Protocol] = [
            CrossValidation(self.folds.value(), repeats), PercentageSplit(self.percent.value(), repeats),
            SeparateFile(test_path), OnTraining(),
        ]  # fmt: skip
        return options[self.kind.currentIndex()]

    def set_protocol(self, protocol: Protocol, seed: int) -> None:
        select(self.kind, type(protocol).__name__)
        for name, value in {**vars(protocol), "seed": min(seed, self.seed.maximum())}.items():
            if isinstance(field := getattr(self, name, None), QSpinBox) and field.value() != round(value):
                with QSignalBlocker(field):
                    field.setValue(round(value))
        self._show_what_applies()

    def _changed(self) -> None:
        self._show_what_applies()
        self.edited.emit()

    def _show_what_applies(self) -> None:
        for name in ("folds", "percent", "repeats"):
            self.rows.setRowVisible(getattr(self, name), hasattr(self.protocol(), name))
