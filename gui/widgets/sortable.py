"""A table that is sorted by a click on a heading, and whose CSV can hold plain numbers."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt

from ...core.report.sorting import sorted_by
from ...core.report.table import Table
from ..services import Services
from .tables import Cells, TableView

_MOST_COLUMNS_UNWRAPPED = 6
_HEADING_LINE = 12
"""In characters."""
_LONGEST_NAME = 22
"""In characters. In a table wider than the window, one long name must not crowd out the figures."""


class SortableTable(TableView):
    """It keeps its order and its place when its contents are renewed."""

    def __init__(self, services: Services, name: str, placeholder: str) -> None:
        super().__init__(services, name)
        self._given = Table(placeholder, (), ())
        self._shown = self._given
        self._numbers: Callable[[], Table] | None = None
        self._footer_rows = 0
        self._order: tuple[str, bool] | None = None
        """The heading that the rows are sorted by, and whether downwards."""
        self.title.setText(placeholder)
        self.grid.horizontalHeader().setToolTip("Click a heading to sort")
        self.grid.horizontalHeader().sectionClicked.connect(self._sort)

    @property
    def table(self) -> Table:
        return self._shown

    def show_sortable(self, table: Table, numbers: Callable[[], Table] | None = None, footer_rows: int = 0) -> None:
        """`numbers` makes what is exported as CSV or TSV. The last `footer_rows` stay last."""
        self._given = table
        self._numbers = numbers
        self._footer_rows = footer_rows
        self._show_in_order()

    def _sort(self, column: int) -> None:
        """Upwards, then downwards, and then as it was given."""
        name = self._given.header[column]
        self._order = None if self._order == (name, True) else (name, self._order == (name, False))
        self._show_in_order()

    def _show_in_order(self) -> None:
        table = self._given
        name, descending = self._order or ("", False)
        column = table.header.index(name) if name in table.header else -1
        if column >= 0:
            body_rows = len(table.rows) - self._footer_rows
            body = sorted_by(replace(table, rows=table.rows[:body_rows]), column, descending)
            table = replace(table, rows=[*body.rows, *table.rows[body_rows:]])
        self._shown = table
        cells = Cells.of_table(table)
        if len(table.header) > _MOST_COLUMNS_UNWRAPPED:
            cells.header = [textwrap.fill(each, _HEADING_LINE, break_long_words=False) for each in table.header]
        places = {bar: bar.value() for bar in (self.grid.horizontalScrollBar(), self.grid.verticalScrollBar())}
        self.show_cells(table.title, cells)
        header = self.grid.horizontalHeader()
        if header.length() > self.window().width():
            widest = _LONGEST_NAME * self.fontMetrics().averageCharWidth()
            header.resizeSection(0, min(header.sectionSize(0), widest))
        header.setSortIndicatorShown(column >= 0)
        header.setSortIndicator(column, Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder)
        self.grid.updateGeometries()  # The scroll bars take their new ranges now, not when next painted.
        for bar, place in places.items():
            bar.setValue(place)

    def saver(self, path: Path) -> Callable[[], None]:
        numbers = self._numbers
        if numbers is None or path.suffix.lower() == ".tex":
            return super().saver(path)
        return lambda: numbers().save(path)
