"""What the data check found, each with buttons that settle it."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QPushButton

from ....core.check import Finding, Fix, Level, check
from ....core.data import Dataset
from ....core.report.checks import HEADINGS, findings_summary
from ....core.training.data_setup import DataSetup
from ...jobs import Job
from ...services import Services
from ...session import Session
from ...widgets.basic import button, column, label, panel, restyle, row, scrolling
from ...widgets.page import Page

_TONES = {Level.QUESTION: "caution", Level.WARNING: "info", Level.HANDLED: "good"}
_MOST_SHOWN = 60
_BUTTON_WIDTH = 23
"""In characters. One width lines the buttons up."""


def _findings(data: Dataset, setup: DataSetup, test: Dataset | None) -> list[Finding]:
    return check(data, None if test is None else setup.test_rows(data, test)[0])


class CheckPage(Page):
    checked = Signal()

    def __init__(self, session: Session, services: Services) -> None:
        super().__init__(session, services)
        self.findings: list[Finding] | None = None
        """None while the check is running."""
        self.buttons: dict[str, QPushButton] = {}
        """By their steps' specs."""
        self._checked: tuple[Dataset, Dataset | None] | None = None

    def build(self) -> None:
        self.summary = label(wrap=True)
        self.undo_button = button("Undo", self.session.undo)
        self._list = column()
        notes = label("\n".join(self.session.project.import_notes) or "The file was read as it stands.", "muted", True)
        notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.area = scrolling(column(self._list, label("How the file was read", "heading"), notes, None))
        self.setLayout(column(row((self.summary, 1), self.undo_button), (self.area, 1), margin=8))

    def refresh(self) -> None:
        self.undo_button.setEnabled(self.session.can_undo)
        self.start()
        self._show_findings()

    def start(self) -> None:
        """Check the data off the window's thread, unless it has been checked as it stands."""
        project = self.session.project
        subject = (self.session.data, project.test_data)
        if subject == self._checked:
            return
        self._checked = subject
        self.findings = None

        def done(findings: list[Finding]) -> None:
            if subject == self._checked:
                self.findings = findings
                if self.isVisible():
                    self._show_findings()
                else:
                    self._outdated = True
                self.checked.emit()

        call = partial(_findings, self.session.data, project.setup, project.test_data)
        self.services.quick.submit(Job("Checking the data", call, done))

    def _show_findings(self) -> None:
        self.area.setEnabled(self.findings is not None)  # The old findings' fixes may no longer fit the data.
        if self.findings is None:
            self.summary.setText("Checking…")
            return
        more = f" The first {_MOST_SHOWN} are shown." if len(self.findings) > _MOST_SHOWN else ""
        self.summary.setText(findings_summary(self.findings) + more)
        self.buttons = {}
        lines = column()
        for level, heading in HEADINGS.items():
            own = [finding for finding in self.findings[:_MOST_SHOWN] if finding.level is level]
            if own:
                lines.addWidget(label(heading, "heading"))
            for finding in own:
                lines.addLayout(self._line(finding))
        if (item := self._list.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        self._list.addWidget(panel(lines))

    def _line(self, finding: Finding) -> QLayout:
        notice = label(finding.text, wrap=True)
        restyle(notice, "tone", _TONES[finding.level])
        line = row((notice, 1))
        for fix in finding.fixes:
            widget = button(fix.title, partial(self._apply, fix))
            self.buttons[fix.spec] = widget
            widget.setAccessibleDescription(fix.step.in_words())
            widget.setMinimumWidth(_BUTTON_WIDTH * self.fontMetrics().averageCharWidth())
            line.addWidget(widget)
        return line

    def _apply(self, fix: Fix) -> None:
        with self.services.guard():
            self.session.add_step(fix.step)
