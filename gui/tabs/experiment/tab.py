"""Comparing reducers, sizes and classifiers over several data sets."""

from functools import partial

from ....core.errors import InputError, counted
from ....core.experiment.plan import Plan
from ....core.experiment.results import Experiment
from ... import tasks
from ...dialogs import choose
from ...dialogs.questions import settle_session
from ...jobs import Job
from ...recovery import private_folder
from ...widgets.basic import button, column, label, menu_button, row, tabs
from ...widgets.page import Page
from .plan_form import PlanForm
from .results import Results


class ExperimentTab(Page):
    """The set-up is one page and the results are the others, so that each has the window's whole width."""

    def build(self) -> None:
        self.form = PlanForm(self.session, self.services)
        self.pages = tabs({"Set-up": self.form})
        self.results = Results(self.services, self.pages)
        self.run_button = button("Run", self.run, "primary")
        self.run_button.setShortcut("Ctrl+R")
        self.plan_button = menu_button("Plan", {"Load…": self._load_plan, "Save…": self._save_plan})
        self.extent = label(look="muted", wrap=True)
        tools = row(self.run_button, self.plan_button, (self.extent, 1), self.results.controls)
        self.setLayout(column(tools, (self.pages, 1), self.results.notice, margin=8))
        self.form.edited.connect(self._show_extent)
        if self.session.project.experiment:
            self.results.come_forward(self.session.project.experiment.plan)

    def refresh(self) -> None:
        project = self.session.project
        self.form.data.show_open_data()
        self._show_extent()
        self.results.show_experiment(project.experiment, project.experiment_staleness())

    def _show_extent(self) -> None:
        """What Run would do, or why it cannot."""
        try:
            plan = self.form.plan()
        except InputError as error:
            self.extent.setText(str(error))
        else:
            self.extent.setText(f"{counted(len(plan.data), 'data set')} × {counted(len(plan.methods()), 'method')}")

    def run(self) -> None:
        def keep(experiment: Experiment) -> None:
            self.session.update(experiment=experiment)

        with self.services.guard():
            self.form.data.require_answers()
            if self.form.data.has_open_data and not settle_session(self, self.session):
                return
            plan = self.form.plan()
            own = self.session.project.setup
            loaded = [self.session.data if each == own else None for each in plan.data]
            call = partial(tasks.experiment, plan, loaded, private_folder("experiments"))
            self.services.jobs.submit(Job("Running the experiment", call, keep, keep))
            if self.pages.currentWidget() is self.form:
                self.results.come_forward(plan)

    def _load_plan(self) -> None:
        if path := choose.file_to_open(self, "Load plan", "Plan (*.toml)"):
            with self.services.guard():
                plan = Plan.read(path)
                self.services.documents.update([path, *plan.profile_files])
                self.form.show_plan(plan)
                self.pages.setCurrentWidget(self.form)

    def _save_plan(self) -> None:
        with self.services.guard():
            plan = self.form.plan()
            if path := choose.file_to_save(self, "Save plan", "plan", {"Plan": "toml"}):
                remark = f"To run it: parelab experiment {path.name} -o results"
                self.services.write(path, partial(plan.save, path), remark=remark, revises=True)
