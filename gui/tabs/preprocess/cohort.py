"""The cohort: the steps that remove rows, and how many rows and patients each removed."""

from functools import partial

from PySide6.QtWidgets import QHeaderView

from ....core.data import Dataset
from ....core.report.figures.flow import draw_flow
from ....core.report.flow import TITLE, flow_notes, flow_table
from ....core.report.table import Table
from ....core.training.flow import Flow
from ....core.training.redaction import Redaction
from ...jobs import Job
from ...widgets.basic import button, column, label, row
from ...widgets.page import Page
from ...widgets.plot import PlotView
from ...widgets.tables import TableView
from .forms.cohort import DuplicatesDialog, FilterDialog, VisitDialog


class CohortPage(Page):
    def build(self) -> None:
        session = self.session
        self.filter_button = button("Filter rows…", lambda: FilterDialog(self, session).open())
        self.duplicates_button = button("Drop duplicates…", lambda: DuplicatesDialog(self, session).open())
        self.visit_button = button("One row per patient…", lambda: VisitDialog(self, session).open())
        self.undo_button = button("Undo", session.undo)
        self.table = TableView(self.services, TITLE).fit_height(most_rows=16)
        self.notes = label(look="muted", wrap=True)
        self.diagram = PlotView(self.services, "Flow diagram", "Counting…")
        tools = row(self.filter_button, self.duplicates_button, self.visit_button, None, self.undo_button)
        left = column(label("Who belongs in the study?", "heading"), tools, self.table, self.notes, None)
        self.setLayout(row((left, 1), (self.diagram, 1), margin=4))

    def show_data(self) -> None:
        project = self.session.project
        data = self.session.data
        self.table.show_table(Table("Counting…", (), ()))
        self.diagram.show_drawing(None)
        # The diagram goes into papers, so it is worded as in the report.
        count = partial(Flow.of, project.original, project.setup, data, Redaction.of(data, project.setup.history))
        self.services.quick.submit(Job("Counting the cohort", count, partial(self._show_flow, data)))

    def refresh(self) -> None:
        self.undo_button.setEnabled(self.session.can_undo)

    def _show_flow(self, data: Dataset, flow: Flow) -> None:
        if data is not self.session.data:
            return
        self.table.show_table(flow_table(flow))
        self.table.grid.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.notes.setText(" ".join(flow_notes(flow)))
        self.diagram.show_drawing(partial(draw_flow, flow=flow))
