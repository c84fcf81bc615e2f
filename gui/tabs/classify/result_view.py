"""One result, in full."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSlider, QWidget

from ....core.evaluate.cautions import NOT_VALID
from ....core.report.commands import evaluate_command
from ....core.report.figures.results import draw_calibration, draw_curves
from ....core.report.results import Findings
from ....core.store import Result
from ...jobs import Job
from ...services import Services
from ...widgets.basic import Notice, column, configured, label, row, tabs
from ...widgets.command import CommandLine
from ...widgets.plot import PlotView
from ...widgets.tables import TableView


class ResultView(QWidget):
    threshold_changed = Signal(object)

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self.findings: Findings | None = None
        self._ranked: Findings | None = None
        self.headline, self.warning, self.notes = Notice(), Notice(), Notice()
        self.summary, self.confusion = TableView(services, "Summary"), TableView(services, "Confusion matrix")
        self.classes, self.clinical = TableView(services, "By class"), TableView(services, "Clinical measures")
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
        self.setLayout(column(self.warning, self.headline, self.notes, (self.pages, 1), self.command))
        self.headline.say("Choose a classifier and press Classify.")
        self.pages.setEnabled(False)
        self.pages.currentChanged.connect(self._fill_page)
        self.own_threshold.clicked.connect(self._announce_threshold)
        self.threshold.valueChanged.connect(self._announce_threshold)

    def show_result(self, result: Result, staleness: str) -> None:
        evaluation, old = result.evaluation, self.findings
        if not evaluation.valid:
            self.warning.say(NOT_VALID, "bad")
        else:
            self.warning.say(staleness and f"Out of date: {staleness} this was run.", "caution")
        if old and old.evaluation is evaluation and old.threshold == result.threshold:
            return
        is_new = old is None or old.evaluation is not evaluation
        self.findings = findings = Findings(evaluation) if old is None or is_new else old
        findings.threshold = result.threshold
        self.command.show_command(evaluate_command(result))
        if is_new:
            self.pages.setEnabled(True)
            self.headline.say(findings.headline())
            self.notes.say(" ".join(note for note in evaluation.notes if note != NOT_VALID), "caution")
            self.curves.show_drawing(partial(draw_curves, findings=findings))
            self.calibration.show_drawing(partial(draw_calibration, findings=findings))
        self._fill_page()

    def _fill_page(self) -> None:
        """Only the page in view. Ranking half a million rows for each class's AUC is left to another thread."""
        if (findings := self.findings) is None:
            return
        for table in (self.clinical, self.classes):
            table.setEnabled(self._ranked is findings)
        match self.pages.tabText(self.pages.currentIndex()):
            case "Summary":
                self.summary.show_table(findings.comparison())
                self.confusion.show_table(findings.confusion_matrix())
            case "Clinical" | "By class" if self._ranked is not findings:
                self._services.quick.submit(
                    Job("Ranking", lambda: findings.aucs, lambda _: self._take_ranked(findings))
                )
            case "Clinical":
                self._fill_clinical(findings)
            case "By class":
                self.classes.show_table(findings.per_class())

    def _take_ranked(self, findings: Findings) -> None:
        self._ranked = findings
        self._fill_page()

    def _fill_clinical(self, findings: Findings) -> None:
        arm, chosen = findings.own, findings.threshold
        self.clinical.show_table(findings.clinical())
        self.own_threshold.setEnabled(arm.calibrated)
        self.own_threshold.setChecked(chosen is not None)
        self.threshold.setVisible(chosen is not None)
        with QSignalBlocker(self.threshold):
            self.threshold.setValue(round(100 * (chosen or arm.own_threshold)))
        if not arm.calibrated:
            text = "This result has scores, not probabilities, so there is no threshold to set."
        elif chosen is not None:
            text = "A threshold chosen on these results flatters them a little. Confirm it on new data."
        elif len(findings.evaluation.labels) == 2:
            text = f"The classifier's own decision amounts to a probability of about {arm.own_threshold:.2f}."
        else:
            text = "The classifier's own decision is the likeliest class."
        self._threshold_text.setText(text)

    def _announce_threshold(self) -> None:
        self.threshold_changed.emit(self.threshold.value() / 100 if self.own_threshold.isChecked() else None)
