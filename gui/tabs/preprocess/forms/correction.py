"""Correcting one cell."""

from PySide6.QtWidgets import QWidget

from .....core.data import Dataset, Kind
from .....core.data.dataset import number_text
from .....core.preprocess import Correct
from .....core.preprocess.correction import MISSING
from ....session import Session
from ....widgets.basic import column, form, label
from ....widgets.numbers import localised, read_number
from .base import EditDialog


class CorrectionDialog(EditDialog[Correct]):
    def __init__(self, parent: QWidget, session: Session, name: str, position: int) -> None:
        super().__init__(parent, session, Correct.title)
        self._attribute = self.data.attribute(name)
        self._row = int(self.data.row_ids[position])
        value = self.data.column(name)[position]
        self._was = self._attribute.text(value, MISSING)
        is_number = self._attribute.kind is Kind.NUMERIC and self._was != MISSING
        self.value = self.line("New value", localised(value) if is_number else self._was, "empty for missing")
        self.reason = self.line("Reason", hint="optional, for the record")
        heading = label(f"{name}, row {self._row}", "heading", wrap=True)
        self.lay_out(column(heading, form(("New value", self.value), ("Reason", self.reason)), None), lines=12)
        self.value.selectAll()

    def edit(self) -> Correct:
        text = self.value.text().strip() or MISSING
        if self._attribute.kind is Kind.NUMERIC and text != MISSING:
            text = number_text(read_number(text))
        name = self._attribute.name
        return Correct(attributes=(name,), row=self._row, was=self._was, to=text, reason=self.reason.text().strip())

    def preview(self, edit: Correct, after: Dataset) -> str:
        new_labels = set(after.attribute(self._attribute.name).labels) - set(self._attribute.labels)
        remark = " That is a new label." if self._attribute.kind is Kind.NOMINAL and new_labels else ""
        return f"{edit.in_words()}.{remark} The file itself is not altered."

    def commit(self, edit: Correct) -> None:
        if edit.to != edit.was:
            super().commit(edit)
