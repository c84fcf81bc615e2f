"""Choosing what a run adds to its scores."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QWidget

from ....core.data import Dataset
from ....core.evaluate import Extras
from ...widgets.basic import column, label, panel
from ...widgets.checklist import Checklist
from ...widgets.resampling import dividing_columns

_LINES_SHOWN = 5


class ExtrasForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.comparator = QCheckBox("Compare with logistic regression")
        self.comparator.setToolTip("On the same splits, with a paired test of the AUCs, and odds ratios.")
        self.more = QCheckBox("More analyses")
        self.importance = QCheckBox("Importance of each predictor")
        self.importance.setToolTip("The AUC that is lost when it is shuffled in the test rows.")
        self.subgroups = Checklist[str]("Subgroups")
        self.subgroups.setFixedHeight(_LINES_SHOWN * (self.fontMetrics().height() + 3) + 10)
        folded = panel(column(self.importance, label("Results by subgroup of:"), self.subgroups))
        self.setLayout(column(self.comparator, self.more, folded))
        folded.hide()
        self.more.toggled.connect(folded.setVisible)

    def show_data(self, data: Dataset) -> None:
        ticked = self.subgroups.ticked()
        with QSignalBlocker(self.subgroups):
            self.subgroups.set_entries((name, name, name in ticked) for name in dividing_columns(data))

    def value(self) -> Extras:
        """What is folded away is not run."""
        if not self.more.isChecked():
            return Extras(self.comparator.isChecked())
        return Extras(self.comparator.isChecked(), self.importance.isChecked(), tuple(self.subgroups.ticked()))
