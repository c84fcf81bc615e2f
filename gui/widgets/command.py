"""The command line that repeats a result."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit, QWidget

from ...core.io.shell import IS_WINDOWS
from .basic import button, configured, label, row

_CAPTION = "To repeat in Command Prompt:" if IS_WINDOWS else "To repeat:"


class CommandLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.field = configured(QLineEdit(readOnly=True, maxLength=1_000_000), accessibleName="Command line")
        copy = button("Copy", lambda: QGuiApplication.clipboard().setText(self.field.text()), "quiet")
        self.setLayout(row(label(_CAPTION, "muted"), (self.field, 1), copy))
        self.hide()

    def show_command(self, command: str) -> None:
        self.field.setText(command)
        self.field.setCursorPosition(0)
        self.show()
