"""What to do with an export: the instructions for its tool, and a test file to match."""

from collections.abc import Callable

from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from ..widgets.basic import Notice, button, column, configured, label, row


class ExportedDialog(QDialog):
    def __init__(
        self, parent: QWidget, name: str, notes: list[str], script: str, export_test: Callable[[], None]
    ) -> None:
        super().__init__(parent)
        configured(self, windowTitle=f"Using {name}")
        self.notes = Notice()
        self.notes.say(" ".join(notes))
        self.script = configured(QPlainTextEdit(readOnly=True, tabChangesFocus=True), accessibleName="Instructions")
        self.script.setPlainText(script)
        self.script.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        about = label("Run these in the export's folder. They are in its header too.", "muted", wrap=True)
        copy = button("Copy", lambda: QGuiApplication.clipboard().setText(self.script.toPlainText()))
        self.test_button = button("Export a test file to match…", export_test)
        buttons = row(copy, self.test_button, None, button("Close", self.reject))
        self.setLayout(column(self.notes, about, (self.script, 1), buttons, margin=12))
        self.resize(820, 460)
        self.finished.connect(self.deleteLater)
