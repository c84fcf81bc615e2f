"""Choosing a reducer, running it, and seeing and exporting what it kept."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QSlider

from ....core.data import Dataset
from ....core.data.identifiers import left_out, private_columns
from ....core.data.outcomes import outcome_in_words
from ....core.data.saving import export, write_csv
from ....core.evaluate import Recipe
from ....core.evaluate.cautions import unused_rows
from ....core.reduce import REDUCERS
from ....core.report.commands import recipe_comments, reduce_command
from ....core.report.figures.data import draw_reduction
from ....core.report.reductions import kept_table, row_map
from ....core.report.table import duration, percent
from ....core.report.views import ReductionView, reduction_view
from ....core.training.data_setup import DataSetup
from ...dialogs import choose
from ...jobs import Job
from ...widgets.basic import Notice, button, column, configured, label, panel, row, scrolling, tabs
from ...widgets.command import CommandLine
from ...widgets.page import Page
from ...widgets.picker import AlgorithmPicker
from ...widgets.plot import PlotView
from ...widgets.tables import TableView
from .trade_off import TradeOffPage
from .tree import TreeBrowser


class _Request(NamedTuple):
    data: Dataset
    setup: DataSetup
    recipe: Recipe


class ReduceTab(Page):
    def build(self) -> None:
        services = self.services
        self.view: ReductionView | None = None
        self._request: _Request | None = None
        self._node: int | None = None
        self.picker = AlgorithmPicker(REDUCERS, hidden=("profile",))
        self.tolerances_first = QCheckBox("Apply my tolerances first")
        self._context = label(look="muted", wrap=True)
        self.run_button = button("Reduce", self.run, "primary")
        QShortcut(QKeySequence("Ctrl+R"), self, self._run_page)
        self.run_button.setToolTip("Ctrl+R")
        self.export_button, self.map_button = button("Export ARFF…", self.export), button("Row map…", self.export_map)
        self.keep_identifiers = QCheckBox("Keep identifiers in the export")
        self.keep_identifiers.setToolTip("Also export the patient id, ignored columns and free text.")
        self.summary, self.command = Notice(), CommandLine()
        self.plot = PlotView(
            services, "Kept rows (solid) over all rows (faint)", "Press Reduce to see which rows are kept."
        )
        self.kept, self.tree = TableView(services, "Rows kept"), TreeBrowser()
        self.epoch = configured(QSlider(Qt.Orientation.Horizontal), pageStep=1, accessibleName="Epoch")
        self._epoch_text = label()
        self._stepper = panel(row(label("Watch it grow"), (self.epoch, 1), self._epoch_text))
        self._tree_box = panel(column(label("The tree", "heading"), self.tree))
        self.trade_off = TradeOffPage(self.session, services)

        settings = scrolling(
            column(label("Method", "heading"), self.picker, self.tolerances_first, self._context, None)
        )
        left = column((settings, 1), self.run_button, self.keep_identifiers, row(self.export_button, self.map_button))
        shown = row((column((self.plot, 1), self._stepper), 1), panel(column((self.kept, 1), (self._tree_box, 2)), 46))
        self.pages = tabs({"Kept rows": column(self.summary, (shown, 1), self.command), "Trade-off": self.trade_off})
        self.setLayout(row(panel(left, 44), (self.pages, 1), margin=8))
        self._stepper.hide()
        self._tree_box.hide()
        self.picker.picked.connect(lambda reducer: self.session.update(reducer=reducer))
        self.tolerances_first.clicked.connect(lambda on: self.session.update(tolerances_first=on))
        self.keep_identifiers.toggled.connect(self._show_command)
        self.epoch.valueChanged.connect(self._draw)
        self.tree.node_selected.connect(self._select_node)

    def _current_request(self) -> _Request:
        return _Request(self.session.data, self.session.project.setup, self.session.project.recipe(reduced=True))

    def refresh(self) -> None:
        project = self.session.project
        self.picker.set_value(project.reducer)
        by_tolerance = project.reducer.tolerances is not None
        names = [each.attribute for each in project.profile.tolerances]
        self.tolerances_first.setVisible(bool(names) and not by_tolerance)
        self.tolerances_first.setChecked(project.tolerances_first)
        if by_tolerance:
            self._context.setText(f"Compares {', '.join(names)}." if names else "Set tolerances in Preprocess first.")
        else:
            self._context.setText(f"Rows are chosen for the classifier in the Classify tab: {project.classifier.spec}.")
        self.keep_identifiers.setVisible(bool(private_columns(self.session.data)))
        current = self._request is not None and self._request[1:] == self._current_request()[1:]
        for widget in (self.export_button, self.map_button):
            widget.setEnabled(current)
        if self.view and self._request:
            rows, kept = len(self.view.reduction.stand_ins), len(self.view.reduction.data)
            text = f"Kept {kept:,} of {rows:,} rows ({percent(kept / rows, 1)}) in {duration(self.view.seconds)}."
            notes = [f"{outcome_in_words(self._request.data)}.", *unused_rows(self._request.data), *self.view.choices]
            notes += [*self.view.reduction.notes, "Classify shows what that costs."]
            if current:
                self.summary.say(" ".join([text, *notes]))
            else:
                self.summary.say("Out of date: the data or settings have changed. Press Reduce.", "caution")

    def _run_page(self) -> None:
        (self.trade_off if self.trade_off.isVisible() else self).run()

    def run(self) -> None:
        with self.services.guard():
            self.picker.check()
            request = self._current_request()
            self.services.jobs.submit(
                Job("Reducing", partial(reduction_view, request.data, request.recipe), partial(self._show, request))
            )

    def _show(self, request: _Request, view: ReductionView) -> None:
        self._request, self.view, self._node, trace = request, view, None, view.trace
        labels = request.data.outcome.labels
        self.kept.show_table(
            kept_table(labels, request.data.labelled().class_counts(), view.reduction.data.class_counts())
        )
        self._show_command()
        self.tree.show_trace(trace, labels)
        for widget in (self._stepper, self._tree_box):
            widget.setVisible(trace is not None)
        with QSignalBlocker(self.epoch):
            self.epoch.setMaximum(len(trace.epochs) if trace else 0)
            self.epoch.setValue(self.epoch.maximum())
        self.pages.setCurrentIndex(0)
        self._draw()
        self.session.update(use_reducer=True)
        self.refresh()

    def _show_command(self) -> None:
        if request := self._request:
            keep = self.keep_identifiers.isChecked()
            self.command.show_command(reduce_command(request.setup, request.recipe, keep))

    def _select_node(self, node: int) -> None:
        self._node = node
        self._draw()

    def _draw(self) -> None:
        assert self.view is not None
        trace, at = self.view.trace, self.epoch.value()
        epoch = at if at < self.epoch.maximum() else None
        self._epoch_text.setText(
            f"Epoch {at + 1}: {len(trace.epochs[at].nodes):,} nodes" if trace and epoch is not None else "The result"
        )
        self.plot.show_drawing(partial(draw_reduction, view=self.view, epoch=epoch, node=self._node))

    def export(self) -> None:
        assert self.view is not None and self._request is not None
        if path := choose.file_to_save(self, "Export kept rows", f"{self.session.stem}-reduced", choose.DATA_FORMATS):
            data, setup, recipe = self._request
            kept = self.view.reduction.data
            keep = self.keep_identifiers.isChecked()
            comments = recipe_comments(setup, recipe, data, len(kept), keep)
            notes = [] if keep else left_out(private_columns(kept))
            remark = "".join(f"{note} The row map leads back to the rows." for note in notes)
            self.services.write(path, partial(export, kept, path, comments, keep_identifiers=keep), remark=remark)

    def export_map(self) -> None:
        assert self.view is not None and self._request is not None
        if path := choose.file_to_save(self, "Export row map", f"{self.session.stem}-row-map", choose.ROW_FORMATS):
            reduction, data = self.view.reduction, self._request.data
            self.services.write(
                path, lambda: write_csv(row_map(data.labelled(), reduction.data, reduction.stand_ins), path)
            )
