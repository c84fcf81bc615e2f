"""Comparing reducers, sizes and classifiers over several data sets."""

from dataclasses import replace
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QDoubleSpinBox

from ...core.algorithm import Algorithm, Registry
from ...core.classify import CLASSIFIERS, Classifier
from ...core.data import Dataset
from ...core.data.loading import Loaded, Source
from ...core.evaluate.protocols import Resampling
from ...core.experiment.plan import Plan
from ...core.experiment.results import Experiment
from ...core.preprocess import Edit
from ...core.reduce import REDUCERS, Reducer, ToleranceReducer
from ...core.reduce.budget import Keep
from ...core.reduce.random_sample import RandomSample
from ...core.report.experiments import METRICS, experiment_notes, experiment_table
from ...core.report.figures.results import draw_experiment
from ...core.tolerance import Profile
from ...core.training.data_setup import DataSetup
from .. import tasks
from ..dialogs import choose
from ..dialogs.importing import read_data
from ..dialogs.questions import settle, settle_session
from ..jobs import Job
from ..recovery import private_folder
from ..widgets.basic import Notice, button, column, combo, label, menu_button, panel, row, select, tabs
from ..widgets.checklist import Checklist
from ..widgets.page import Page
from ..widgets.plot import PlotView
from ..widgets.resampling import ProtocolForm
from ..widgets.tables import TableView

Chosen = TypeVar("Chosen", bound=Algorithm)

_SIZES = tuple(map(Keep, ("1%", "2%", "4%", "12%", "20%", "auto")))


class ExperimentTab(Page):
    """In the checklists, None stands for the open data, and a name for that method as the other tabs have it set."""

    def build(self) -> None:
        self.data = Checklist[DataSetup | None]("Data sets")
        self.sizes = Checklist[Keep]("Sizes")
        self.reducers = Checklist[Reducer | str]("Reducers")
        self.classifiers = Checklist[Classifier | str]("Classifiers")
        self.protocol = ProtocolForm(resampling_only=True)
        self.measure = combo("Measure", METRICS)
        self.loss = QDoubleSpinBox(singleStep=0.1, suffix=" points")
        self.protocol.rows.addRow("Measure", self.measure)
        self.protocol.rows.addRow("Acceptable loss", self.loss)
        self.run_button = button("Run", self.run, "primary")
        self.add_button = button("Add…", self._add_data, "quiet")
        self.run_button.setShortcut("Ctrl+R")
        self.plan_button = menu_button("Plan", {"Load…": self._load_plan, "Save…": self._save_plan})
        self.notice = Notice()
        self.table = TableView(self.services, "Results")
        self.plot = PlotView(
            self.services, "Change from all rows, with 95% intervals", "Tick what to compare and press Run."
        )
        self._shown: Experiment | None = None

        lists = row(
            (column(label("Reducers", "heading"), self.reducers), 2), (column(label("Sizes", "heading"), self.sizes), 1)
        )
        left = column(
            row(label("Data sets", "heading"), None, self.add_button), (self.data, 2), (lists, 4),
            label("Classifiers", "heading"), (self.classifiers, 2), self.protocol,
            row((self.run_button, 1), self.plan_button),
        )  # fmt: skip
        for checklist in (self.data, self.reducers, self.sizes, self.classifiers):
            checklist.setMinimumHeight(3 * self.fontMetrics().height() + 10)
        self.pages = tabs({"Table": column(self.table), "Plot": column(self.plot)})
        self.setLayout(row(panel(left, 44), (column(self.notice, (self.pages, 1)), 1), margin=8))
        project = self.session.project
        first = Plan((project.setup,), (project.reducer,), (Keep("4%"),), (project.classifier,), seed=project.seed)
        self._show_plan(self._brought_up_to_date(project.experiment.plan) if project.experiment else first)

    def _brought_up_to_date(self, plan: Plan) -> Plan:
        """The project's last plan, with the open data and the tolerances as they are now."""
        own = self.session.project.setup
        data = tuple(own if each.source == own.source else each for each in plan.data)
        reducers = tuple(each.replace(profile=Profile()) if each.tolerances else each for each in plan.reducers)
        return replace(plan, data=data, reducers=reducers)

    def _as_set(self, registry: Registry[Chosen], choice: Chosen | str) -> Chosen:
        if not isinstance(choice, str):
            return choice
        project = self.session.project
        candidates = (ToleranceReducer(profile=project.profile), project.reducer, project.classifier)
        return next((each for each in candidates if isinstance(each, registry[choice])), None) or registry[choice]()

    def _list(
        self, checklist: Checklist[Chosen | str], registry: Registry[Chosen], planned: tuple[Chosen, ...]
    ) -> None:
        usual = {kind: self._as_set(registry, kind.name) for kind in registry if kind is not RandomSample}
        ticked = [
            kind
            for kind, setting in usual.items()
            if setting in planned or (kind is ToleranceReducer and kind() in planned)
        ]
        checklist.set_entries((kind.title, kind.name, kind in ticked) for kind in usual)
        for algorithm in planned:
            if algorithm not in usual.values() and algorithm != ToleranceReducer():
                checklist.add(algorithm.spec, algorithm)

    def _show_plan(self, plan: Plan) -> None:
        own = self.session.project.setup
        others = [(each.source.name, each, True) for each in plan.data if each != own]
        self.data.set_entries([(f"{own.source.name} (open)", None, own in plan.data), *others])
        self._list(self.reducers, REDUCERS, plan.reducers)
        self._list(self.classifiers, CLASSIFIERS, plan.classifiers)
        self.sizes.set_entries((size, size, size in plan.sizes) for size in dict.fromkeys((*_SIZES, *plan.sizes)))
        self.protocol.set_protocol(plan.protocol, plan.seed)
        select(self.measure, plan.metric)
        self.loss.setValue(plan.acceptable_loss)

    def plan(self) -> Plan:
        protocol = self.protocol.protocol()
        assert isinstance(protocol, Resampling)
        return Plan(
            tuple(each or self.session.project.setup for each in self.data.ticked()),
            tuple(self._as_set(REDUCERS, each) for each in self.reducers.ticked()),
            tuple(self.sizes.ticked()),
            tuple(self._as_set(CLASSIFIERS, each) for each in self.classifiers.ticked()),
            protocol, self.protocol.seed.value(), self.loss.value(), self.measure.currentData(),
        )  # fmt: skip

    def refresh(self) -> None:
        experiment = self.session.project.experiment
        if experiment is None:
            self.notice.say("All rows, and a random sample of each fixed size, are run too, on the same splits.")
            return
        stale = self.session.project.experiment_staleness()
        warnings = [f"Out of date: {stale} this was run."] if stale else []
        if not all(result.beats_guessing for result in experiment.results if result):
            warnings.append("WARNING: some models are not clearly better than guessing.")
        self.notice.say("\n".join(warnings + experiment_notes(experiment)[:3]), "caution" if warnings else "info")
        if experiment is not self._shown:
            self._shown = experiment
            self.table.show_table(experiment_table(experiment, compact=True))
            self.plot.show_drawing(partial(draw_experiment, experiment=experiment), delay=200)

    def run(self) -> None:
        def keep(experiment: Experiment) -> None:
            self.session.update(experiment=experiment)

        with self.services.guard():
            if None in self.data.ticked() and not settle_session(self, self.session):
                return
            plan = self.plan()
            own = self.session.project.setup
            loaded = [self.session.data if each == own else None for each in plan.data]
            call = partial(tasks.experiment, plan, loaded, private_folder("experiments"))
            self.services.jobs.submit(Job("Running the experiment", call, keep, keep))

    def _add_data(self) -> None:
        def add(source: Source, loaded: Loaded, outcome: str | None) -> None:
            setup = DataSetup(source, outcome=outcome)

            def apply(step: Edit) -> Dataset:
                nonlocal setup
                setup = replace(setup, history=(*setup.history, step))
                return setup.edited(loaded.data)

            if settle(self, setup.edited(loaded.data), apply):
                self.data.add(source.name, setup)

        if path := choose.file_to_open(self, "Add a data set"):
            read_data(self, self.services, Source(str(path)), add, choose_outcome=True)

    def _load_plan(self) -> None:
        if path := choose.file_to_open(self, "Load plan", "Plan (*.toml)"):
            with self.services.guard():
                plan = Plan.read(path)
                self.services.inputs.update(each.source.file for each in plan.data if each.source.file)
                self.services.documents.update([path, *plan.profile_files])
                self._show_plan(plan)

    def _save_plan(self) -> None:
        with self.services.guard():
            plan = self.plan()
            if path := choose.file_to_save(self, "Save plan", "plan", {"Plan": "toml"}):
                remark = f"To run it: parelab experiment {path.name} -o results"
                self.services.write(path, partial(plan.save, path), remark=remark, revises=True)
