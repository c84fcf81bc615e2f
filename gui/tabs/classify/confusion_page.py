"""The whole confusion matrix, as a picture and as numbers."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QWidget

from ....core.arrays import Floats
from ....core.report.confusions import whole_matrix
from ....core.report.figures.confusion import draw_confusion
from ...services import Services
from ...widgets.basic import column
from ...widgets.plot import PlotView
from ...widgets.tables import TableView


class ConfusionPage(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self.plot = PlotView(services, "Confusion matrix")
        self.table = TableView(services, "Confusion matrix")
        self.as_table = QCheckBox("Show as a table")
        self.setLayout(column((self.plot, 1), (self.table, 1), self.as_table, margin=4))
        self.table.hide()
        self.as_table.toggled.connect(self._switch)
        self._make_table = partial(whole_matrix, (), np.zeros((0, 0)))

    def show_counts(self, labels: Sequence[str], counts: Floats) -> None:
        self.plot.show_drawing(partial(draw_confusion, labels=labels, counts=counts))
        self._make_table = partial(whole_matrix, labels, counts)
        self._switch(self.as_table.isChecked())

    def _switch(self, as_table: bool) -> None:
        if as_table:
            self.table.show_table(self._make_table())
        self.table.setVisible(as_table)
        self.plot.setVisible(not as_table)
