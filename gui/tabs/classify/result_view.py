"""One result, in full."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from ....core.evaluate.cautions import NOT_VALID
from ....core.evaluate.run import Result
from ....core.report.commands import evaluate_command
from ....core.report.figures.results import draw_calibration, draw_curves
from ....core.report.figures.validation import draw_decision_curve
from ....core.report.results import Findings
from ....core.report.table import Table
from ....core.report.verdict import Verdict
from ...jobs import Job
from ...services import Services
from ...widgets.basic import Notice, column, label, row, scrolling, tabs
from ...widgets.command import CommandLine
from ...widgets.plot import PlotView
from ...widgets.tables import TableView
from .confusion_page import ConfusionPage
from .threshold import ThresholdForm
from .validation_pages import GroupsPage, NotedTable, PredictorsPage

_OPTIONAL_PAGES = ("Confusion", "Net benefit", "Groups", "Predictors")
_SUMMARY_SHARE = 28
_ARM_SHARE = 11
"""Percentages of the width: for the summary table, and more for each of its columns."""


class _Wording(NamedTuple):
    """All that takes arithmetic to show. On half a million rows, that is too slow for the window's thread."""

    verdict: Verdict
    details: list[str]
    tables: list[Table]
    breakdowns: list[Table]
    further: dict[str, Table]

    @classmethod
    def of(cls, findings: Findings) -> _Wording:
        return cls(
            findings.verdict(),
            findings.details(),
            findings.usual_tables(),
            findings.breakdown_tables(),
            findings.further_tables() | findings.predictor_tables(),
        )


class ResultView(QWidget):
    threshold_changed = Signal(object)

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self.findings: Findings | None = None
        self.headline = Notice()
        self.headline.setProperty("look", "verdict")
        self.warning = Notice()
        self.notes = Notice()
        self.details = label(wrap=True)
        self.details.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.choices = label(look="muted", wrap=True)
        self.summary = TableView(services, "Summary")
        self.confusion = TableView(services, "Confusion matrix").fit_height()
        self.whole_confusion = ConfusionPage(services)
        self.classes = TableView(services, "By class").fit_height(most_rows=40)
        self.clinical = TableView(services, "Clinical measures").fit_height()
        self.curves = PlotView(services, "ROC and precision–recall curves")
        self.calibration = PlotView(services, "Calibration")
        self.threshold = ThresholdForm()
        self.comparison = NotedTable(services, "Against logistic regression")
        self.comparison.view.fit_height()
        self.net_benefit = NotedTable(services, "Net benefit")
        self.net_benefit.view.fit_height()
        self.decision_curve = PlotView(services, "Decision curve")
        self.groups = GroupsPage(services)
        self.predictors = PredictorsPage(services)
        self.command = CommandLine()
        in_words = column(self.confusion, (scrolling(column(self.details, self.choices, None)), 1))
        self._summary_row = row((self.summary, 1), (in_words, 1))
        self.pages = tabs({
            "Summary": column((self._summary_row, 1), self.command),
            "Clinical": row((column(self.clinical, self.threshold, None), 6), (self.calibration, 5)),
            "By class": column(self.classes, None),
            "Curves": column((self.curves, 1), self.comparison),
            "Confusion": self.whole_confusion,
            "Net benefit": column((self.decision_curve, 1), self.net_benefit),
            "Groups": column(self.groups),
            "Predictors": column(self.predictors),
        })  # fmt: skip
        self.setLayout(column(self.warning, self.headline, self.notes, (self.pages, 1)))
        self.pages.setEnabled(False)
        self._show_pages(())
        self.threshold.changed.connect(self.threshold_changed)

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
        self.threshold.show_findings(findings)
        if old is None or old.evaluation is not evaluation:
            self.pages.setEnabled(False)  # Or the figures of another result would pass for this one's.
            self.headline.say("Scoring…")
        self._services.scoring.discard()
        self._services.scoring.submit(Job("Scoring", partial(_Wording.of, findings), partial(self._show, findings)))

    def _show(self, findings: Findings, wording: _Wording) -> None:
        self.headline.say(*wording.verdict)
        self.headline.setVisible(findings.evaluation.valid)  # Otherwise the warning above says the same.
        self.details.setText("\n\n".join(wording.details))
        share = _SUMMARY_SHARE + _ARM_SHARE * len(findings.arms)
        self._summary_row.setStretch(0, share)
        self._summary_row.setStretch(1, 100 - share)
        self.notes.say(" ".join(note for note in findings.cautions() if note != NOT_VALID), "caution")
        self.choices.setText(" ".join(findings.evaluation.choices))
        self.choices.setVisible(bool(findings.evaluation.choices))
        for view, table in zip(
            (self.summary, self.clinical, self.classes, self.confusion), wording.tables, strict=True
        ):
            view.show_table(table)
        further = wording.further
        self.net_benefit.show_table(further.get("net_benefit"))
        self.comparison.show_table(further.get("comparator"))
        self.groups.show_breakdowns(findings.breakdowns, wording.breakdowns)
        self.predictors.show_findings(findings, further.get("odds_ratios"), further.get("importance"))
        self.whole_confusion.show_counts(findings.evaluation.labels, findings.card.confusion.counts)
        has_content = {
            "Confusion": findings.has_many_classes,
            "Net benefit": "net_benefit" in further,
            "Groups": bool(wording.breakdowns),
            "Predictors": "odds_ratios" in further or "importance" in further,
        }
        self._show_pages([title for title, shown in has_content.items() if shown])
        if not self.pages.isEnabled():
            self.pages.setEnabled(True)
            self.curves.show_drawing(partial(draw_curves, findings=findings))
            self.calibration.show_drawing(partial(draw_calibration, findings=findings))
            self.decision_curve.show_drawing(partial(draw_decision_curve, findings=findings))

    def _show_pages(self, titles: Collection[str]) -> None:
        """Of the pages that not every result has, show only these."""
        for at in range(self.pages.count()):
            if (title := self.pages.tabText(at)) in _OPTIONAL_PAGES:
                self.pages.setTabVisible(at, title in titles)
