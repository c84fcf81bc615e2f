"""Browsing a DGSOT tree."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from ....core.reduce.base import Trace
from ....core.report.table import count
from ...widgets.basic import configured

_NO_PARENT = -1


class TreeBrowser(QTreeWidget):
    """Items are made as their parents are opened."""

    node_selected = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        configured(self, accessibleName="Tree", uniformRowHeights=True, indentation=12)
        self.setHeaderLabels(["Node", "Rows", "Spread"])
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.itemExpanded.connect(self._fill)
        self.currentItemChanged.connect(self._announce)

    def _fill(self, item: QTreeWidgetItem) -> None:
        if not item.childCount():
            self._add_children(item, _node(item))

    def _announce(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.node_selected.emit(_node(item))

    def show_trace(self, trace: Trace | None, root_names: tuple[str, ...] = ()) -> None:
        """`root_names` are the classes, for a tree that has a root for each."""
        self.clear()
        if trace:
            self._trace = trace
            root_count = np.count_nonzero(trace.parent == _NO_PARENT)
            self._root_names = root_names if root_count > 1 else ("all rows",)
            self._add_children(self.invisibleRootItem(), _NO_PARENT)

    def _add_children(self, parent: QTreeWidgetItem, node: int) -> None:
        trace = self._trace
        for child in np.flatnonzero((trace.parent == node) & (trace.weight > 0)).tolist():
            name = self._root_names[child] if node == _NO_PARENT else f"node {child}"
            item = QTreeWidgetItem(parent, [name, count(trace.weight[child]), f"{trace.distortion[child]:.3g}"])
            item.setData(0, Qt.ItemDataRole.UserRole, child)
            has_children = child in trace.parent
            if has_children:
                item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)


def _node(item: QTreeWidgetItem) -> int:
    return int(item.data(0, Qt.ItemDataRole.UserRole))
