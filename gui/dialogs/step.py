"""Asking for the settings of a step."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QWidget

from ...core.algorithm import Registry
from ...core.data import Attribute, Kind
from ...core.data.text_columns import prose_columns
from ...core.errors import InputError
from ...core.preprocess import GroupRare, Select, Step, Text
from ..session import Session
from ..widgets.basic import button, column, row
from ..widgets.picker import AlgorithmPicker


class StepDialog(QDialog):
    """A form for one step, which it adds to the session."""

    def __init__(self, parent: QWidget, session: Session, step: Step) -> None:
        super().__init__(parent)
        self.setWindowTitle(step.title)
        self._session = session
        self.picker = AlgorithmPicker(Registry("step", type(step)))
        self.add_button = button("Add the step", self._add, "primary")
        self.add_button.setDefault(True)
        self.setLayout(column(self.picker, None, row(None, button("Cancel", self.reject), self.add_button), margin=12))
        self.picker.set_value(step)
        self.picker.show_list(False)
        self.setMinimumWidth(60 * self.fontMetrics().averageCharWidth())
        self.finished.connect(self.deleteLater)

    def _add(self) -> None:
        step = self.picker.value
        assert isinstance(step, Step)
        try:
            self.picker.check()
            if isinstance(step, Text):  # Named, so that no column that is made text later joins in unasked.
                step = step.replace(attributes=tuple(each.name for each in step.sources(self._session.data)))
            if isinstance(step, GroupRare):
                step.fit(self._session.data)  # To refuse a wrong attribute now, and not at the next run.
        except InputError as error:
            self.picker.error.say(str(error), "bad")
            return
        self._session.add_step(step)
        self.accept()


def step_actions(
    parent: QWidget, session: Session, selected: Callable[[], list[Attribute]]
) -> dict[str, Callable[[], object]]:
    """Menu entries for the steps that have a form. The text step starts with the selected text, or else all prose."""

    def ask_for_text() -> None:
        chosen = [each for each in selected() if each.kind is Kind.STRING] or prose_columns(session.data)
        StepDialog(parent, session, Text(attributes=tuple(each.name for each in chosen))).open()

    return {f"{Text.title}…": ask_for_text, f"{Select.title}…": lambda: StepDialog(parent, session, Select()).open()}
