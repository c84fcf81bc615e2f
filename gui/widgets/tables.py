"""Tables that fetch only the cells in view, and can be copied and exported."""

from collections.abc import Callable, Sequence
from functools import partial
from heapq import nlargest
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from ...core.data import Dataset, Kind
from ...core.report.table import Table
from ..dialogs import choose
from ..services import Services
from .basic import button, column, configured, label, row

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()

# Plain numbers, because views ask for many roles of each cell and enums compare slowly.
_DISPLAY, _ALIGNMENT = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.TextAlignmentRole.value
_LEFT, _RIGHT = (
    (side | Qt.AlignmentFlag.AlignVCenter).value for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_MOST_COPIED = 200_000
_MOST_FITTED = 60


class Cells(QAbstractTableModel):
    def __init__(
        self,
        header: Sequence[str],
        rows: int,
        cell: Callable[[int, int], str],
        text_columns: Sequence[int] = (0,),
        row_name: Callable[[int], str] | None = None,
    ) -> None:
        super().__init__()
        self.header, self.rows, self.cell, self.row_name = header, rows, cell, row_name
        self.text_columns = set(text_columns)

    @classmethod
    def of_data(cls, data: Dataset) -> "Cells":
        attributes, weighted = data.attributes, data.is_weighted

        def cell(row: int, at: int) -> str:
            return (
                attributes[at].text(data.storage.column(at)[row])[:200]
                if at < len(attributes)
                else f"{data.weights[row]:g}"
            )

        header = [attribute.name for attribute in attributes] + (["(weight)"] if weighted else [])
        text_columns = [at for at, attribute in enumerate(attributes) if attribute.kind is not Kind.NUMERIC]
        return cls(header, len(data), cell, text_columns, lambda row: str(data.row_ids[row]))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.header)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.cell(index.row(), index.column())
        return self._alignment(index.column()) if role == _ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return (
                self.header[section]
                if orientation == Qt.Orientation.Horizontal
                else self.row_name and self.row_name(section)
            )
        return self._alignment(section) if role == _ALIGNMENT and orientation == Qt.Orientation.Horizontal else None

    def _alignment(self, at: int) -> int:
        return _LEFT if at in self.text_columns else _RIGHT


class Grid(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        configured(self, accessibleName=name, alternatingRowColors=True, tabKeyNavigation=False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setHighlightSections(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.cells = Cells((), 0, lambda row, at: "")

    def show_cells(self, cells: Cells, sample_rows: int = 30) -> None:
        self.setModel(cells)
        self.cells = cells
        self.verticalHeader().setVisible(cells.row_name is not None)
        # Measured here, because Qt's own fitting asks a Python model for every role of every cell.
        measure = self.fontMetrics().horizontalAdvance
        for at, name in enumerate(cells.header[:_MOST_FITTED]):
            texts = (cells.cell(line, at) for line in range(min(cells.rows, sample_rows)))
            widest = max(map(measure, [name, *nlargest(10, set(texts), key=len)]))
            self.setColumnWidth(at, min(widest, 46 * measure("n")) + 18)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and (selection := self.selectionModel().selection()):
            block = selection.first()
            columns = range(block.left(), block.right() + 1)
            lines = range(block.top(), block.bottom() + 1)[: _MOST_COPIED // len(columns)]
            rows = [[self.cells.cell(line, at) for at in columns] for line in lines]
            QGuiApplication.clipboard().setText(Table("", [self.cells.header[at] for at in columns], rows).csv("\t"))
        else:
            super().keyPressEvent(event)


class TableView(QWidget):
    """A titled table."""

    def __init__(self, services: Services, name: str) -> None:
        super().__init__()
        self._services = services
        self._make: Callable[[], Table] = partial(Table, name, (), ())
        self.grid, self.title = Grid(name), label(name, "heading", wrap=True)
        self.tools = row((self.title, 1), button("Copy", self.copy, "quiet"), button("Export…", self.export, "quiet"))
        self.setLayout(column(self.tools, (self.grid, 1)))

    @property
    def table(self) -> Table:
        return self._make()

    def show_table(self, table: Table) -> None:
        cells = Cells(table.header, len(table.rows), lambda line, at: table.rows[line][at], table.text_columns)
        self.show_cells(table.title, cells)

    def show_cells(self, title: str, cells: Cells, sample_rows: int = 200) -> None:
        def make() -> Table:
            rows = [[cells.cell(line, at) for at in range(len(cells.header))] for line in range(cells.rows)]
            return Table(title, cells.header, rows, list(cells.text_columns))

        self._make = make
        self.title.setText(title)
        self.grid.show_cells(cells, sample_rows)

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(self.table.csv("\t"))

    def export(self) -> None:
        if path := choose.file_to_save(self, "Export table", "table", {"CSV": "csv", "TSV": "tsv", "LaTeX": "tex"}):
            self._services.write(path, partial(self.table.save, path))
