"""The reducers or the classifiers of a plan."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from ....core.algorithm import Algorithm, Registry
from ....core.reduce import ToleranceReducer
from ....core.reduce.random_sample import RandomSample
from ...session import Session
from ...widgets.basic import button, column, label, row
from ...widgets.checklist import Checklist
from ...widgets.picker import AlgorithmPicker


class VariantDialog(QDialog):
    """A form for one more method, so that a plan can compare two settings of the same."""

    def __init__(self, parent: QWidget, registry: Registry[Any], first: Algorithm) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Add a {registry.noun}")
        self.picker = AlgorithmPicker(registry, hidden=("keep",))
        self.picker.set_value(first)
        self.add_button = button("Add", self._add, "primary")
        self.add_button.setDefault(True)
        self.setLayout(column(self.picker, None, row(None, button("Cancel", self.reject), self.add_button), margin=12))
        self.setMinimumWidth(60 * self.fontMetrics().averageCharWidth())
        self.finished.connect(self.deleteLater)

    def _add(self) -> None:
        if not self.picker.error.text():
            self.accept()


class MethodList[Method: Algorithm](QWidget):
    """In the checklist, a name stands for that method as the other tabs have it set."""

    edited = Signal()

    def __init__(self, session: Session, registry: Registry[Method]) -> None:
        super().__init__()
        self._session = session
        self._registry = registry
        title = f"{registry.noun.title()}s"
        self.list = Checklist[Method | str](title)
        self.all_button = button("All", self._tick_all_or_none, "quiet")
        self.add_button = button("Add…", self._ask_for_variant, "quiet")
        self.add_button.setToolTip(f"Add a {registry.noun} with settings of its own")
        self.setLayout(column(row(label(title, "heading"), None, self.all_button, self.add_button), (self.list, 1)))
        self.list.itemChanged.connect(self._changed)
        self.list.itemDoubleClicked.connect(self._ask_for_variant)

    def _as_set(self, choice: Method | str) -> Method:
        if not isinstance(choice, str):
            return choice
        project = self._session.project
        kind = self._registry[choice]
        candidates = (ToleranceReducer(profile=project.profile), project.reducer, project.classifier)
        return next((each for each in candidates if isinstance(each, kind)), None) or kind()

    def show_planned(self, planned: Sequence[Method]) -> None:
        usual = {kind: self._as_set(kind.name) for kind in self._registry if kind is not RandomSample}
        self.list.set_entries(
            (_both_names(kind), kind.name, setting in planned or (kind is ToleranceReducer and kind() in planned))
            for kind, setting in usual.items()
        )
        for at, kind in enumerate(usual):
            self.list.item(at).setToolTip(kind.summary())
        for method in planned:
            if method not in usual.values() and method != ToleranceReducer():
                self.list.add(method.spec, method)
        self._changed()

    def ticked(self) -> tuple[Method, ...]:
        methods = map(self._as_set, self.list.ticked())
        return tuple({repr(method): method for method in methods}.values())

    def _all_are_ticked(self) -> bool:
        return len(self.list.ticked()) == self.list.count()

    def _tick_all_or_none(self) -> None:
        self.list.tick_only([] if self._all_are_ticked() else self.list.values)
        self._changed()

    def _changed(self) -> None:
        self.all_button.setText("None" if self._all_are_ticked() else "All")
        self.edited.emit()

    def _ask_for_variant(self) -> None:
        def add() -> None:
            method: Any = dialog.picker.value
            self.list.add(method.spec, method)
            self.list.scrollToBottom()
            self._changed()

        # Tolerances have their own editor.
        kinds = [kind for kind in self._registry if kind is not ToleranceReducer]
        current = self._as_set(self.list.values[max(0, self.list.currentRow())])
        dialog = VariantDialog(
            self, Registry(self._registry.noun, *kinds), current if type(current) in kinds else kinds[0]()
        )
        dialog.accepted.connect(add)
        dialog.open()


def _both_names(kind: type[Algorithm]) -> str:
    """Its title, and the name that results use if that is not plain from it."""
    return kind.title if kind.title.lower().replace(" ", "-") == kind.name else f"{kind.title} ({kind.name})"
