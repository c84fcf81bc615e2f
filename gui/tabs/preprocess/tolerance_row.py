"""One attribute's tolerance, as a form."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from ....core.data import Attribute, Kind
from ....core.data.units import units_differ
from ....core.errors import InputError
from ....core.tolerance import Tolerance
from ...dialogs.labels import SameLabelsDialog
from ...widgets.basic import button, column, combo, configured, label, restyle, row, select
from ...widgets.numbers import localised, read_number, read_numbers

_DATE_MODES = {"exact": "Exactly equal", "absolute": "± an amount"}
_MODES = {**_DATE_MODES, "percent": "± a percentage", "both": "The greater of both"}


class ToleranceRow(QFrame):
    edited = Signal(object)

    def __init__(self, attribute: Attribute, tolerance: Tolerance) -> None:
        super().__init__()
        self.setProperty("card", True)
        self.attribute = attribute
        self.error = ""
        self._detail = ""
        modes = _DATE_MODES if attribute.kind is Kind.DATE else _MODES
        self.mode = combo(f"{attribute.name}: kind of tolerance", modes)
        self.mode.setMinimumContentsLength(15)
        self.absolute = self._field("amount", 8)
        self.percent = self._field("percent", 8)
        self.unit = self._field("unit", 9)
        self.cutoffs = self._field("cut-offs, with ; between")
        self.note = self._field("the reason for this tolerance")
        self.same_button = button("Labels that count as the same…", self._group_labels)
        self.sentence = label(wrap=True)
        self._percent_sign = label("%")
        self._cutoffs_label = label("Never across")
        amounts = (self.mode, self.absolute, self.unit, self.percent, self._percent_sign)
        top = row((label(attribute.name, "heading", wrap=True), 1), *amounts, self.same_button)
        self.setLayout(
            column(
                top, row(self._cutoffs_label, (self.cutoffs, 2), label("Why"), (self.note, 3)), self.sentence, margin=8
            )
        )
        self.same_button.setVisible(attribute.is_coded)
        self.mode.setVisible(not attribute.is_coded)
        self.controls: list[QWidget] = [
            self.mode, self.absolute, self.unit, self.percent, self.same_button, self.cutoffs, self.note,
        ]  # fmt: skip
        self.mode.currentIndexChanged.connect(self._read)
        self.show_tolerance(tolerance)

    def _field(self, hint: str, width: int | None = None) -> QLineEdit:
        field = configured(QLineEdit(placeholderText=hint), accessibleName=f"{self.attribute.name}: {hint}")
        if width:
            field.setFixedWidth(width * field.fontMetrics().averageCharWidth() + 12)
        field.textEdited.connect(self._read)
        return field

    def show_tolerance(self, tolerance: Tolerance) -> None:
        self.tolerance = replace(tolerance, unit=tolerance.unit or self.attribute.unit)
        self.error = ""
        if tolerance.percent:
            select(self.mode, "both" if tolerance.absolute else "percent")
        else:  # Most people come here to type an amount, so an empty one is offered rather than "exact".
            select(self.mode, "absolute")
        for field, value in ((self.absolute, tolerance.absolute), (self.percent, tolerance.percent)):
            field.setText(localised(value) if value else "")
        self.cutoffs.setText("; ".join(map(localised, tolerance.cutoffs)))
        self.unit.setText(tolerance.unit or self.attribute.unit)
        self.note.setText(tolerance.note)
        self._explain()

    def begin_typing(self) -> None:
        next(
            each for each in (self.absolute, self.percent, self.same_button, self.mode) if not each.isHidden()
        ).setFocus()

    def show_detail(self, detail: str) -> None:
        self._detail = detail
        self._explain()

    def _uses(self, amount: str) -> bool:
        return not self.attribute.is_coded and self.mode.currentData() in (amount, "both")

    def _explain(self) -> None:
        numeric = self.attribute.kind is Kind.NUMERIC
        self.absolute.setVisible(self._uses("absolute"))
        self.percent.setVisible(self._uses("percent"))
        self._percent_sign.setVisible(self._uses("percent"))
        self.unit.setVisible(numeric)
        self.cutoffs.setVisible(numeric)
        self._cutoffs_label.setVisible(numeric)
        sentence = f"{self.tolerance.in_words(self.attribute)} {self._detail}".strip()
        if units_differ(self.tolerance.unit, self.attribute.unit):
            sentence += f" ⚠ The data is in {self.attribute.unit}, and the tolerance is not converted."
        self.sentence.setText(self.error or sentence)
        restyle(self.sentence, "look", "heading" if self.error else "muted")

    def _parsed[Parsed](self, field: QLineEdit, read: Callable[[str], Parsed]) -> Parsed:
        """The field stays marked if reading it fails."""
        restyle(field, "invalid", True)
        value = read(field.text())
        restyle(field, "invalid", False)
        return value

    def _amount(self, name: str, field: QLineEdit) -> float:
        def read(text: str) -> float:
            return read_number(bare) if self._uses(name) and (bare := text.strip("±% ")) else 0.0

        return self._parsed(field, read)

    def _read(self) -> None:
        try:
            absolute = self._amount("absolute", self.absolute)
            percent = self._amount("percent", self.percent)
            cutoffs = tuple(self._parsed(self.cutoffs, read_numbers))
            texts = {"unit": self.unit.text().strip(), "note": self.note.text().strip()}
            self.tolerance = Tolerance(self.attribute.name, absolute, percent, cutoffs, self.tolerance.same, **texts)
            self.error = ""
        except InputError as error:
            self.error = f"⚠ {error}"
        self._explain()
        self.edited.emit(None if self.error else self.tolerance)

    def _group_labels(self) -> None:
        dialog = SameLabelsDialog(self, self.attribute.labels, self.tolerance.same)

        def take() -> None:
            self.tolerance = replace(self.tolerance, same=dialog.same)
            self._read()

        dialog.accepted.connect(take)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
