"""Choosing a classifier and a test, and the history of results."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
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
from ....core.report.wording import reduction_in_words, result_name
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

_INVITATION = (
    "Press Classify to train a model and test it on patients that it has not seen.\n"
    "It chooses its own settings, and the result will say whether to trust it."
)


class ClassifyTab(Page):
    report_wanted = Signal()

    def build(self) -> None:
        self.all_settings = QCheckBox("All settings")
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
        self.history = ResultList(self.session, self.services)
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
        self.report_button = button("Write report…", self.report_wanted.emit)
        self._no_result = label(_INVITATION, "muted", wrap=True)
        self._no_result.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._lay_out()
        self._unfold(False)
        self.all_settings.toggled.connect(self._unfold)
        self.picker.picked.connect(self.session.set_classifier)
        self.protocol.edited.connect(self._take_protocol)
        self.reduced.clicked.connect(lambda on: self.session.update(use_reducer=on))
        self.history.currentRowChanged.connect(self._show_result)
        self.view.threshold_changed.connect(lambda threshold: self.history.change_selected(threshold=threshold))

    def _lay_out(self) -> None:
        settings = column(
            row(label("Classifier", "heading"), None, self.all_settings), self.picker, self.protocol, self.test_button,
            self.reduced, self._reduction, self.compare, self.extras, None,
        )  # fmt: skip
        tools = row(label("Results", "heading"), None, self.result_button, self.report_button)
        self._results = panel(column(tools, self.history))
        policy = self._results.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # Or the Classify button would move from under the pointer.
        self._results.setSizePolicy(policy)
        buttons = row((self.run_button, 1), self.save_button)
        left = column((scrolling(settings), 1), self.other_settings, self.obstacle, buttons, self._results)
        self.setLayout(row(panel(left, 47), (self.view, 1), (self._no_result, 1), margin=8))

    def _unfold(self, on: bool) -> None:
        self.picker.settings.setVisible(on)
        self.protocol.set_brief(not on)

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
        self._unfold_if_unusual()
        self.reduced.setChecked(project.use_reducer)
        self._reduction.setVisible(project.use_reducer)
        self._reduction.setText(f"As set in the Reduce tab: {reduction_in_words(project.recipe(reduced=True))}")
        self.compare.setVisible(project.use_reducer)
        self.test_button.setVisible(isinstance(project.protocol, SeparateFile))
        if project.test_source:
            self.test_button.setText(f"Test file: {project.test_source.name}".replace("&", "&&"))
        self.history.refresh()
        self._show_result()

    def _unfold_if_unusual(self) -> None:
        """A setting that differs from its default is never out of sight."""
        classifier = self.session.project.classifier
        is_usual = classifier == type(classifier)() and self.protocol.repeats.value() == self.protocol.seed.value() == 1
        if not is_usual:
            self.all_settings.setChecked(True)

    def _show_result(self) -> None:
        project = self.session.project
        result = self.history.selected
        self._results.setVisible(result is not None)
        self.view.setVisible(result is not None)
        self._no_result.setVisible(result is None)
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
