"""The Set-up page: a plan as lists to tick."""

import re
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QWidget

from ....core.classify import CLASSIFIERS
from ....core.errors import InputError, quoted
from ....core.evaluate.protocols import Resampling
from ....core.experiment.plan import Plan
from ....core.reduce import REDUCERS
from ....core.reduce.budget import Keep
from ....core.report.experiments import METRICS
from ....core.tolerance import Profile
from ...services import Services
from ...session import Session
from ...widgets.basic import column, combo, configured, form, label, row, select
from ...widgets.resampling import ProtocolForm
from .data_list import DataList
from .method_list import MethodList

_SIZE = re.compile(r"\d+,\d+ ?%|[^\s,;%]+(?: ?%)?")
"""A comma parts sizes, unless it is the decimal comma of a percentage."""


def _sizes_in(text: str) -> tuple[Keep, ...]:
    sizes = []
    for word in _SIZE.findall(text):
        try:
            sizes.append(Keep.parse(word))
        except ValueError:
            raise InputError(f"A size must be {Keep.expectation}, not {quoted(word)}.") from None
    return tuple(dict.fromkeys(sizes))


class PlanForm(QWidget):
    """It starts from the project's last experiment, or else from what the other tabs have set."""

    edited = Signal()

    def __init__(self, session: Session, services: Services) -> None:
        super().__init__()
        self._session = session
        self.data = DataList(session, services)
        self.reducers = MethodList(session, REDUCERS)
        self.classifiers = MethodList(session, CLASSIFIERS)
        self.sizes = configured(QLineEdit(), accessibleName="Sizes", placeholderText="2%, 7.5%, 500, auto")
        self.sizes.setToolTip("Percentages or numbers of rows, with commas between. Each reducer is run at each.")
        self.protocol = ProtocolForm(resampling_only=True)
        self.measure = combo("Measure", METRICS)
        self.loss = QDoubleSpinBox(singleStep=0.1, suffix=" points")
        self.protocol.rows.addRow("Measure", self.measure)
        self.protocol.rows.addRow("Acceptable loss", self.loss)

        always = label("All rows, and a random sample of each size, are run too, on the same splits.", "muted", True)
        reducing = column((self.reducers, 1), form(("Sizes", self.sizes)), always)
        testing = column((self.classifiers, 1), label("Testing", "heading"), self.protocol)
        layout = row((self.data, 9), (reducing, 4), (testing, 4), margin=4)
        layout.setSpacing(16)
        self.setLayout(layout)
        self.show_plan(self._first_plan())
        for signal in (self.data.edited, self.reducers.edited, self.classifiers.edited, self.sizes.textChanged):
            signal.connect(lambda *_: self.edited.emit())

    def _first_plan(self) -> Plan:
        """The open data and the tolerances are taken as they are now."""
        project = self._session.project
        if project.experiment is None:
            return Plan((project.setup,), (project.reducer,), (Keep("4%"),), (project.classifier,), seed=project.seed)
        plan = project.experiment.plan
        data = tuple(project.setup if each.source == project.setup.source else each for each in plan.data)
        reducers = tuple(each.replace(profile=Profile()) if each.tolerances else each for each in plan.reducers)
        return replace(plan, data=data, reducers=reducers)

    def show_plan(self, plan: Plan) -> None:
        self.data.show_plan(plan)
        self.reducers.show_planned(plan.reducers)
        self.classifiers.show_planned(plan.classifiers)
        self.sizes.setText(", ".join(plan.sizes))
        self.protocol.set_protocol(plan.protocol, plan.seed)
        select(self.measure, plan.metric)
        self.loss.setValue(plan.acceptable_loss)
        self.edited.emit()

    def plan(self) -> Plan:
        """What the form holds. Raises an `InputError` if that is no plan."""
        protocol = self.protocol.protocol()
        assert isinstance(protocol, Resampling)
        entries = self.data.ticked()
        return Plan(
            data=tuple(each.setup or self._session.project.setup for each in entries),
            attached=tuple(each.attached for each in entries),
            reducers=self.reducers.ticked(),
            sizes=_sizes_in(self.sizes.text()),
            classifiers=self.classifiers.ticked(),
            protocol=protocol,
            seed=self.protocol.seed.value(),
            acceptable_loss=self.loss.value(),
            metric=self.measure.currentData(),
        )
