"""Showing the log of faults."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from ...core.runtime.log import log_file
from ..widgets.basic import button, column, configured, label, row


class LogDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        configured(self, windowTitle="Log of faults")
        path = log_file()
        content = path.read_text("utf-8", "replace") if path.is_file() else "No fault has been logged."
        self.text = configured(QPlainTextEdit(content, readOnly=True, tabChangesFocus=True), accessibleName="Log")
        self.text.moveCursor(self.text.textCursor().MoveOperation.End)
        about = label(
            f"It holds no patient data, so it can go with a report of a fault. It is kept in {path}", "muted", wrap=True
        )
        copy = button("Copy", lambda: QGuiApplication.clipboard().setText(content))
        self.setLayout(column(about, (self.text, 1), row(copy, None, button("Close", self.reject)), margin=12))
        self.resize(760, 480)
        self.finished.connect(self.deleteLater)
