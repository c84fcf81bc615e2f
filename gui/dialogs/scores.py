"""How well a saved model did on a file that holds the outcomes."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QWidget

from ...core.evaluate.run import Result
from ...core.scoring import Threshold
from ..services import Services
from ..tabs.classify.result_view import ResultView
from ..widgets.basic import button, column, configured, row


class ScoresDialog(QDialog):
    def __init__(self, parent: QWidget, services: Services, result: Result, title: str) -> None:
        super().__init__(parent)
        configured(self, windowTitle=title)
        self._result = result
        self.view = ResultView(services)
        self.setLayout(column((self.view, 1), row(None, button("Close", self.reject)), margin=12))
        self.resize(980, 620)
        self.view.command.hide()  # It would train a model, where this one is only applied.
        self.view.threshold_changed.connect(self._show)
        self.finished.connect(services.scoring.discard)
        self.finished.connect(self.deleteLater)
        self._show(result.threshold)

    def _show(self, threshold: Threshold | None) -> None:
        self.view.show_result(replace(self._result, threshold=threshold), "")
