"""AUC, accuracy and time against rows kept. Clicking a point takes its setting."""

import math
from functools import partial
from typing import Any, cast

from matplotlib.lines import Line2D

from ....core.experiment.trade_off import Point, TradeOff, trade_off
from ....core.project import SizeComparison
from ....core.reduce import REDUCERS, SizedReducer
from ....core.reduce.random_sample import RandomSample
from ....core.report.figures.results import draw_trade_off
from ....core.report.table import decimal
from ...dialogs.questions import settle_session
from ...jobs import Job
from ...widgets.basic import Notice, button, column, combo, fill, label, panel, row, select
from ...widgets.checklist import Checklist
from ...widgets.page import Page
from ...widgets.plot import PlotView

_CLICK_PIXELS = 10


class TradeOffPage(Page):
    def build(self) -> None:
        self.result: TradeOff | None = None
        self.methods = Checklist[type[SizedReducer]]("Methods to compare")
        kinds = [kind for kind in REDUCERS if issubclass(kind, SizedReducer) and kind is not RandomSample]
        self.methods.set_entries((kind.title, kind, isinstance(self.session.project.reducer, kind)) for kind in kinds)
        self.run_button = button("Compare sizes", self.run)
        self.stale = Notice()
        self.points = combo("Take a setting")
        self.plot = PlotView(
            self.services, "AUC, accuracy and time against rows kept", "Tick methods and press Compare sizes."
        )
        side = column(
            label("Methods", "heading"),
            (self.methods, 1),
            self.run_button,
            label("Click a point, or take:", "muted", wrap=True),
            self.points,
        )
        self.setLayout(column(self.stale, (row((self.plot, 1), panel(side, width=27)), 1), margin=4))
        self.plot.canvas.clicked.connect(self._take_clicked)
        self.points.activated.connect(self._take_listed)

    def refresh(self) -> None:
        project = self.session.project
        if project.trade_off and project.trade_off.result is not self.result:
            self._show(project.trade_off.result)
        staleness = project.trade_off_staleness()
        self.stale.say(f"Out of date: {staleness} this was run." if staleness else "", "caution")
        select(self.points, project.reducer.spec)

    def run(self) -> None:
        if not settle_session(self, self.session):
            return
        project = self.session.project
        recipe = project.trade_off_recipe()

        def keep(result: TradeOff) -> None:
            self.session.update(trade_off=SizeComparison(result, project.setup, recipe))

        # The chosen method keeps its settings. The others run with their defaults.
        methods = [project.reducer if type(project.reducer) is kind else kind() for kind in self.methods.ticked()]
        compare = partial(trade_off, self.session.data, recipe, methods)
        self.services.jobs.submit(Job("Comparing sizes", compare, done=keep))

    def _show(self, result: TradeOff) -> None:
        self.result = result
        self.plot.title.setText(f"{result.outcome}, by {result.protocol}")
        self.plot.show_drawing(lambda figure: draw_trade_off(figure, result))
        fill(self.points, [point.reducer.spec for point in result.points if point.reducer])

    def _take_listed(self, index: int) -> None:
        if self.result:
            self._take(self.result.points[index])

    def _take_clicked(self, event: Any) -> None:
        """Take the point nearest to the click, since those of several methods may overlap."""
        points_by_line = cast("dict[Line2D, list[Point]]", self.plot.drawn or {})
        distances = [
            (math.dist(place, (event.x, event.y)), point)
            for line, points in points_by_line.items()
            if line.axes is event.inaxes
            for place, point in zip(line.get_transform().transform(line.get_xydata()), points, strict=True)
        ]
        if near := [each for each in distances if each[0] <= _CLICK_PIXELS * self.devicePixelRatioF()]:
            self._take(min(near, key=lambda each: each[0])[1])

    def _take(self, point: Point) -> None:
        assert point.reducer is not None
        compared_after_tolerances = bool(self.session.project.trade_off_recipe().reducers)
        self.session.update(reducer=point.reducer, tolerances_first=compared_after_tolerances)
        self.services.said.emit(f"Took {point.reducer.spec}, with an AUC of {decimal(point.auc)}.", "good")
