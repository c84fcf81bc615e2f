"""The rows, to sort, search and correct."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLineEdit

from ....core.arrays import Ints
from ....core.errors import InputError, counted
from ....core.preprocess.browsing import search, sorted_rows
from ....core.preprocess.formula import FormulaError
from ...widgets.basic import button, column, configured, label, row
from ...widgets.page import Page
from ...widgets.tables import Cells, Grid
from .forms.correction import CorrectionDialog

_PAUSE = 250
"""In milliseconds. A search waits until typing has stopped for so long."""


class RowsPage(Page):
    def build(self) -> None:
        hint = "Search for a value, or by a condition such as age > 100"
        self.search = configured(QLineEdit(placeholderText=hint, clearButtonEnabled=True), accessibleName="Search")
        self.count = label(look="muted", wrap=True)
        self.correct_button = button("Correct the cell…", self._correct)
        self.grid = Grid("Rows")
        self._rows: Ints = np.arange(0)
        self._order: tuple[str, bool] | None = None
        """The attribute that the rows are sorted by, and whether downwards."""
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE)
        self.setLayout(column(row((self.search, 1), (self.count, 1), self.correct_button), (self.grid, 1), margin=4))
        self._timer.timeout.connect(self._show_rows)
        self.search.textChanged.connect(lambda: self._timer.start())
        self.search.returnPressed.connect(self._show_rows)
        self.grid.horizontalHeader().sectionClicked.connect(self._sort)
        self.grid.doubleClicked.connect(self._correct)

    def show_data(self) -> None:
        """It stays where it was scrolled to, so that one cell after another can be corrected."""
        scrolled = self.grid.verticalScrollBar().value()
        self._show_rows()
        self.grid.verticalScrollBar().setValue(scrolled)

    def _show_rows(self) -> None:
        self._timer.stop()
        data = self.session.data
        try:
            self._rows = search(data, self.search.text())
            found = f"{len(self._rows):,} of " if self.search.text().strip() else ""
            self.count.setText(f"{found}{counted(len(data), 'row')}. Click a heading to sort.")
        except InputError as error:
            self._rows = np.arange(0)
            self.count.setText(error.reason if isinstance(error, FormulaError) else str(error))
        sorted_column = -1
        direction = Qt.SortOrder.AscendingOrder
        if self._order and self._order[0] in data.positions:
            name, descending = self._order
            self._rows = sorted_rows(data, self._rows, name, descending)
            sorted_column = data.index(name)
            direction = Qt.SortOrder.DescendingOrder if descending else direction
        across = self.grid.horizontalScrollBar().value()
        self.grid.show_cells(Cells.of_data(data, self._rows))
        self.grid.horizontalHeader().setSortIndicatorShown(sorted_column >= 0)
        self.grid.horizontalHeader().setSortIndicator(sorted_column, direction)
        self.grid.updateGeometries()  # The scroll bars take their new ranges now, not when next painted.
        self.grid.horizontalScrollBar().setValue(across)

    def _name_at(self, at: int) -> str | None:
        """None for the column of weights."""
        attributes = self.session.data.attributes
        return attributes[at].name if 0 <= at < len(attributes) else None

    def _sort(self, at: int) -> None:
        """Upwards, then downwards, and then in the file's order again."""
        name = self._name_at(at)
        self._order = None if name is None or self._order == (name, True) else (name, self._order == (name, False))
        self._show_rows()

    def _correct(self) -> None:
        index = self.grid.currentIndex()
        if (name := self._name_at(index.column())) is None:
            self.services.said.emit("Click the cell to correct first.", "info")
        else:
            CorrectionDialog(self, self.session, name, int(self._rows[index.row()])).open()
