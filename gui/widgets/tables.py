"""Tables that fetch only the cells in view, and can be copied and exported."""

from collections.abc import Callable, Sequence
from functools import partial
from heapq import nlargest
from pathlib import Path
from typing import Any, Self

from PySide6.QtCore import QAbstractTableModel, QItemSelectionRange, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableView, QWidget

from ...core.arrays import Ints
from ...core.data import Dataset, Kind
from ...core.report.table import Table
from ..dialogs import choose
from ..services import Services
from .basic import button, column, configured, label, row

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()

# Plain numbers, because views ask for many roles of each cell and enums compare slowly.
_DISPLAY = Qt.ItemDataRole.DisplayRole.value
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole.value
_LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value
_RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value

_LONGEST_CELL = 200
_MOST_CELLS_COPIED = 200_000
_MOST_COLUMNS_FITTED = 60


class Cells(QAbstractTableModel):
    """A read-only model that calls `cell(row, column)` for each text when it is needed."""

    def __init__(
        self,
        header: Sequence[str],
        rows: int,
        cell: Callable[[int, int], str],
        text_columns: Sequence[int] = (0,),
        row_name: Callable[[int], str] | None = None,
    ) -> None:
        super().__init__()
        self.header = header
        self.rows = rows
        self.cell = cell
        self.shown = cell
        """What is painted. Unlike `cell`, which is also copied and exported, it may give a placeholder."""
        self.row_name = row_name
        self.text_columns = set(text_columns)

    @classmethod
    def of_table(cls, table: Table) -> Cells:
        return cls(table.header, len(table.rows), lambda line, at: table.rows[line][at], table.text_columns)

    @classmethod
    def of_data(cls, data: Dataset, rows: Ints | None = None) -> Cells:
        """Every attribute, and then the weights if there are any. With `rows`, only those and in that order."""
        attributes = data.attributes
        shown = range(len(data)) if rows is None else rows

        def cell(line: int, column_index: int) -> str:
            row = shown[line]
            if column_index == len(attributes):
                return f"{data.weights[row]:g}"
            value = data.storage.column(column_index)[row]
            return attributes[column_index].text(value)[:_LONGEST_CELL]

        header = [attribute.name for attribute in attributes]
        if data.is_weighted:
            header.append("(weight)")
        text_columns = [
            column_index for column_index, attribute in enumerate(attributes) if attribute.kind is not Kind.NUMERIC
        ]
        return cls(header, len(shown), cell, text_columns, row_name=lambda line: str(data.row_ids[shown[line]]))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.header)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.shown(index.row(), index.column())
        return self._alignment(index.column()) if role == _ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        sections = len(self.header) if orientation == Qt.Orientation.Horizontal else self.rows
        if not 0 <= section < sections:  # While a view changes models, Qt asks about the old one's sections.
            return None
        if role == _DISPLAY:
            if orientation == Qt.Orientation.Horizontal:
                return self.header[section]
            return self.row_name(section) if self.row_name else None
        if role == _ALIGNMENT and orientation == Qt.Orientation.Horizontal:
            return self._alignment(section)
        return None

    def _alignment(self, column_index: int) -> int:
        return _LEFT if column_index in self.text_columns else _RIGHT


class Grid(QTableView):
    """A view of `Cells`, whose selection can be copied."""

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        configured(self, accessibleName=name, alternatingRowColors=True, tabKeyNavigation=False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setHighlightSections(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.cells = Cells((), 0, lambda row, column_index: "")

    def show_cells(self, cells: Cells, sample_rows: int = 30) -> None:
        self.setModel(cells)
        self.cells = cells
        self.verticalHeader().setVisible(cells.row_name is not None)
        self._fit_columns(sample_rows)

    def clear(self) -> None:
        self.show_cells(Cells.of_table(Table("", (), ())))

    def _fit_columns(self, sample_rows: int) -> None:
        """Fit the widths to the first rows. Qt's own fitting would ask a Python model for every role of every cell."""
        cells = self.cells
        measure = self.fontMetrics().horizontalAdvance
        for column_index, name in enumerate(cells.header[:_MOST_COLUMNS_FITTED]):
            texts = (cells.cell(line, column_index) for line in range(min(cells.rows, sample_rows)))
            longest_texts = nlargest(10, set(texts), key=len)
            widest = max(map(measure, [*name.split("\n"), *longest_texts]))
            self.setColumnWidth(column_index, min(widest, 46 * measure("n")) + 18)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and (selection := self.selectionModel().selection()):
            self._copy(selection.first())
        else:
            super().keyPressEvent(event)

    def _copy(self, block: QItemSelectionRange) -> None:
        """With its header, and with tabs between the cells, as spreadsheets paste it."""
        columns = range(block.left(), block.right() + 1)
        lines = range(block.top(), block.bottom() + 1)[: _MOST_CELLS_COPIED // len(columns)]
        header = [self.cells.header[column_index].replace("\n", " ") for column_index in columns]
        rows = [[self.cells.cell(line, column_index) for column_index in columns] for line in lines]
        QGuiApplication.clipboard().setText(Table("", header, rows).csv("\t"))


class TableView(QWidget):
    """A titled table."""

    def __init__(self, services: Services, name: str) -> None:
        super().__init__()
        self._services = services
        self._make_table: Callable[[], Table] = partial(Table, name, (), ())
        self.grid = Grid(name)
        self.title = label(name, "heading", wrap=True)
        self._buttons = (button("Copy", self.copy, "quiet"), button("Export…", self.export, "quiet"))
        self._offer_buttons(False)
        self.tools = row((self.title, 1), *self._buttons)
        self.setLayout(column(self.tools, (self.grid, 1)))

    @property
    def table(self) -> Table:
        """All its cells as text. They are fetched only now, because there may be very many."""
        return self._make_table()

    def show_table(self, table: Table) -> None:
        self.show_cells(table.title, Cells.of_table(table))

    def show_cells(self, title: str, cells: Cells, sample_rows: int = 200) -> None:
        def make_table() -> Table:
            rows = [
                [cells.cell(line, column_index) for column_index in range(len(cells.header))]
                for line in range(cells.rows)
            ]
            return Table(title, cells.header, rows, list(cells.text_columns))

        self._make_table = make_table
        self.title.setText(title)
        self.grid.show_cells(cells, sample_rows)
        self._offer_buttons(bool(cells.header))

    def _offer_buttons(self, has_table: bool) -> None:
        for each in self._buttons:
            each.setEnabled(has_table)

    def fit_height(self, most_rows: int = 12) -> Self:
        """Be no taller than the rows need, so that a short table leaves the room to its neighbours."""
        grid = self.grid
        grid.setSizeAdjustPolicy(QTableView.SizeAdjustPolicy.AdjustToContents)
        grid.setMaximumHeight((most_rows + 2) * grid.verticalHeader().defaultSectionSize())
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        return self

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(self.table.csv("\t"))

    def export(self) -> None:
        if path := choose.file_to_save(self, "Export table", "table", {"CSV": "csv", "TSV": "tsv", "LaTeX": "tex"}):
            self._services.write(path, self.saver(path))

    def saver(self, path: Path) -> Callable[[], None]:
        """What writes the table as it now stands, from another thread."""
        return partial(self.table.save, path)
