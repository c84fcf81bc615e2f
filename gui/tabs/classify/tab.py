"""Choosing a classifier and a test, and the history of results."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from ....core.classify import CLASSIFIERS
from ....core.classify.base import check_learnable
from ....core.data.loading import Loaded, Source
from ....core.data.outcomes import outcome_in_words
from ....core.errors import InputError
from ....core.evaluate import Evaluation, Model, SeparateFile
from ....core.evaluate.run import Result, run_evaluation
from ....core.report.predictions import model_summary
from ....core.report.results import Findings
from ....core.report.wording import result_name
from ....core.scoring import Threshold
from ....core.store import save_model
from ... import tasks
from ...dialogs import choose
from ...dialogs.importing import read_data
from ...dialogs.patient import show_patient_form
from ...dialogs.printout import show_printout
from ...dialogs.questions import settle_session
from ...jobs import Job
from ...services import Services
from ...widgets.basic import Notice, button, column, configured, label, menu_button, panel, row, scrolling
from ...widgets.page import Page
from ...widgets.picker import AlgorithmPicker
from ...widgets.resampling import ProtocolForm
from .exporting import export_predictions
from .extras import ExtrasForm
from .result_list import ResultList
from .result_view import ResultView


class ClassifyTab(Page):
    def build(self) -> None:
        self.picker = AlgorithmPicker(CLASSIFIERS)
        self.protocol = ProtocolForm()
        self.reduced = QCheckBox("Reduce the training rows first")
        self._reduction = label(look="muted", wrap=True)
        self.compare = configured(QCheckBox("Compare with all rows and random"), checked=True)
        self.extras = ExtrasForm()
        self.test_button = button("Choose the test file…", self._choose_test_file)
        self.obstacle = Notice()
        self.run_button = button("Classify", self.run, "primary")
        self.save_button = button("Save model…", self.save_model)
        self.run_button.setShortcut("Ctrl+R")
        self.run_button.setToolTip("Ctrl+R")
        self.other_settings = Notice()
        self.history = ResultList(self.session)
        self.result_button = menu_button(
            "Result",
            {
                "Name…": self.history.rename,
                "Remove…": self.history.remove,
                "Export predictions…": self.export_predictions,
                "Risk for one patient…": self.assess,
                "What the model learned…": partial(self._with_model, show_printout),
            },
        )
        self.view = ResultView(self.services)
        self._no_result = label("No result is left. Choose a classifier and press Classify.", "muted")

        settings = column(
            label("Classifier", "heading"), self.picker, self.reduced, self._reduction, self.compare, self.protocol,
            self.test_button, self.extras, None,
        )  # fmt: skip
        buttons = row((self.run_button, 1), self.save_button)
        left = column((scrolling(settings), 1), self.other_settings, self.obstacle, buttons)
        tools = column(label("Results", "heading"), self.result_button)
        right = column((self.view, 1), (self._no_result, 1), row(tools, (self.history, 1)))
        self.setLayout(row(panel(left, 44), (right, 1), margin=8))
        self.picker.picked.connect(self.session.set_classifier)
        self.protocol.edited.connect(self._take_protocol)
        self.reduced.clicked.connect(lambda on: self.session.update(use_reducer=on))
        self.history.currentRowChanged.connect(self._show_result)
        self.view.threshold_changed.connect(lambda threshold: self.history.change_selected(threshold=threshold))

    def show_data(self) -> None:
        self.protocol.show_data(self.session.data)
        self.extras.show_data(self.session.data)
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
        self.history.refresh()
        self._show_result()

    def _show_result(self) -> None:
        project = self.session.project
        result = self.history.selected
        self.result_button.setEnabled(result is not None)
        self.view.setVisible(result is not None or not self.view.findings)
        self._no_result.setVisible(self.view.isHidden())
        staleness = project.staleness(result) if result else ""
        differs = result and not staleness and not project.would_repeat(result)
        self.other_settings.say("The result on show was made with other settings than these." if differs else "")
        if result:
            self.view.show_result(result, staleness)

    def _take_protocol(self) -> None:
        source = self.session.project.test_source
        self.session.update(
            protocol=self.protocol.protocol(source.path if source else ""), seed=self.protocol.seed.value()
        )

    def _choose_test_file(self) -> None:
        def take(source: Source, loaded: Loaded, outcome: str | None) -> None:
            self.session.update(test_source=source, test_data=loaded.data, protocol=SeparateFile(source.path))

        if path := choose.file_to_open(self, "Choose the test file"):
            source = Source(str(path)).presuming(self.session.project.setup.source.answers)
            expected = self.session.project.setup.expected(self.session.data)
            read_data(self, self.services, source, take, expected=expected)

    def run(self) -> None:
        if not settle_session(self, self.session):
            return
        project = self.session.project

        shown: list[Evaluation] = []

        def keep(result: Result) -> None:
            """Add the result, in place of its preview if there was one."""
            evaluation = result.evaluation
            notes = evaluation.notes + project.cautions(evaluation.recipe)
            threshold = result.threshold
            if threshold is not None and evaluation.arms[0].thresholds(threshold) is None:
                notes += ("Your threshold was not applied, as this result has no probabilities or too few cases.",)
                threshold = None
            result = replace(result, evaluation=replace(evaluation, notes=notes), threshold=threshold)
            results = self.session.project.results
            if preview := next((each for each in results if each.evaluation in shown), None):
                result = replace(result, name=preview.name, in_report=preview.in_report)
            others = (each for each in results if each is not preview)
            self.session.update(results=(*others, result))
            shown.append(result.evaluation)

        with self.services.guard():
            self.picker.check()
            call = partial(
                run_evaluation,
                self.session.data,
                project.setup,
                project.recipe(),
                project.protocol,
                project.test_source,
                project.test_data,
                baselines=self.compare.isChecked(),
                calibrate=True,
                threshold=self._standing_threshold(),
                extras=self.extras.value(),
                on_preview=tasks.publish_preview,
            )
            self.services.jobs.submit(Job("Classifying", call, keep, partial=keep))

    def export_predictions(self) -> None:
        export_predictions(self, self.services, self.session, self.history.selected)

    def _standing_threshold(self) -> Threshold | None:
        """A threshold is a clinical choice about an outcome, so the next run on that outcome keeps it."""
        result = self.history.selected
        if result and Findings(result.evaluation).outcome == outcome_in_words(self.session.data):
            return result.threshold
        return None

    def assess(self) -> None:
        """Open the form for one patient, with the model that `save_model` would save."""
        self._with_model(show_patient_form)

    def _with_model(self, open_dialog: Callable[[QWidget, Services, str, Model], None]) -> None:
        if result := self.history.selected:
            original = self.session.project.original
            call = partial(tasks.model, original, result.model_setup, result.evaluation.recipe, result.threshold)
            show = partial(open_dialog, self, self.services, result_name(result))
            self.services.jobs.submit(Job("Training the model", call, show))

    def save_model(self) -> None:
        """The selected result's model and threshold, trained on all rows. With no result yet, the form's."""
        result = self.history.selected
        if result is None and not settle_session(self, self.session):
            return
        project = self.session.project
        setup = result.model_setup if result else project.setup
        recipe = result.evaluation.recipe if result else project.recipe()
        threshold = result.threshold if result else None

        def write(model: Model) -> None:
            assert path is not None
            source = f"It is the selected result's model, {recipe.title}." if result else ""
            remark = " ".join(filter(None, [source, model_summary(model), *model.notes]))
            self.services.write(path, partial(save_model, model, path), remark=remark)

        with self.services.guard():
            if result is None:
                self.picker.check()
            if path := choose.file_to_save(
                self, "Save model", self.session.stem, {"PareLab model": choose.MODEL_SUFFIX}
            ):
                call = partial(tasks.model, project.original, setup, recipe, threshold)
                self.services.jobs.submit(Job("Training the model", call, write))
