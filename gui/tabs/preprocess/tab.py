"""The summary and outcome, above a page for each part of the job."""

from PySide6.QtCore import Signal

from ....core.data.outcomes import positive_class, positive_is_guessed
from ....core.errors import InputError
from ....core.preprocess import SetRole
from ....core.project import Project
from ....core.report.datasets import overview
from ...widgets.basic import Notice, button, column, combo, fill, label, row, select, tabs
from ...widgets.page import Page
from .attributes import AttributesPage
from .check import CheckPage
from .cohort import CohortPage
from .components import ComponentsPage
from .rows import RowsPage
from .table_one import TableOnePage
from .tolerances import TolerancesPage


class PreprocessTab(Page):
    finished = Signal()

    def build(self) -> None:
        self.summary = label(look="heading", wrap=True)
        self.warning = Notice()
        self.outcome = combo("Outcome")
        self.positive = combo("Positive class")
        self.positive_label = label("Positive class")
        for choice in (self.outcome, self.positive):
            choice.setMinimumContentsLength(18)
        self.attributes = AttributesPage(self.session, self.services)
        self.check = CheckPage(self.session, self.services)
        self.rows = RowsPage(self.session, self.services)
        self.cohort = CohortPage(self.session, self.services)
        self.components = ComponentsPage(self.session, self.services)
        self.tolerances = TolerancesPage(self.session, self.services)
        self.pages = tabs(
            {
                "Attributes": self.attributes,
                "Rows": self.rows,
                "Check": self.check,
                "Cohort": self.cohort,
                "Table 1": TableOnePage(self.session, self.services),
                "PCA": self.components,
                "Tolerances": self.tolerances,
            }
        )
        self.next_button = button("Next: Reduce ▸", self.finished.emit, "quiet")
        self.pages.setCornerWidget(self.next_button)
        header = row((self.summary, 1), label("Outcome"), self.outcome, self.positive_label, self.positive)
        self.setLayout(column(header, self.warning, (self.pages, 1), margin=8))
        self.outcome.activated.connect(lambda: self._set_outcome(""))
        self.positive.activated.connect(lambda: self._set_outcome(self.positive.currentData()))
        self.components.attributes_chosen.connect(self._go_to_tolerances)
        if self.session.is_new_import:
            self._imported: Project | None = self.session.project
            self.check.checked.connect(self._open_check)
            self.check.start()

    def _open_check(self) -> None:
        """Unless the user has set to work meanwhile."""
        is_untouched = self.session.project is self._imported and self.pages.currentWidget() is self.attributes
        self._imported = None
        if self.check.findings and is_untouched:
            self.pages.setCurrentWidget(self.check)

    def _go_to_tolerances(self) -> None:
        self.pages.setCurrentWidget(self.tolerances)
        self.tolerances.begin_typing()

    def show_data(self) -> None:
        data = self.session.data
        self.summary.setText(f"{self.session.project.setup.source.name}: {overview(data)}")
        fill(self.outcome, list(data.positions))
        select(self.outcome, data.roles.outcome)
        try:
            labels = data.outcome.labels
            warning = ""
        except InputError as error:
            labels = ()
            warning = str(error)
        fill(self.positive, labels)
        if labels:
            self.positive.setCurrentIndex(positive_class(data))
        is_guess = bool(labels) and positive_is_guessed(data)
        self.positive_label.setText("Positive class (a guess)" if is_guess else "Positive class")
        if data.reduced_by:
            warning += f"These rows are a reduced set ({data.reduced_by}). Train on them, but test on a separate file."
        self.warning.say(warning, "caution")

    def _set_outcome(self, positive: str) -> None:
        data = self.session.data
        if self.outcome.currentData() == data.roles.outcome:
            if not positive:
                return
            if data.outcome.code(positive) == positive_class(data) and not positive_is_guessed(data):
                return
        with self.services.guard():
            self.session.add_step(SetRole(attributes=(self.outcome.currentData(),), to="outcome", positive=positive))
