"""A field for a formula, which inserts names and functions, and marks the place of an error."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFontDatabase, QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QTextEdit, QWidget

from .....core.data import Dataset
from .....core.errors import explain, quoted
from .....core.preprocess.formula import FormulaError, name_in_formula
from .....core.preprocess.formula.functions import FUNCTIONS
from ....widgets.basic import column, combo, configured, row

_MARK = QColor(220, 50, 47, 110)
"""Translucent, so that it shows in both themes."""


class _Editor(QPlainTextEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.ignore()  # It goes on to the dialog's default button.
        else:
            super().keyPressEvent(event)


class FormulaField(QWidget):
    changed = Signal()

    def __init__(self, data: Dataset, hint: str) -> None:
        super().__init__()
        self.editor = configured(_Editor(placeholderText=hint, tabChangesFocus=True), accessibleName="Formula")
        self.editor.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.editor.setFixedHeight(3 * self.fontMetrics().height() + 12)
        names = {name_in_formula(name): name for name in data.positions}
        calls = {f"{name}(": f"{name}({each.arguments}): {each.help}" for name, each in FUNCTIONS.items()}
        self.names = combo("Insert an attribute", {"": "Insert an attribute…", **names})
        self.functions = combo("Insert a function", {"": "Insert a function…", **calls})
        self.functions.view().setMinimumWidth(self.functions.view().sizeHintForColumn(0) + 24)
        for menu in (self.names, self.functions):
            menu.activated.connect(lambda _, menu=menu: self._insert(menu))
        self.setLayout(column(self.editor, row(self.names, self.functions)))
        self.setFocusProxy(self.editor)
        self.editor.textChanged.connect(lambda: self.editor.setExtraSelections([]))
        self.editor.textChanged.connect(self.changed)

    @property
    def text(self) -> str:
        return self.editor.toPlainText().rstrip()

    def _insert(self, menu: QComboBox) -> None:
        self.editor.insertPlainText(menu.currentData())
        menu.setCurrentIndex(0)
        self.editor.setFocus()

    def explained(self, error: Exception) -> str:
        """The error's message. If it has a place in this formula, that is marked."""
        if not isinstance(error, FormulaError):
            return str(explain(error))
        if error.formula != self.text:
            return error.reason
        cursor = self.editor.textCursor()
        # Qt counts a character beyond the first 65,536 twice.
        start, end = (len(error.formula[:at].encode("utf-16-le")) // 2 for at in (error.start, error.end))
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        look = QTextCharFormat()
        look.setBackground(_MARK)
        mark = QTextEdit.ExtraSelection()
        mark.cursor = cursor
        mark.format = look
        self.editor.setExtraSelections([mark])
        return f"At character {error.start + 1}, {quoted(error.formula[error.start : error.end], 30)}: {error.reason}"
