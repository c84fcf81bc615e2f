"""The pages that only some results have: the decision curve, sites and subgroups, and the predictors."""

from functools import partial

from PySide6.QtWidgets import QBoxLayout, QWidget

from ....core.evaluate.subgroups import GROUPS
from ....core.report.figures.validation import draw_forest, draw_importance
from ....core.report.reading import Breakdown
from ....core.report.results import Findings
from ....core.report.table import Table
from ...services import Services
from ...widgets.basic import column, combo, fill, label, row, tabs
from ...widgets.plot import PlotView
from ...widgets.tables import TableView

_FEW_GROUPS = 6


class NotedTable(QWidget):
    """A table with its footnotes. It is hidden while there is none to show."""

    def __init__(self, services: Services, name: str) -> None:
        super().__init__()
        self.view = TableView(services, name)
        self.notes = label(look="muted", wrap=True)
        self.setLayout(column((self.view, 1), self.notes))

    def show_table(self, table: Table | None) -> None:
        self.setVisible(table is not None)
        if table:
            self.view.show_table(table)
            self.notes.setText(" ".join(table.notes))
            self.notes.setVisible(bool(table.notes))


class GroupsPage(QWidget):
    """One breakdown at a time, as a table and a forest plot."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self.choice = combo("Divided by")
        self.table = NotedTable(services, "Sites or subgroups")
        self.table.view.fit_height(most_rows=GROUPS.most)
        self.forest = PlotView(services, "Forest plot")
        self._breakdowns: list[tuple[Breakdown, Table]] = []
        self._parts = row(column(self.choice, (self.table, 1)), self.forest)
        self.setLayout(self._parts)
        self.choice.currentIndexChanged.connect(self._show_chosen)

    def show_breakdowns(self, breakdowns: list[Breakdown], tables: list[Table]) -> None:
        titles = [breakdown.title for breakdown in breakdowns]
        if titles != [breakdown.title for breakdown, _ in self._breakdowns]:
            fill(self.choice, titles)
        self._breakdowns = list(zip(breakdowns, tables, strict=True))
        self.choice.setVisible(len(breakdowns) > 1)
        self._show_chosen()

    def _show_chosen(self) -> None:
        if self._breakdowns:
            breakdown, table = self._breakdowns[self.choice.currentIndex()]
            self.table.show_table(table)
            self.forest.show_drawing(partial(draw_forest, breakdown=breakdown))
            self._arrange(len(table.rows))

    def _arrange(self, groups: int) -> None:
        """A few groups go above their plot, and many beside it."""
        are_few = groups <= _FEW_GROUPS
        self._parts.setDirection(QBoxLayout.Direction.TopToBottom if are_few else QBoxLayout.Direction.LeftToRight)
        self._parts.setStretch(0, 0 if are_few else 7)
        self._parts.setStretch(1, 3)


class PredictorsPage(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self.odds_ratios = NotedTable(services, "Odds ratios")
        self.importance = NotedTable(services, "Permutation importance")
        self.plot = PlotView(services, "Permutation importance")
        self._importance_pages = tabs({"Plot": column(self.plot), "Table": column(self.importance)})
        self.setLayout(row((self.odds_ratios, 3), (self._importance_pages, 2)))

    def show_findings(self, findings: Findings, odds_ratios: Table | None, importance: Table | None) -> None:
        self.odds_ratios.show_table(odds_ratios)
        self.importance.show_table(importance)
        self._importance_pages.setVisible(importance is not None)
        self.plot.show_drawing(partial(draw_importance, findings=findings) if importance else None)
