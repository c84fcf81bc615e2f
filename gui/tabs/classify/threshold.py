"""Choosing the risk from which a row is called positive."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QWidget

from ....core.report.results import Findings
from ....core.scoring import Threshold, ThresholdRule
from ...widgets.basic import column, combo, configured, deaf_to_wheel, fill, label, row, select

_TYPED = {"typed": "From a risk of"}
_RULES = {"youden": "Best balance (Youden's index)", "sensitivity": "For a sensitivity of"}


def _percentage(name: str, decimals: int, most: float, value: float) -> QDoubleSpinBox:
    field = configured(QDoubleSpinBox(), accessibleName=name, suffix="%", decimals=decimals, keyboardTracking=False)
    field.setRange(10**-decimals, most)
    field.setValue(value)
    return deaf_to_wheel(field)


class ThresholdForm(QWidget):
    changed = Signal(object)
    """A `Threshold`, or None for the classifier's own decision."""

    def __init__(self) -> None:
        super().__init__()
        self.chosen = QCheckBox("Choose the threshold")
        self.rule = combo("How the threshold is chosen", _TYPED | _RULES)
        self.risk = _percentage("Threshold", decimals=2, most=99.99, value=50)
        self.sensitivity = _percentage("Target sensitivity", decimals=1, most=100, value=90)
        self._remark = label(look="muted", wrap=True)
        self.setLayout(column(row(self.chosen, (self.rule, 1), self.risk, self.sensitivity), self._remark))
        self.chosen.clicked.connect(self._announce)
        self.rule.currentIndexChanged.connect(self._announce)
        self.risk.valueChanged.connect(self._announce)
        self.sensitivity.valueChanged.connect(self._announce)

    def show_findings(self, findings: Findings) -> None:
        """Show its threshold, without a signal."""
        arm = findings.own
        threshold = findings.threshold
        self.chosen.setEnabled(arm.calibrated)
        self.chosen.setChecked(threshold is not None)
        choices = _TYPED if arm.thresholds(ThresholdRule()) is None else _TYPED | _RULES
        if len(choices) != self.rule.count():
            fill(self.rule, choices)
        rule = "typed"
        if isinstance(threshold, ThresholdRule):
            rule = "youden" if threshold.sensitivity is None else "sensitivity"
            with QSignalBlocker(self.sensitivity):
                self.sensitivity.setValue(100 * (threshold.sensitivity or self.sensitivity.value() / 100))
        select(self.rule, rule)
        with QSignalBlocker(self.risk):
            self.risk.setValue(100 * (findings.mean_threshold or arm.own_threshold))
        self.rule.setVisible(threshold is not None)
        self.risk.setVisible(threshold is not None and rule == "typed")
        self.sensitivity.setVisible(rule == "sensitivity")
        self._remark.setText(_remark(findings))

    def _announce(self) -> None:
        self.changed.emit(self._threshold() if self.chosen.isChecked() else None)

    def _threshold(self) -> Threshold:
        if self.rule.currentData() == "youden":
            return ThresholdRule()
        if self.rule.currentData() == "sensitivity":
            return ThresholdRule(round(self.sensitivity.value() / 100, 3))
        return round(self.risk.value() / 100, 4)


def _remark(findings: Findings) -> str:
    if not findings.own.calibrated:
        return "This result has scores, not probabilities, so there is no threshold to set."
    if isinstance(findings.threshold, ThresholdRule):
        return "Each model chose its own inside its training rows, so these results test it fairly."
    if findings.threshold is not None:
        return "A threshold chosen on these results flatters them a little. Confirm it on new data."
    if findings.has_many_classes:
        return "The classifier's own decision is the class with the best score."
    return f"The classifier's own decision amounts to a probability of about {findings.own.own_threshold:.2g}."
