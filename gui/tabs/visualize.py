"""Any two attributes by class, with the rows that matter to the model marked."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from matplotlib.backend_bases import MouseEvent
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from ...core.data import Dataset
from ...core.errors import InputError
from ...core.evaluate import CrossValidation, Recipe
from ...core.report.figures.scatter import Drawn, draw_scatter
from ...core.report.marks import TITLES, Mark, MarkKind, errors_in, find_boundaries, find_mark, on_two_attributes
from ...core.report.one_row import row_table
from ...core.report.scatter import Scatter, plottable
from ..jobs import Job
from ..widgets.basic import Notice, button, column, combo, fill, form, label, panel, row, select
from ..widgets.page import Page
from ..widgets.plot import PlotView
from ..widgets.tables import TableView

_JOB = "Marking the plot"
_BOUNDARY = "boundary"


class VisualizeTab(Page):
    """The plot shows at once. Each overlay is found by the worker, and is remembered for as long as it holds."""

    def build(self) -> None:
        self.across = combo("Across")
        self.up = combo("Up")
        self.boxes: dict[str, QCheckBox] = {kind: QCheckBox(title) for kind, title in TITLES.items()}
        self.boxes[_BOUNDARY] = QCheckBox("Decision boundary")
        self.plot = PlotView(self.services, "Rows by class", "There is no attribute to plot.")
        self.details = TableView(self.services, "The clicked row")
        self.details.grid.horizontalHeader().setStretchLastSection(True)
        self.caption = label(look="muted", wrap=True)
        self.problem = Notice()
        self.scatter: Scatter | None = None
        self.selected: int | None = None
        self._found: dict[Hashable, Any] = {}
        """By what each was made from: a mark or the boundaries, or the message that says why there is none."""
        self._wanted: dict[Hashable, Callable[[], object]] = {}
        self._asked: Job | None = None
        self._asked_for: tuple[Hashable, Dataset] | None = None

        axes = form(("Across", self.across), ("Up", self.up))
        swap = button("Swap", self._swap, "quiet")
        self.hint = label("Click a point to see its row.", "muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        marks = column(label("Mark", "heading"), *self.boxes.values())
        side = column(row((axes, 1), swap), marks, (self.hint, 1), (self.details, 1))
        self.setLayout(row(panel(side, 44), (column(self.problem, (self.plot, 1), self.caption), 1), margin=8))
        for axis in (self.across, self.up):
            axis.activated.connect(self._take_axes)
        for box in self.boxes.values():
            box.clicked.connect(self.refresh)
        self.plot.canvas.clicked.connect(self._take_click)

    def show_data(self) -> None:
        names = [each.name for each in plottable(self.session.data)]
        for axis, default in ((self.across, names[:1]), (self.up, names[1:2] or names[:1])):
            earlier = axis.currentData()
            fill(axis, names)
            select(axis, earlier if earlier in names else next(iter(default), None))
        self._found.clear()
        self.selected = None
        self._choose_rows()

    def _swap(self) -> None:
        across = self.across.currentData()
        select(self.across, self.up.currentData())
        select(self.up, across)
        self._take_axes()

    def _take_axes(self) -> None:
        self._choose_rows()
        self.refresh()

    def _choose_rows(self) -> None:
        self.scatter = None
        if self.across.count():
            with self.services.guard():
                self.scatter = Scatter.of(self.session.data, self.across.currentData(), self.up.currentData())

    def refresh(self) -> None:
        self.boxes["support"].setEnabled(self.session.project.classifier.is_margin_based)
        self._wanted = {}
        self.problem.say("")
        if self.scatter:
            try:
                self._wanted = self._overlays()
            except InputError as error:
                self.problem.say(str(error), "caution")
        self._ask_for_next()
        self._draw()

    def _overlays(self) -> dict[Hashable, Callable[[], object]]:
        """For each ticked box: what its overlay depends on, and the call that finds it."""
        ticked = [kind for kind, box in self.boxes.items() if box.isChecked() and box.isEnabled()]
        project = self.session.project
        axes = (self.across.currentData(), self.up.currentData()) if _BOUNDARY in ticked else ()
        folds = project.protocol.folds if isinstance(project.protocol, CrossValidation) else CrossValidation().folds
        calls: dict[Hashable, Callable[[], object]] = {}
        for kind in ticked:
            data = self.session.data
            recipe = project.recipe(reduced=True if kind in ("kept", _BOUNDARY) else None)
            key = (kind, axes, repr(recipe), folds)
            if axes:
                data, recipe = on_two_attributes(data, recipe, *axes)
            if kind in TITLES:
                calls[key] = self._finder(kind, data, recipe, folds)
            else:
                calls[key] = partial(find_boundaries, data, recipe, *axes)
        return calls

    def _finder(self, kind: MarkKind, data: Dataset, recipe: Recipe, folds: int) -> Callable[[], Mark]:
        """A cross-validation that the Classify tab has already made is not made again."""
        project = self.session.project
        if kind == "errors" and data is self.session.data:
            for result in project.results:
                evaluation = result.evaluation
                if (result.setup, evaluation.recipe, evaluation.protocol) == (
                    project.setup,
                    recipe,
                    CrossValidation(folds),
                ):
                    return partial(errors_in, data, evaluation)
        return partial(find_mark, kind, data, recipe, folds)

    def _ask_for_next(self) -> None:
        key = next((key for key in self._wanted if key not in self._found), None)
        is_under_way = self._asked is not None and self._asked is self.services.jobs.current
        if is_under_way and self._asked_for == (key, self.session.data):
            return
        self.services.jobs.supersede(_JOB)
        self._asked = None
        if key is not None:
            take = partial(self._take, key, self.session.data)
            self._asked = Job(_JOB, self._wanted[key], done=take, failed=take)
            self._asked_for = (key, self.session.data)
            self.services.jobs.submit(self._asked)

    def _take(self, key: Hashable, data: Dataset, found: object) -> None:
        if data is self.session.data:
            self._found[key] = found
            self._catch_up()

    def _draw(self) -> None:
        found = [self._found[key] for key in self._wanted if key in self._found]
        marks = [each for each in found if isinstance(each, Mark)]
        boundaries = next((each for each in found if isinstance(each, list)), [])
        if failures := dict.fromkeys(each for each in found if isinstance(each, str)):
            self.problem.say(" ".join(failures), "caution")
        self.hint.setVisible(self.selected is None)
        self.details.setVisible(self.selected is not None)
        if self.scatter is None:
            self.caption.clear()
            self.plot.show_drawing(None)
            return
        sentences = [self.scatter.caption(), *(mark.note for mark in marks)]
        if self._wanted and self.boxes[_BOUNDARY].isChecked():
            sentences.append("The boundary and the marks are those of a model of these two attributes alone.")
        self.caption.setText(" ".join(filter(None, sentences)))
        self.plot.show_drawing(
            partial(draw_scatter, scatter=self.scatter, marks=marks, boundaries=boundaries, selected=self.selected)
        )
        if self.selected is not None:
            self.details.show_table(row_table(self.session.data, self.selected, marks))

    def _take_click(self, event: MouseEvent) -> None:
        drawn = self.plot.drawn
        if isinstance(drawn, Drawn) and drawn.data is self.session.data:
            self.selected = drawn.row_at(event.x, event.y)
            self._draw()
