"""Table 1, by the outcome, another attribute or the test file."""

from collections.abc import Callable
from functools import partial

from ....core.data import Kind
from ....core.report import table_one
from ....core.report.cohorts import beside_test_file
from ....core.report.table import Table
from ...jobs import Job
from ...widgets.basic import column, combo, fill, label, row, select
from ...widgets.page import Page
from ...widgets.tables import TableView

_ALL = 0
_TEST_FILE = 1
"""Numbers, so that no attribute's name can be taken for one."""


class TableOnePage(Page):
    def build(self) -> None:
        self.by = combo("Columns by")
        self.by.setMinimumContentsLength(24)
        self.view = TableView(self.services, "Table 1")
        self._shown: tuple[object, ...] = ()
        self._chosen: object = None
        about = label("Shares are of the known values. SMD is the standardised mean difference.", "muted", wrap=True)
        self.setLayout(column(row(label("Columns by"), self.by, (about, 1)), (self.view, 1), margin=4))
        self.by.activated.connect(self._take_choice)

    def _take_choice(self) -> None:
        self._chosen = self.by.currentData()
        self.refresh()

    def refresh(self) -> None:
        data = self.session.data
        project = self.session.project
        choices: dict[object, str] = {_ALL: "Nothing (all rows)"}
        if project.test_data is not None:
            choices[_TEST_FILE] = "Cohort (this file and the test file)"
        for attribute in data.attributes:
            if attribute.kind is Kind.NOMINAL and len(attribute.labels) <= table_one.MOST_GROUPS:
                choices[attribute.name] = attribute.name
        chosen = next(each for each in (self._chosen, data.roles.outcome, _ALL) if each in choices)
        wanted = (data, project.test_data, chosen)
        if wanted == self._shown:
            return
        fill(self.by, choices)
        select(self.by, chosen)
        make: Callable[[], Table] = partial(table_one.overall, data)
        if isinstance(chosen, str):
            make = partial(table_one.by_column, data, chosen)
        elif chosen == _TEST_FILE and project.test_data is not None:
            make = partial(beside_test_file, data, project.setup, project.test_data)
        self._show((), Table("Counting…", (), ()))
        self.services.quick.submit(Job("Table 1", make, partial(self._show, wanted)))

    def _show(self, made_from: tuple[object, ...], table: Table) -> None:
        self._shown = made_from
        self.view.show_table(table)
