"""PCA: to rank the original attributes, or to replace them."""

from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Signal
from PySide6.QtWidgets import QAbstractItemView, QSpinBox

from ....core.data import Dataset
from ....core.preprocess import Pca
from ....core.preprocess.ranking import principal
from ....core.report.components import loadings_table, ranking_table
from ....core.report.figures.data import draw_biplot, draw_scree
from ....core.report.views import PcaView, pca_view
from ...jobs import Job
from ...widgets.basic import Notice, button, column, configured, label, row, tabs
from ...widgets.page import Page
from ...widgets.plot import PlotView
from ...widgets.tables import TableView


class ComponentsPage(Page):
    attributes_chosen = Signal()

    def build(self) -> None:
        services = self.services
        self.view: PcaView | None = None
        self.ranking = TableView(services, "Principal attributes")
        self.loadings = TableView(services, "Loadings")
        self.ranking.grid.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.ranking.grid.setSelectionMode(QAbstractItemView.SelectionMode.MultiSelection)
        self.scree = PlotView(services, "Variance by component")
        self.biplot = PlotView(services, "Rows and attributes")
        self.problem = Notice()
        self.variance = configured(
            QSpinBox(minimum=1, maximum=100, value=95, suffix="%"), accessibleName="Variance kept"
        )
        self.choose_button = button("Set tolerances for the selected", self._choose, "primary")
        self.replace_button = button("Replace attributes by components", self._replace)
        self._compute_button = button("Compute", self.show_data)
        advice = "PCA ranks by spread and ignores the outcome, so check the relevance too. Click rows to choose them."
        left = column(
            (self.ranking, 1), label(advice, "muted", wrap=True), row(self.choose_button, self._compute_button, None)
        )
        replacing = row(None, self.replace_button, label("that keep"), self.variance, label("of the variance"))
        self.plots = tabs(
            {"Scree plot": column(self.scree), "Biplot": column(self.biplot), "Loadings": column(self.loadings)}
        )
        right = column((self.plots, 1), replacing)
        self.setLayout(column(self.problem, (row((left, 2), (right, 3)), 1), margin=4))

    def show_data(self) -> None:
        data = self.session.data
        self.view = None
        self.problem.say("")
        self._set_ready(False)
        self.services.jobs.supersede("PCA")
        self.services.jobs.submit(
            Job(
                "PCA",
                partial(pca_view, data),
                done=partial(self._show, data),
                failed=lambda text: self.problem.say(text, "caution"),
            )
        )

    def _set_ready(self, ready: bool) -> None:
        for widget in (self.ranking, self.plots, self.choose_button):
            widget.setEnabled(ready)
        self._compute_button.setVisible(not ready)

    def _show(self, data: Dataset, view: PcaView) -> None:
        self.view = view
        self._set_ready(True)
        self.ranking.show_table(ranking_table(view.ranks))
        self.loadings.show_table(loadings_table(data, view.components))
        labels = data.outcome.labels if data.has_classes else ()
        names = view.components.encoder.column_names(data)
        self.scree.show_drawing(partial(draw_scree, components=view.components))
        self.biplot.show_drawing(
            partial(draw_biplot, cloud=view.cloud, labels=labels, components=view.components, names=names)
        )
        self._preselect(view)

    def _preselect(self, view: PcaView) -> None:
        """Select the attributes that have tolerances or, if none has, the principal ones."""
        tolerances = self.session.project.profile.tolerances
        chosen = {tolerance.attribute for tolerance in tolerances} or principal(view.ranks)
        cells = self.ranking.grid.cells
        selection = QItemSelection()
        for line, rank in enumerate(view.ranks):
            if rank.name in chosen:
                selection.select(cells.index(line, 0), cells.index(line, cells.columnCount() - 1))
        self.ranking.grid.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _choose(self) -> None:
        assert self.view is not None
        lines = sorted(index.row() for index in self.ranking.grid.selectionModel().selectedRows())
        self.session.choose_attributes([self.view.ranks[line].name for line in lines])
        self.attributes_chosen.emit()

    def _replace(self) -> None:
        self.session.add_step(Pca(variance=float(self.variance.value())))
        self.services.said.emit(
            "Added to the steps. The components are fitted on training rows, whenever you reduce or classify.", "good"
        )
