"""Choosing a classifier and a test, and the history of results."""

from dataclasses import replace
from datetime import datetime
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QListWidget

from ....core.classify import CLASSIFIERS
from ....core.classify.base import check_learnable
from ....core.data.loading import Loaded, Source
from ....core.errors import InputError
from ....core.evaluate import Evaluation, Model, SeparateFile, evaluate
from ....core.preprocess.edits import replayed
from ....core.report.results import Findings
from ....core.report.table import percent
from ....core.store import Project, Result, save_model
from ...dialogs import choose
from ...dialogs.importing import read_data
from ...jobs import Job
from ...widgets.basic import Notice, button, column, configured, label, panel, row, scrolling
from ...widgets.page import Page
from ...widgets.picker import AlgorithmPicker
from ...widgets.resampling import ProtocolForm
from .result_view import ResultView


class ClassifyTab(Page):
    def build(self) -> None:
        self.picker, self.protocol = AlgorithmPicker(CLASSIFIERS), ProtocolForm()
        self.reduced, self._reduction = QCheckBox("Reduce the training rows first"), label(look="muted", wrap=True)
        self.compare = configured(QCheckBox("Compare with all rows and random"), checked=True)
        self.test_button, self.obstacle = button("Choose the test file…", self._choose_test_file), Notice()
        self.run_button = button("Classify", self.run, "primary")
        self.save_button = button("Save model…", self.save_model)
        self.run_button.setShortcut("Ctrl+R")
        self.run_button.setToolTip("Ctrl+R")
        self.history, self.view = configured(QListWidget(), accessibleName="Results"), ResultView(self.services)
        self.history.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.history.setFixedHeight(4 * self.fontMetrics().height() + 14)
        self._titles: dict[Evaluation, str] = {}

        settings = column(
            label("Classifier", "heading"), self.picker, self.reduced, self._reduction, self.compare, self.protocol,
            self.test_button, None,
        )  # fmt: skip
        left = column((scrolling(settings), 1), self.obstacle, row((self.run_button, 1), self.save_button))
        right = column((self.view, 1), row(label("Results", "heading"), (self.history, 1)))
        self.setLayout(row(panel(left, 44), (right, 1), margin=8))
        self.picker.picked.connect(self.session.set_classifier)
        self.protocol.edited.connect(self._take_protocol)
        self.reduced.clicked.connect(lambda on: self.session.update(use_reducer=on))
        self.history.currentRowChanged.connect(self._show_result)
        self.view.threshold_changed.connect(self._set_threshold)

    def show_data(self) -> None:
        try:
            check_learnable(self.session.data)
            obstacle = ""
        except InputError as error:
            obstacle = str(error)
        advice = "These rows are a reduced set. Only a separate test file gives a valid score."
        self.obstacle.say(obstacle or (advice if self.session.data.reduced_by else ""), "caution")
        for widget in (self.run_button, self.save_button):
            widget.setEnabled(not obstacle)

    def refresh(self) -> None:
        project = self.session.project
        self.picker.set_value(project.classifier)
        self.protocol.set_protocol(project.protocol, project.seed)
        self.reduced.setChecked(project.use_reducer)
        self._reduction.setText(f"As set in the Reduce tab: {project.recipe(reduced=True).reduction_name}")
        self.compare.setVisible(project.use_reducer)
        self.test_button.setVisible(isinstance(project.protocol, SeparateFile))
        if project.test_source:
            self.test_button.setText(f"Test file: {project.test_source.name}".replace("&", "&&"))
        is_new, at = len(project.results) != self.history.count(), self.history.currentRow()
        with QSignalBlocker(self.history):
            self.history.clear()
            self.history.addItems([self._title(project, result) for result in project.results])
            self.history.setCurrentRow(len(project.results) - 1 if is_new else at)
        self._show_result()

    def _title(self, project: Project, result: Result) -> str:
        if result.evaluation not in self._titles:
            findings = Findings(result.evaluation)
            self._titles[result.evaluation] = (
                f"{result.made[11:]}   {percent(findings.confusion.accuracy)}   {findings.title()}"
            )
        marks = {"(not valid)": not result.evaluation.valid, "(out of date)": project.staleness(result)}
        return "   ".join([self._titles[result.evaluation], *filter(marks.get, marks)])

    def _selected(self) -> Result | None:
        return self.session.project.results[at] if (at := self.history.currentRow()) >= 0 else None

    def _show_result(self) -> None:
        if result := self._selected():
            self.view.show_result(result, self.session.project.staleness(result))

    def _set_threshold(self, threshold: float | None) -> None:
        selected, results = self._selected(), self.session.project.results
        self.session.update(
            results=tuple(replace(each, threshold=threshold) if each is selected else each for each in results)
        )

    def _take_protocol(self) -> None:
        source = self.session.project.test_source
        self.session.update(
            protocol=self.protocol.protocol(source.path if source else ""), seed=self.protocol.seed.value()
        )

    def _choose_test_file(self) -> None:
        def take(source: Source, loaded: Loaded, outcome: str | None) -> None:
            self.session.update(test_source=source, test_data=loaded.data, protocol=SeparateFile(source.path))

        if path := choose.file_to_open(self, "Choose the test file"):
            source = Source(str(path)).presuming(self.session.project.preparation.source.answers)
            read_data(self, self.services, source, take, expected=self.session.data.attributes)

    def run(self) -> None:
        project, test = self.session.project, None

        def done(evaluation: Evaluation) -> None:
            made = datetime.now().isoformat(" ", "seconds")
            result = Result(
                replace(evaluation, notes=evaluation.notes + project.cautions(evaluation.recipe)),
                project.preparation,
                made,
            )
            if test is not None and project.test_data is not None:
                result = replace(
                    result, test_source=project.test_source, test_fingerprint=project.test_data.fingerprint
                )
            self.session.update(results=(*self.session.project.results, result))

        with self.services.guard():
            self.picker.check()
            if isinstance(project.protocol, SeparateFile) and project.test_data is not None:
                test = replayed(project.preparation.edits, project.test_data)
            call = partial(
                evaluate,
                self.session.data,
                project.recipe(),
                project.protocol,
                test,
                baselines=self.compare.isChecked(),
                calibrate=True,
            )
            self.services.jobs.submit(Job("Classifying", call, done))

    def save_model(self) -> None:
        """Trained on all rows with the present settings, and with the threshold of a matching result in view."""
        project, result = self.session.project, self._selected()
        project_model = (project.preparation, project.recipe())
        threshold = (
            result.threshold if result and (result.preparation, result.evaluation.recipe) == project_model else None
        )
        decision = "It uses the classifier's own decision." if threshold is None else f"Its threshold is {threshold:g}."

        def write(model: Model) -> None:
            assert path is not None
            self.services.write(path, partial(save_model, model, path), remark=" ".join([decision, *model.notes]))

        with self.services.guard():
            self.picker.check()
            if path := choose.file_to_save(
                self, "Save model", self.session.stem, {"PareLab model": choose.MODEL_SUFFIX}
            ):
                call = partial(Model.train, self.session.data, project.recipe(), project.preparation, threshold)
                self.services.jobs.submit(Job("Training the model", call, write))
