"""The dialogs that recode the selected attributes."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QLayout, QSpinBox, QTableWidget, QTableWidgetItem, QWidget

from .....core.algorithm import Names
from .....core.data import Dataset
from .....core.data.conversion import as_labels
from .....core.data.dataset import number_text
from .....core.data.units import split_unit, units_differ
from .....core.errors import InputError, listed
from .....core.preprocess import Bands, ConvertUnit, IcdChapters, Prefix, Recode, Rename, icd
from .....core.preprocess.recode import Recoding
from .....core.preprocess.unit_conversion import CONVERSIONS
from .....core.report.edit_previews import column_summary, first_rows, label_counts, value_rows
from .....core.tolerance import Profile
from ....session import Session
from ....widgets.basic import button, column, configured, form, label, row, select
from ....widgets.numbers import read_number, read_numbers
from ....widgets.tables import Cells, Grid
from .base import EditDialog

_MOST_LABELS = 2_000
_NEW_LABEL = 2
"""The column in which new labels are typed."""


class RecodingDialog[Made: Recoding](EditDialog[Made]):
    def __init__(self, parent: QWidget, session: Session, title: str, names: Names) -> None:
        super().__init__(parent, session, title)
        self.names = names
        self.new_name = self.line("New attribute", hint="none: change it in place")
        self.grid = Grid("Preview")

    def lay_out_beside_preview(self, fields: QLayout, stretch: int = 1) -> None:
        left = column(label(listed(self.names), "heading", wrap=True), (fields, 1))
        if len(self.names) == 1:
            left.addLayout(form(("New attribute", self.new_name)))
        self.grid.setMinimumWidth(72 * self.fontMetrics().averageCharWidth())
        self.lay_out(row((left, stretch), (self.grid, 1)), width=130, lines=28)

    def shared(self) -> dict[str, Any]:
        """The settings that every recoding has."""
        return {"attributes": self.names, "new_name": self.new_name.text().strip()}

    def preview(self, edit: Made, after: Dataset) -> str:
        name = edit.creates or self.names[0]
        is_coded = after.attribute(name).is_coded
        table = label_counts(after, name) if is_coded else first_rows(self.data, self.names[:1], after, name)
        self.grid.show_cells(Cells.of_table(table))
        return f"{name}: {column_summary(after, name)}"

    def show_failure(self, error: Exception) -> None:
        self.grid.clear()
        super().show_failure(error)


class MergeDialog(RecodingDialog[Recode]):
    def __init__(self, parent: QWidget, session: Session, names: Names) -> None:
        rows = value_rows(session.edited, names, _MOST_LABELS)
        if rows is None:
            raise InputError("There are too many values to list. Group them first, or cut them into bands.")
        super().__init__(parent, session, Recode.title, names)
        self._labels = list(rows)
        self.table = configured(QTableWidget(len(rows), 3), accessibleName="Labels", tabKeyNavigation=False)
        self.table.setHorizontalHeaderLabels(["Label", "Rows", "New label"])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.table.verticalHeader().hide()
        for line, (text, count) in enumerate(rows.items()):
            for at, shown in enumerate([text, f"{count:,}", ""]):
                item = QTableWidgetItem(shown)
                if at != _NEW_LABEL:
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                self.table.setItem(line, at, item)
        self.table.itemChanged.connect(self.changed)
        self.merged = self.line("Label for the selected", hint="new label")
        self.merge_button = button("Give it to the selected", self._merge)
        self.others = self.line("All other labels", hint="stay as they are")
        fields = column((self.table, 1), row(self.merged, self.merge_button), form(("All other labels", self.others)))
        self.lay_out_beside_preview(fields, stretch=2)

    def _new_label(self, line: int) -> QTableWidgetItem:
        item = self.table.item(line, _NEW_LABEL)
        assert item is not None
        return item

    def _merge(self) -> None:
        with QSignalBlocker(self.table):
            for index in self.table.selectedIndexes():
                self._new_label(index.row()).setText(self.merged.text())
        self.table.clearSelection()
        self.try_out()

    def edit(self) -> Recode:
        typed = {text: self._new_label(line).text().strip() for line, text in enumerate(self._labels)}
        changes = {old: new for old, new in typed.items() if new}
        if not changes:
            raise InputError("Type a new label beside each one to change. Those with the same new label are merged.")
        others = self.others.text().strip()
        return Recode(old=tuple(changes), to=tuple(changes.values()), others=others, **self.shared())


class PrefixDialog(RecodingDialog[Prefix]):
    def __init__(self, parent: QWidget, session: Session, names: Names) -> None:
        super().__init__(parent, session, Prefix.title, names)
        self.length = configured(QSpinBox(minimum=1, value=Prefix().length), accessibleName="Characters to keep")
        self.length.valueChanged.connect(self.changed)
        self.lay_out_beside_preview(form(("Characters to keep", self.length)))

    def edit(self) -> Prefix:
        return Prefix(length=self.length.value(), **self.shared())


class IcdDialog(RecodingDialog[IcdChapters]):
    def __init__(self, parent: QWidget, session: Session, names: Names) -> None:
        super().__init__(parent, session, IcdChapters.title, names)
        self.version = self.choice("Version", {"9": "ICD-9", "10": "ICD-10"})
        labels, _ = as_labels(self.data.attribute(names[0]), self.data.column(names[0]))
        select(self.version, icd.likely_version(labels))
        self.lay_out_beside_preview(form(("Version", self.version)))

    def edit(self) -> IcdChapters:
        return IcdChapters(version=self.version.currentData(), **self.shared())


class BandsDialog(RecodingDialog[Bands]):
    def __init__(self, parent: QWidget, session: Session, names: Names) -> None:
        super().__init__(parent, session, Bands.title, names)
        self.cuts = self.line("Cut-offs", hint="40; 65")
        self.labels = self.line("Labels", hint="optional: low; middle; high")
        self.lay_out_beside_preview(form(("Cut-offs", self.cuts), ("Labels", self.labels)))

    def edit(self) -> Bands:
        cuts = tuple(map(number_text, sorted(set(read_numbers(self.cuts.text())))))
        if not cuts:
            raise InputError(
                "Type the cut-offs, with semicolons between. A value that equals one is in the band above."
            )
        labels = tuple(text.strip() for text in self.labels.text().split(";") if text.strip())
        return Bands(cuts=cuts, labels=labels, **self.shared())


class UnitDialog(RecodingDialog[ConvertUnit]):
    def __init__(self, parent: QWidget, session: Session, names: Names) -> None:
        super().__init__(parent, session, ConvertUnit.title, names)
        unit = self.data.attribute(names[0]).unit
        offered: dict[object, str] = {
            at: f"{each.substance}: {each.old} to {each.new}".removeprefix(": ")
            for at, each in enumerate(CONVERSIONS)
            if not units_differ(unit, each.old)
        }
        self.conversion = self.choice("Conversion", {-1: "By a factor of my own", **offered})
        self.old = self.line("From", unit)
        self.to = self.line("To")
        self.factor = self.line("Multiply by")
        self.offset = self.line("Then add", "0")
        self._own = {"From": self.old, "To": self.to, "Multiply by": self.factor, "Then add": self.offset}
        self._fields = form(("Conversion", self.conversion), *self._own.items())
        self.conversion.currentIndexChanged.connect(self._fold)
        self.lay_out_beside_preview(self._fields)

    def _fold(self) -> None:
        for field in self._own.values():
            self._fields.setRowVisible(field, self.conversion.currentData() < 0)

    def edit(self) -> ConvertUnit:
        if (at := self.conversion.currentData()) >= 0:
            chosen = CONVERSIONS[at]
            return ConvertUnit(old=chosen.old, to=chosen.new, substance=chosen.substance, **self.shared())
        if not all(field.text().strip() for field in self._own.values()):
            raise InputError("Choose a conversion, or give both units and the factor.")
        return ConvertUnit(
            old=self.old.text().strip(),
            to=self.to.text().strip(),
            factor=read_number(self.factor.text()),
            offset=read_number(self.offset.text()),
            **self.shared(),
        )

    def _outdated_tolerances(self, edit: ConvertUnit) -> list[str]:
        return [] if edit.creates else [name for name in self.names if self.session.project.profile.get(name)]

    def preview(self, edit: ConvertUnit, after: Dataset) -> str:
        sentence = super().preview(edit, after)
        if outdated := self._outdated_tolerances(edit):
            return f"{sentence} The tolerance of {listed(outdated)} is in the old unit, and will be cleared."
        return sentence

    def commit(self, edit: ConvertUnit) -> None:
        project = self.session.project
        if outdated := self._outdated_tolerances(edit):
            kept = tuple(each for each in project.profile.tolerances if each.attribute not in outdated)
            self.session.set_profile(Profile(kept, project.profile.rule), project.suggested)
        super().commit(edit)
        for name in () if edit.creates else self.names:  # A heading must not go on naming the old unit.
            stem, unit = split_unit(name)
            if unit and (new := f"{stem} ({edit.to})") not in self.session.data.positions:
                self.session.add_step(Rename(attributes=(name,), to=new))
