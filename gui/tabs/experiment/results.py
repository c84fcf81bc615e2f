"""The pages that show what an experiment found."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QTabWidget, QWidget
from shiboken6 import isValid

from ....core.experiment.plan import Plan
from ....core.experiment.ranking import Ranking
from ....core.experiment.results import Experiment
from ....core.report import experiments, ranks
from ....core.report.experiment_files import check_results_writable, has_results, save_results
from ....core.report.figures.experiments import DIAGRAM_CAPTION, MOST_LINES, draw_ranks, draw_sizes
from ....core.report.figures.results import draw_experiment
from ....core.report.table import Table
from ...dialogs import choose
from ...jobs import Job
from ...services import Services
from ...widgets.basic import Notice, button, combo, configured, fill, label, panel, row, select
from ...widgets.plot import PlotView
from ...widgets.sortable import SortableTable

_NOT_RUN = "Tick what to compare under Set-up, and press Run."
_EVERY_DATA_SET = -1


class View(NamedTuple):
    """An experiment, and how the user has chosen to look at it."""

    experiment: Experiment
    measure: str
    baseline: str
    data: int


class Findings(NamedTuple):
    """All that takes arithmetic to show. With hundreds of cells, that is too slow for the window's thread."""

    view: View
    ranking: Ranking
    ranks: Table
    scores: Table
    cells: Table
    notes: str
    cautions: list[str]

    @classmethod
    def of(cls, view: View) -> Findings:
        experiment = view.experiment
        ranking = Ranking.of(experiment, view.measure)
        rank_table = Table(ranks.TOO_FEW_TO_RANK, (), ())
        if ranking.is_possible:
            rank_table = ranks.rank_table(ranking, view.baseline)
        return cls(
            view,
            ranking,
            rank_table,
            ranks.score_table(experiment, ranking, view.baseline),
            experiments.experiment_table(_chosen_part(view), compact=True),
            experiments.notes_by_data(experiment),
            experiments.experiment_cautions(experiment),
        )


def _chosen_part(view: View) -> Experiment:
    return view.experiment if view.data == _EVERY_DATA_SET else view.experiment.only(view.data)


class Results(QObject):
    """Adds its pages to `pages`. Its owner places the `controls` and the `notice`."""

    def __init__(self, services: Services, pages: QTabWidget) -> None:
        super().__init__(pages)
        self._services = services
        self._pages = pages
        self._experiment: Experiment | None = None
        self._staleness = ""
        self._findings: Findings | None = None
        self._job: Job | None = None
        self.notice = Notice()
        self.scores = SortableTable(services, "Scores", _NOT_RUN)
        self.ranks = SortableTable(services, "Ranks", _NOT_RUN)
        self.diagram = PlotView(services, DIAGRAM_CAPTION, ranks.TOO_FEW_TO_RANK)
        self.sizes = PlotView(services, "Each data set's scores against the rows kept", _NOT_RUN)
        self.table = SortableTable(services, "Every result", _NOT_RUN)
        self.plot = PlotView(services, "Change from all rows, with 95% intervals", _NOT_RUN)
        self.notes = configured(QPlainTextEdit(readOnly=True, tabChangesFocus=True), accessibleName="Notes")
        self.measure = combo("Compare by", experiments.MEASURE_TITLES)
        self.baseline = combo("Baseline")
        self.data = combo("Data set")
        self.save_button = button("Save all…", self._save_all)
        self.save_button.setToolTip("Write every table and figure to a folder, as CSV, LaTeX, PNG and PDF")

        layout: dict[str, tuple[QWidget, tuple[QComboBox, ...]]] = {
            "Scores": (self.scores, (self.measure, self.baseline)),
            "Ranks": (self.ranks, (self.measure, self.baseline)),
            "Rank diagram": (self.diagram, (self.measure,)),
            "By size": (self.sizes, (self.measure,)),
            "Every result": (self.table, (self.data,)),
            "Changes": (self.plot, (self.data,)),
            "Notes": (self.notes, ()),
        }
        self._choices_on: dict[QWidget, tuple[QComboBox, ...]] = {}
        """The choices that affect each page."""
        for title, (page, choices) in layout.items():
            page.setContentsMargins(4, 4, 4, 4)
            pages.addTab(page, title)
            self._choices_on[page] = choices
        self._captioned = {}
        for choice, characters in ((self.measure, 18), (self.baseline, 24), (self.data, 24)):
            choice.setMinimumContentsLength(characters)
            choice.activated.connect(self._update)
            self._captioned[choice] = panel(row(label(choice.accessibleName()), choice))
        self.controls = row(*self._captioned.values(), self.save_button)
        pages.currentChanged.connect(self._show_controls)

    def come_forward(self, plan: Plan) -> None:
        """Turn to the page that best sums up such a plan."""
        self._pages.setCurrentWidget(self.scores if len(plan.data) > 1 else self.table)

    def show_experiment(self, experiment: Experiment | None, staleness: str) -> None:
        before = self._experiment
        self._experiment = experiment
        self._staleness = staleness
        if experiment and (before is None or before.plan != experiment.plan):
            self._offer_choices(experiment.plan)
            if before is None or before.plan.metric != experiment.plan.metric:
                select(self.measure, experiment.plan.metric)
        if experiment is not before:
            self._update()
        self._show_controls()

    def _offer_choices(self, plan: Plan) -> None:
        baseline = self.baseline.currentData()
        fill(self.baseline, plan.method_names)
        if baseline in plan.method_names:
            select(self.baseline, baseline)
        fill(self.data, {_EVERY_DATA_SET: "All", **dict(enumerate(plan.data_names))})

    def _show_controls(self) -> None:
        choices = self._choices_on.get(self._pages.currentWidget()) if self._experiment else None
        for choice, captioned in self._captioned.items():
            captioned.setVisible(choice in (choices or ()))
        self.save_button.setVisible(choices is not None)
        warnings = [f"Out of date: {self._staleness} this was run."] if self._staleness else []
        if self._findings and choices is not None:
            warnings += self._findings.cautions
            if self._is_ranking_on_show() and self._findings.ranking.is_possible:
                warnings += ranks.ranking_notes(self._findings.ranking)
        self.notice.say(" ".join(warnings), "caution")

    def _is_ranking_on_show(self) -> bool:
        return self._pages.currentWidget() in (self.ranks, self.diagram)

    def _view(self) -> View:
        assert self._experiment is not None
        return View(self._experiment, self.measure.currentData(), self.baseline.currentData(), self.data.currentData())

    def _update(self) -> None:
        """One calculation at a time, so that cells that finish in quick succession are shown together."""
        if self._experiment and self._job not in self._services.scoring.jobs:
            self._job = Job("", partial(Findings.of, self._view()), self._show)
            self._services.scoring.submit(self._job)

    def _show(self, found: Findings) -> None:
        if not isValid(self):  # Another file was opened meanwhile.
            return
        self._findings = found
        experiment, measure, baseline, _ = found.view
        ranking = found.ranking
        self.scores.show_sortable(
            found.scores, partial(ranks.numeric_score_table, ranking), footer_rows=int(ranking.is_possible)
        )
        self.ranks.show_sortable(
            found.ranks, partial(ranks.numeric_rank_table, ranking, baseline) if ranking.is_possible else None
        )
        self.table.show_sortable(found.cells, partial(experiments.numeric_table, _chosen_part(found.view)))
        if found.notes != self.notes.toPlainText():  # Or it would scroll back to the top.
            self.notes.setPlainText(found.notes)
        self.diagram.show_drawing(partial(draw_ranks, ranking=ranking) if ranking.is_possible else None)
        self.sizes.show_drawing(partial(draw_sizes, experiment=experiment, measure=measure))
        self._show_changes(_chosen_part(found.view))
        self._show_controls()
        now = self._view()
        if now.experiment is not experiment or now[1:] != found.view[1:]:
            self._update()

    def _show_changes(self, experiment: Experiment) -> None:
        title = "Change from all rows, with 95% intervals"
        if len(experiment.results) > MOST_LINES and len(experiment.plan.data) > 1:
            experiment = experiment.only(0)
            title += f", on {experiment.plan.data_names[0]}. Choose another data set above"
        self.plot.title.setText(title)
        self.plot.show_drawing(partial(draw_experiment, experiment=experiment))

    def _save_all(self) -> None:
        experiment, measure, baseline, _ = self._view()
        folder = choose.folder(self._pages, "Save the results in")
        if folder is None:
            return
        if has_results(folder) and not choose.answer(self._pages, f"{folder.name} holds results already.", ["Replace"]):
            return

        def write() -> None:
            check_results_writable(folder)
            save_results(experiment, folder, Ranking.of(experiment, measure), baseline)

        self._services.write(folder / "document.tex", write, remark="The tables and figures are beside it.")
