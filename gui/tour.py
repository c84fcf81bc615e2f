"""A guided tour of the tolerance editor, on the invented clinic."""

from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from ..core.tolerance import Profile, Tolerance
from .widgets.basic import Notice, button, row
from .workspace import Workspace


class _Stop(NamedTuple):
    text: str
    tolerances: tuple[Tolerance, ...]


_GLUCOSE = Tolerance("fasting glucose", 5, unit="mg/dL")
_GLUCOSE_WITH_CUTOFFS = Tolerance("fasting glucose", 5, cutoffs=(100, 126), unit="mg/dL")
_OTHERS = (Tolerance("body mass index", 3, unit="kg/m²"), Tolerance("age", 10, unit="years"))

_STOPS = (
    _Stop(
        "These patients are invented. A tolerance says when two results count as the same: here, glucose within "
        "5 mg/dL. Patients who are the same, and have the same outcome, are kept as one row.",
        (_GLUCOSE,),
    ),
    _Stop(
        "A cut-off is a wall. With cut-offs at 100 and 126, a result of 99 never stands for one of 101. "
        "The histogram shows the walls.",
        (_GLUCOSE_WITH_CUTOFFS,),
    ),
    _Stop(
        "Patients must now be alike in body mass index and age too. More rows are kept, and the box on the right "
        "measures what a model loses. Try typing other amounts.",
        (_GLUCOSE_WITH_CUTOFFS, *_OTHERS),
    ),
    _Stop(
        "“Who stands for…” shows which row stands for each patient. When you are content, press "
        "“Use these tolerances”, and then test the reduced rows on the Classify tab.",
        (),
    ),
)


class Tour(QWidget):
    """Each stop sets its tolerances as the user would, so Undo takes them back."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._stops_shown = 0
        self.text = Notice()
        self.next_button = button("Next", self._show_next, "primary")
        self.setLayout(row((self.text, 1), self.next_button, button("End the tour", self.hide, "quiet"), margin=4))
        workspace.destroyed.connect(self.deleteLater)
        self._show_next()

    def _show_next(self) -> None:
        stop = _STOPS[self._stops_shown]
        self._stops_shown += 1
        self.text.say(f"{self._stops_shown} of {len(_STOPS)}. {stop.text}")
        self.next_button.setHidden(stop is _STOPS[-1])
        preprocess = self._workspace.preprocess
        self._workspace.setCurrentWidget(preprocess)
        preprocess.pages.setCurrentWidget(preprocess.tolerances)
        if stop.tolerances:
            session = self._workspace.session
            session.set_profile(Profile(stop.tolerances).fitting(session.data))
