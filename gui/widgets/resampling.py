"""Choosing how to test."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from ...core.data import Dataset, Kind
from ...core.evaluate import (
    CrossValidation,
    EachInTurn,
    LatestRows,
    OnTraining,
    PercentageSplit,
    Protocol,
    RowsWhere,
    SeparateFile,
)
from ...core.evaluate.by_column import ByColumn
from ...core.evaluate.subgroups import GROUPS
from ...core.preprocess.formula import name_in_formula, text_in_formula
from .basic import combo, configured, deaf_to_wheel, fill, form, select

# Titles, by the name of the protocol's class.
_RESAMPLING_KINDS = {CrossValidation.__name__: "Cross-validation", PercentageSplit.__name__: "Percentage split"}
_OTHER_KINDS = {
    LatestRows.__name__: "Later dates",
    RowsWhere.__name__: "A chosen site or group",
    EachInTurn.__name__: "Each site in turn",
    SeparateFile.__name__: "Separate test file",
    OnTraining.__name__: "The training rows",
}
_UNCHOSEN = {"": "Choose…"}
_MOST_COLUMNS_LISTED = 2000
"""Word counts have tens of thousands, and filling a list with them would hold the window up."""


def dividing_columns(data: Dataset) -> list[str]:
    """Those to offer as a site, date or subgroup."""
    roles = (data.roles.outcome, data.roles.patient)
    return [each.name for each in data.attributes[:_MOST_COLUMNS_LISTED] if each.name not in roles]


class ProtocolForm(QWidget):
    edited = Signal()

    def __init__(self, resampling_only: bool = False) -> None:
        super().__init__()
        kinds = _RESAMPLING_KINDS if resampling_only else _RESAMPLING_KINDS | _OTHER_KINDS
        self.kind = combo("Test by", kinds)
        self.folds = QSpinBox(minimum=2, maximum=10_000, value=10)
        self.percent = QSpinBox(minimum=1, maximum=99, value=75, suffix="%")
        self.repeats = QSpinBox(minimum=1, maximum=1000)
        self.seed = QSpinBox(maximum=2**31 - 1, value=1)
        self.column = combo("Column", _UNCHOSEN)
        self.site = combo("Value to test on", _UNCHOSEN)
        self.condition = configured(QLineEdit(), accessibleName="Condition", placeholderText="site == 'B'")
        self._data: Dataset | None = None
        self._is_brief = False
        self.rows = form(
            ("Test by", self.kind),
            ("Column", self.column),
            ("Test on", self.site),
            ("Condition", self.condition),
            ("Folds", self.folds),
            ("Train on", self.percent),
            ("Repeats", self.repeats),
            ("Seed", self.seed),
        )
        self.setLayout(self.rows)
        self.kind.currentIndexChanged.connect(self._changed)
        for field in (self.folds, self.percent, self.repeats, self.seed):
            deaf_to_wheel(field).valueChanged.connect(self._changed)
        self.column.currentIndexChanged.connect(self._list_sites)
        self.column.currentIndexChanged.connect(self._changed)
        self.site.activated.connect(self._write_condition)
        self.condition.textEdited.connect(self._changed)
        self._show_what_applies()

    def show_data(self, data: Dataset) -> None:
        """Offer its columns to test by."""
        self._data = data
        chosen = self.column.currentData()
        fill(self.column, _UNCHOSEN | {name: name for name in dividing_columns(data)})
        self._list_sites()
        self._show_column(chosen)

    def set_brief(self, brief: bool) -> None:
        """Fold the repeats and the seed away."""
        self._is_brief = brief
        self._show_what_applies()

    def _show_column(self, name: str) -> None:
        if name != self.column.currentData():
            select(self.column, name if self.column.findData(name) >= 0 else "")
            self._list_sites()

    def _list_sites(self) -> None:
        """The chosen column's values, each with the condition that picks its rows."""
        conditions = dict(_UNCHOSEN)
        if self._data is not None and (name := self.column.currentData()):
            attribute = self._data.attribute(name)
            values = np.unique(self._data.column(name))
            for value in values[~np.isnan(values)][: GROUPS.most]:
                text = attribute.text(value)
                written = text if attribute.kind is Kind.NUMERIC else text_in_formula(text)
                conditions[f"{name_in_formula(name)} == {written}"] = text
        fill(self.site, conditions)

    def _write_condition(self) -> None:
        self.condition.setText(self.site.currentData())
        self._changed()

    def protocol(self, test_path: str = "") -> Protocol:
        """What the form holds. `test_path` is used only for a separate test file."""
        kind = self.kind.currentData()
        if kind == CrossValidation.__name__:
            return CrossValidation(self.folds.value(), self.repeats.value())
        if kind == PercentageSplit.__name__:
            return PercentageSplit(self.percent.value(), self.repeats.value())
        if kind == LatestRows.__name__:
            return LatestRows(self.column.currentData(), self.percent.value())
        if kind == RowsWhere.__name__:
            return RowsWhere(self.condition.text())
        if kind == EachInTurn.__name__:
            return EachInTurn(self.column.currentData())
        if kind == SeparateFile.__name__:
            return SeparateFile(test_path)
        return OnTraining()

    def set_protocol(self, protocol: Protocol, seed: int) -> None:
        """Show these settings, without a signal."""
        select(self.kind, type(protocol).__name__)
        if isinstance(protocol, CrossValidation):
            _show_value(self.folds, protocol.folds)
            _show_value(self.repeats, protocol.repeats)
        elif isinstance(protocol, PercentageSplit):
            _show_value(self.percent, round(protocol.percent))
            _show_value(self.repeats, protocol.repeats)
        elif isinstance(protocol, LatestRows):
            _show_value(self.percent, round(protocol.percent))
            self._show_column(protocol.column)
        elif isinstance(protocol, EachInTurn):
            self._show_column(protocol.column)
        elif isinstance(protocol, RowsWhere) and self.condition.text() != protocol.condition:
            self.condition.setText(protocol.condition)
        _show_value(self.seed, min(seed, self.seed.maximum()))
        self._show_what_applies()

    def _changed(self) -> None:
        self._show_what_applies()
        self.edited.emit()

    def _show_what_applies(self) -> None:
        protocol = self.protocol()
        select(self.site, self.condition.text() if self.site.findData(self.condition.text()) >= 0 else "")
        self.rows.setRowVisible(self.folds, isinstance(protocol, CrossValidation))
        self.rows.setRowVisible(self.percent, isinstance(protocol, PercentageSplit | LatestRows))
        self.rows.setRowVisible(self.column, isinstance(protocol, ByColumn))
        self.rows.setRowVisible(self.site, isinstance(protocol, RowsWhere))
        self.rows.setRowVisible(self.condition, isinstance(protocol, RowsWhere))
        can_repeat = isinstance(protocol, CrossValidation | PercentageSplit)
        self.rows.setRowVisible(self.repeats, can_repeat and not self._is_brief)
        self.rows.setRowVisible(self.seed, not self._is_brief)


def _show_value(field: QSpinBox, value: int) -> None:
    if field.value() != value:  # Setting it anyway would disturb a user who is typing in it.
        with QSignalBlocker(field):
            field.setValue(value)
