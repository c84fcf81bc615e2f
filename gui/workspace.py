"""The tabs of one open project."""

from functools import partial

from PySide6.QtWidgets import QTabWidget

from ..core.check import open_questions
from ..core.data import Dataset
from .jobs import Job
from .lookups import QUICK_ROWS
from .services import Services
from .session import Session
from .tabs.classify import ClassifyTab
from .tabs.experiment import ExperimentTab
from .tabs.preprocess import PreprocessTab
from .tabs.reduce import ReduceTab
from .tabs.visualize import VisualizeTab
from .widgets.basic import Notice, configured


class Workspace(QTabWidget):
    def __init__(self, session: Session, services: Services) -> None:
        super().__init__()
        configured(self, objectName="main")
        self.session = session
        self.preprocess = PreprocessTab(session, services)
        self.reduce = ReduceTab(session, services)
        self.classify = ClassifyTab(session, services)
        self.experiment = ExperimentTab(session, services)
        self.visualize = VisualizeTab(session, services)
        self.addTab(self.preprocess, "Preprocess")
        self.addTab(self.reduce, "Reduce")
        self.addTab(self.classify, "Classify")
        self.addTab(self.experiment, "Experiment")
        self.addTab(self.visualize, "Visualize")
        if session.project.setup.source.is_sampled:
            mark = Notice()
            mark.setWordWrap(False)
            mark.say(
                f"A sample of {len(session.project.original):,} rows. Only Reduce reads the whole file.", "caution"
            )
            self.setCornerWidget(mark)
        self.preprocess.finished.connect(lambda: self.setCurrentWidget(self.reduce))
        self._services = services
        self._checked: Dataset | None = None
        session.changed.connect(self._find_questions)
        self._find_questions()

    def _find_questions(self) -> None:
        """Ahead of need, so that no Run button waits for the data check."""
        data = self.session.data
        if data is not self._checked and len(data) > QUICK_ROWS:
            self._checked = data
            self._services.lookups.submit(Job("", partial(open_questions, data)))
