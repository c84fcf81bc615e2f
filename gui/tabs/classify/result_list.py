"""The project's results, to look at, name, remove and tick for the report."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QListWidgetItem

from ....core.evaluate import Evaluation
from ....core.evaluate.run import Result
from ....core.report.table import decimal
from ....core.report.wording import result_name
from ...dialogs import choose
from ...lookups import PENDING, Lookups
from ...services import Services
from ...session import Session
from ...widgets.basic import configured
from ...widgets.checklist import Checklist

_LINES_SHOWN = 7


def _auc(evaluation: Evaluation) -> str:
    return decimal(evaluation.scorecard.mean_auc.value)


class ResultList(Checklist[Result]):
    def __init__(self, session: Session, services: Services) -> None:
        super().__init__("Results")
        self._session = session
        self._aucs = Lookups(services.lookups, _auc, self.refresh)
        configured(self, wordWrap=True, uniformItemSizes=False, alternatingRowColors=True)
        self.setToolTip("Ticked results go into the report.")
        self.setFixedHeight(_LINES_SHOWN * (self.fontMetrics().height() + 3) + 10)
        self.itemChanged.connect(self._take_tick)
        self.itemDoubleClicked.connect(self.rename)

    @property
    def selected(self) -> Result | None:
        return self.values[self.currentRow()] if self.currentRow() >= 0 else None

    def refresh(self) -> None:
        """Show the session's results. A new one is selected; otherwise the selection stays in its place."""
        results = self._session.project.results
        last = len(results) - 1
        at = last if len(results) > self.count() else min(self.currentRow(), last)
        self._aucs.keep_only(each.evaluation for each in results)
        with QSignalBlocker(self):
            if len(results) == self.count():  # In place, because Qt may be in the middle of a click on an item.
                self.values = list(results)
                for line, result in enumerate(results):
                    self.item(line).setText(self._title(result))
                self.tick_only([result for result in results if result.in_report])
            else:
                self.set_entries((self._title(result), result, result.in_report) for result in results)
            self.setCurrentRow(at)

    def _title(self, result: Result) -> str:
        marks = {
            f"(threshold {result.threshold})": result.threshold is not None,
            "(not valid)": not result.evaluation.valid,
            "(out of date)": self._session.project.staleness(result),
        }
        auc = self._aucs.soon(result.evaluation) or PENDING
        return "   ".join([result.made[11:], f"AUC {auc}", *filter(marks.get, marks)]) + f"\n{result_name(result)}"

    def change_selected(self, **changes: Any) -> None:
        if result := self.selected:
            self._session.change_result(result, **changes)

    def _take_tick(self, item: QListWidgetItem) -> None:
        self._session.change_result(self.values[self.row(item)], in_report=item.checkState() == Qt.CheckState.Checked)

    def rename(self) -> None:
        """An empty name brings back the automatic one."""
        if result := self.selected:
            name = choose.text(self, "Name the result", "Its name in the list and the report:", result_name(result))
            if name is not None:
                self._session.change_result(result, name=name.strip())

    def remove(self) -> None:
        """It asks first, since Undo does not cover results."""
        result = self.selected
        if result and choose.answer(self, f"Remove “{result_name(result)}”? This cannot be undone.", ["Remove"]):
            self._session.update(results=tuple(each for each in self._session.project.results if each is not result))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Delete):
            self.remove()
        elif event.key() == Qt.Key.Key_F2:
            self.rename()
        else:
            super().keyPressEvent(event)
