"""Asking what the rows are for, which settles the method."""

from functools import partial

from PySide6.QtWidgets import QRadioButton, QWidget

from ....core.reduce import REDUCERS, Reducer
from ...widgets.basic import column, configured, label
from ...widgets.picker import AlgorithmPicker

_PURPOSES = {
    "boundary": ("This SVM, as real rows", "Rows from your data, picked for the SVM in the Classify tab."),
    "distil": ("This SVM, as synthetic rows", "Made-up rows, of which that SVM needs far fewer."),
    "edited": ("Any learner, as real rows", "Rows from your data, for trees, forests, regression and the rest."),
}
"""For the reducer that serves each purpose: the answer, and its tooltip."""


class MethodChoice(QWidget):
    """The question, over the settings of the method that answers it. The list of all methods is its last answer."""

    def __init__(self) -> None:
        super().__init__()
        self._browsing = False
        """Whether the user asked for the list, which then stays open whatever is taken from it."""
        self.purposes = {name: _answer(*texts) for name, texts in _PURPOSES.items()}
        self.other = _answer("Let me choose the method", "The papers' methods, tolerances and a random sample.")
        self.picker = AlgorithmPicker(REDUCERS, hidden=("profile",))
        question = label("What are the rows for?", "heading")
        self.setLayout(column(question, *self.purposes.values(), self.other, self.picker))
        self.picker.setContentsMargins(0, self.fontMetrics().height() // 2, 0, 0)
        for name, answer in self.purposes.items():
            answer.clicked.connect(partial(self._take_purpose, name))
        self.other.clicked.connect(self._browse)
        self.picker.choice.activated.connect(self._browse)

    def set_value(self, reducer: Reducer) -> None:
        self.picker.set_value(reducer)
        self._show_answer()

    def _take_purpose(self, name: str, _checked: bool = True) -> None:
        self._browsing = False
        self.picker.choose(name)
        self._show_answer()

    def _browse(self) -> None:
        self._browsing = True
        self._show_answer()

    def _show_answer(self) -> None:
        purpose = self.purposes.get(self.picker.choice.currentData(), self.other)
        chosen = self.other if self._browsing else purpose
        for answer in (*self.purposes.values(), self.other):
            answer.setChecked(answer is chosen)
        self.picker.show_list(chosen is self.other)


def _answer(text: str, tooltip: str) -> QRadioButton:
    # Tab would skip all but one of an exclusive group, and an arrow key would change the method in passing.
    return configured(QRadioButton(text), autoExclusive=False, toolTip=tooltip)
