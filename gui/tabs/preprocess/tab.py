"""The summary and outcome, above a page for each part of the job."""

from ....core.data.outcomes import positive_class
from ....core.errors import InputError
from ....core.preprocess import SetRole
from ....core.report.datasets import overview
from ...widgets.basic import Notice, column, combo, fill, label, row, select, tabs
from ...widgets.page import Page
from ...widgets.tables import Cells, Grid
from .attributes import AttributesPage
from .components import ComponentsPage
from .tolerances import TolerancesPage


class RowsPage(Page):
    def build(self) -> None:
        self.grid = Grid("Rows")
        self.setLayout(column(self.grid, margin=4))

    def show_data(self) -> None:
        self.grid.show_cells(Cells.of_data(self.session.data))


class PreprocessTab(Page):
    def build(self) -> None:
        self.summary, self.warning = label(look="heading", wrap=True), Notice()
        self.outcome, self.positive = combo("Outcome"), combo("Positive class")
        for choice in (self.outcome, self.positive):
            choice.setMinimumContentsLength(18)
        self.attributes, self.rows = AttributesPage(self.session, self.services), RowsPage(self.session, self.services)
        self.components = ComponentsPage(self.session, self.services)
        self.tolerances = TolerancesPage(self.session, self.services)
        self.pages = tabs(
            {"Attributes": self.attributes, "Rows": self.rows, "PCA": self.components, "Tolerances": self.tolerances}
        )
        header = row((self.summary, 1), label("Outcome"), self.outcome, label("Positive class"), self.positive)
        self.setLayout(column(header, self.warning, (self.pages, 1), margin=8))
        self.outcome.activated.connect(lambda: self._set_outcome(""))
        self.positive.activated.connect(lambda: self._set_outcome(self.positive.currentData()))
        self.components.attributes_chosen.connect(self._go_to_tolerances)

    def _go_to_tolerances(self) -> None:
        self.pages.setCurrentWidget(self.tolerances)
        self.tolerances.begin_typing()

    def show_data(self) -> None:
        data = self.session.data
        self.summary.setText(f"{self.session.project.setup.source.name}: {overview(data)}")
        fill(self.outcome, list(data.positions))
        select(self.outcome, data.roles.outcome)
        try:
            labels, warning = data.outcome.labels, ""
        except InputError as error:
            labels, warning = (), str(error)
        fill(self.positive, labels)
        if labels:
            self.positive.setCurrentIndex(positive_class(data))
        if data.reduced_by:
            warning += f"These rows are a reduced set ({data.reduced_by}). Train on them, but test on a separate file."
        self.warning.say(warning, "caution")

    def _set_outcome(self, positive: str) -> None:
        data = self.session.data
        if self.outcome.currentData() == data.roles.outcome and (
            not positive or data.outcome.code(positive) == positive_class(data)
        ):
            return
        with self.services.guard():
            self.session.add_step(SetRole(attributes=(self.outcome.currentData(),), to="outcome", positive=positive))
