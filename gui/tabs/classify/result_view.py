"""One result, in full."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSlider, QWidget

from ....core.evaluate.cautions import NOT_VALID
from ....core.evaluate.run import Result
from ....core.report.commands import evaluate_command
from ....core.report.figures.results import draw_calibration, draw_curves
from ....core.report.results import Findings
from ....core.report.table import Table
from ...jobs import Job
from ...services import Services
from ...widgets.basic import Notice, column, configured, label, row, tabs
from ...widgets.command import CommandLine
from ...widgets.plot import PlotView
from ...widgets.tables import TableView


class _Wording(NamedTuple):
    """All that takes arithmetic to show. On half a million rows, that is too slow for the window's thread."""

    headline: str
    is_warning: bool
    tables: list[Table]

    @classmethod
    def of(cls, findings: Findings) -> "_Wording":
        return cls(findings.headline(), bool(findings.warnings()), findings.tables())


class ResultView(QWidget):
    threshold_changed = Signal(object)

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self.findings: Findings | None = None
        self.headline = Notice()
        self.warning = Notice()
        self.notes = Notice()
        self.choices = label(look="muted", wrap=True)
        self.summary = TableView(services, "Summary")
        self.confusion = TableView(services, "Confusion matrix")
        self.classes = TableView(services, "By class")
        self.clinical = TableView(services, "Clinical measures")
        self.curves = PlotView(services, "ROC and precision–recall curves")
        self.calibration = PlotView(services, "Calibration")
        self.own_threshold = QCheckBox("Choose the threshold myself")
        self._threshold_text = label(look="muted", wrap=True)
        self.threshold = configured(
            QSlider(Qt.Orientation.Horizontal), minimum=1, maximum=99, accessibleName="Threshold"
        )
        self.command = CommandLine()
        clinical = column((self.clinical, 1), self.own_threshold, self.threshold, self._threshold_text)
        self.pages = tabs({
            "Summary": row((self.summary, 4), (self.confusion, 3)),
            "Clinical": row((clinical, 1), (self.calibration, 1)),
            "By class": column(self.classes),
            "Curves": column(self.curves),
        })  # fmt: skip
        self.setLayout(column(self.warning, self.headline, self.notes, self.choices, (self.pages, 1), self.command))
        self.headline.say("Choose a classifier and press Classify.")
        self.pages.setEnabled(False)
        self.own_threshold.clicked.connect(self._announce_threshold)
        self.threshold.valueChanged.connect(self._announce_threshold)

    def show_result(self, result: Result, staleness: str) -> None:
        evaluation = result.evaluation
        if not evaluation.valid:
            self.warning.say(NOT_VALID, "bad")
        else:
            self.warning.say(staleness and f"Out of date: {staleness} this was run.", "caution")
        old = self.findings
        if old and old.evaluation is evaluation and old.threshold == result.threshold:
            return
        self.findings = findings = Findings(evaluation, result.threshold)
        self.command.show_command(evaluate_command(result))
        self._show_threshold(findings)
        if old is None or old.evaluation is not evaluation:
            self.pages.setEnabled(False)  # Or the figures of another result would pass for this one's.
            self.headline.say("Scoring…")
        self._services.scoring.discard()
        self._services.scoring.submit(Job("Scoring", partial(_Wording.of, findings), partial(self._show, findings)))

    def _show(self, findings: Findings, wording: _Wording) -> None:
        self.headline.say(wording.headline, "caution" if wording.is_warning else "info")
        self.notes.say(" ".join(note for note in findings.cautions() if note != NOT_VALID), "caution")
        self.choices.setText(" ".join(findings.evaluation.choices))
        self.choices.setVisible(bool(findings.evaluation.choices))
        for view, table in zip(
            (self.summary, self.clinical, self.classes, self.confusion), wording.tables, strict=True
        ):
            view.show_table(table)
        if not self.pages.isEnabled():
            self.pages.setEnabled(True)
            self.curves.show_drawing(partial(draw_curves, findings=findings))
            self.calibration.show_drawing(partial(draw_calibration, findings=findings))

    def _show_threshold(self, findings: Findings) -> None:
        arm = findings.own
        chosen = findings.threshold
        self.own_threshold.setEnabled(arm.calibrated)
        self.own_threshold.setChecked(chosen is not None)
        self.threshold.setVisible(chosen is not None)
        with QSignalBlocker(self.threshold):
            self.threshold.setValue(round(100 * (chosen or arm.own_threshold)))
        if not arm.calibrated:
            text = "This result has scores, not probabilities, so there is no threshold to set."
        elif chosen is not None:
            text = "A threshold chosen on these results flatters them a little. Confirm it on new data."
        elif findings.has_many_classes:
            text = "The classifier's own decision is the class with the best score."
        else:
            text = f"The classifier's own decision amounts to a probability of about {arm.own_threshold:.2f}."
        self._threshold_text.setText(text)

    def _announce_threshold(self) -> None:
        self.threshold_changed.emit(self.threshold.value() / 100 if self.own_threshold.isChecked() else None)
