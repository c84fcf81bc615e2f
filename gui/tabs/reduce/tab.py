"""Choosing a reducer, running it, and seeing and exporting what it kept."""

from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QLayout

from ....core.project import Project
from ....core.report.figures.data import draw_reduction
from ....core.report.reductions import kept_table
from ....core.report.table import duration, percent
from ....core.report.views import ReductionView
from ...dialogs.questions import settle_session
from ...jobs import Job
from ...reducing import Request, Shown, reduced
from ...widgets.basic import Notice, button, column, label, panel, row, scrolling, tabs
from ...widgets.page import Page
from ...widgets.plot import PlotView
from ...widgets.tables import TableView
from .export import ExportControls
from .method import MethodChoice
from .stepper import Stepper
from .trade_off import TradeOffPage
from .tree import TreeBrowser


def _summary(shown: Shown) -> str:
    view = shown.view
    rows = int(shown.counts.sum())
    kept = len(view.reduction.data)
    sentences = [
        f"Kept {kept:,} of {rows:,} rows ({percent(kept / rows, 1)}) in {duration(view.seconds)}.",
        *shown.notes,
        *view.choices,
        *view.reduction.notes,
    ]
    return " ".join([*sentences, shown.next_step])


def _context(project: Project) -> str:
    """What else the method's rows depend on."""
    if project.reducer.tolerances is not None:
        names = ", ".join(tolerance.attribute for tolerance in project.profile.tolerances)
        return f"Compares {names}." if names else "Set tolerances in Preprocess first."
    if project.classifier.learns_distribution and not project.reducer.keeps_distribution:
        return f"These rows suit an SVM, but the Classify tab has {project.classifier.title}."
    if project.reducer.consults_classifier:
        return f"Rows are chosen for the classifier in the Classify tab: {project.classifier.spec}."
    return ""


def _stages(view: ReductionView) -> tuple[str, list[str]]:
    """What there is to watch, and a caption for each stage before the result."""
    if view.trace:
        sizes = (len(epoch.nodes) for epoch in view.trace.epochs)
        return "Watch it grow", [f"Epoch {number}: {size:,} nodes" for number, size in enumerate(sizes, 1)]
    count = len(view.motion)
    return "Watch the rows move", [f"Stage {number} of {count}" for number in range(1, count)]


class ReduceTab(Page):
    def build(self) -> None:
        self.view: ReductionView | None = None
        self._request: Request | None = None
        self._summary = ""
        self._node: int | None = None
        settings = self._build_settings()
        kept_rows = self._build_kept_rows()
        self.trade_off = TradeOffPage(self.session, self.services)
        self.pages = tabs({"Kept rows": kept_rows, "Trade-off": self.trade_off})
        self.setLayout(row(panel(settings, width=44), (self.pages, 1), margin=8))
        self._details.hide()
        QShortcut(QKeySequence("Ctrl+R"), self, self._run_visible_page)

    def _build_settings(self) -> QLayout:
        self.method = MethodChoice()
        self.picker = self.method.picker
        self.picker.picked.connect(lambda reducer: self.session.update(reducer=reducer))
        self.tolerances_first = QCheckBox("Apply my tolerances first")
        self.tolerances_first.clicked.connect(lambda on: self.session.update(tolerances_first=on))
        self._context = label(look="muted", wrap=True)
        self.run_button = button("Reduce", self.run, "primary")
        if self.session.project.setup.source.is_sampled:
            self.run_button.setText("Reduce the whole file")
        self.run_button.setToolTip("Ctrl+R")
        self.exports = ExportControls(self.session, self.services)

        method = column(self.method, self.tolerances_first, self._context, None)
        return column((scrolling(method), 1), self.run_button, self.exports)

    def _build_kept_rows(self) -> QLayout:
        self.summary = Notice()
        self.plot = PlotView(
            self.services, "Kept rows (solid) over all rows (faint)", "Press Reduce to see which rows are kept."
        )
        self.kept = TableView(self.services, "Rows kept")
        self.tree = TreeBrowser()
        self.tree.node_selected.connect(self._select_node)
        self.stepper = Stepper()
        self.stepper.moved.connect(self._draw)
        self._tree_box = panel(column(label("The tree", "heading"), self.tree))

        picture = column((self.plot, 1), self.stepper)
        self._details = panel(column((self.kept, 1), (self._tree_box, 2)), width=46)
        return column(self.summary, (row((picture, 1), self._details), 1), self.exports.command)

    def _current_request(self) -> Request:
        return Request(self.session.data, self.session.project.setup, self.session.project.recipe(reduced=True))

    def refresh(self) -> None:
        self._show_settings()
        is_current = self._result_is_current()
        self.exports.refresh(is_current)
        if self.view and self._request:
            if is_current:
                self.summary.say(self._summary)
            else:
                self.summary.say("Out of date: the data or settings have changed. Press Reduce.", "caution")

    def _show_settings(self) -> None:
        project = self.session.project
        self.method.set_value(project.reducer)
        self.tolerances_first.setVisible(bool(project.profile.tolerances) and project.reducer.tolerances is None)
        self.tolerances_first.setChecked(project.tolerances_first)
        self._context.setText(_context(project))

    def _result_is_current(self) -> bool:
        if self._request is None:
            return False
        now = self._current_request()  # The data follows from the setup, so it need not be compared.
        return self._request.setup == now.setup and self._request.recipe == now.recipe

    def _run_visible_page(self) -> None:
        if self.trade_off.isVisible():
            self.trade_off.run()
        else:
            self.run()

    def run(self) -> None:
        with self.services.guard():
            self.picker.check()
            if not settle_session(self, self.session):
                return
            request = self._current_request()
            reduce = partial(reduced, request)
            self.services.jobs.submit(Job("Reducing", reduce, done=partial(self._show, request)))

    def _show(self, request: Request, shown: Shown) -> None:
        self._request = request
        self.view = view = shown.view
        self._summary = _summary(shown)
        self._node = None
        trace = view.trace
        labels = view.reduction.data.outcome.labels
        after = view.reduction.data.class_counts()
        self.kept.show_table(kept_table(labels, shown.counts, after))
        self.exports.offer(request, shown)
        self.tree.show_trace(trace, labels)
        self._details.show()
        self._tree_box.setVisible(trace is not None)
        self.stepper.show_stages(*_stages(view))
        self.pages.setCurrentIndex(0)
        self.session.update(use_reducer=True)
        self.refresh()

    def _select_node(self, node: int) -> None:
        self._node = node
        self._draw()

    def _draw(self) -> None:
        assert self.view is not None
        self.plot.show_drawing(partial(draw_reduction, view=self.view, stage=self.stepper.stage, node=self._node))
