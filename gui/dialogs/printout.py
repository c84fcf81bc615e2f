"""A model, written out for reading."""

from functools import partial

from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from ...core.evaluate import Model
from ...core.io.files import write_text
from ...core.report.printout import printout
from ..jobs import Job
from ..services import Services
from ..widgets.basic import button, column, configured, row
from . import choose

_MOST_ROWS_SHOWN = 200


class PrintoutDialog(QDialog):
    def __init__(self, parent: QWidget, services: Services, name: str, model: Model) -> None:
        super().__init__(parent)
        configured(self, windowTitle=f"What was learned: {name}")
        self._services = services
        self._model = model
        self.text = configured(QPlainTextEdit(readOnly=True, tabChangesFocus=True), accessibleName="Printout")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        copy = button("Copy", lambda: QGuiApplication.clipboard().setText(self.text.toPlainText()))
        self.save_button = button("Save in full…", self._save)
        buttons = row(copy, self.save_button, None, button("Close", self.reject))
        self.setLayout(column((self.text, 1), buttons, margin=12))
        self.resize(860, 560)
        self.finished.connect(self.deleteLater)

    def _save(self) -> None:
        model = self._model
        if path := choose.file_to_save(self, "Save the printout", "model", {"Text": "txt"}):
            self._services.write(path, lambda: write_text(path, printout(model) + "\n"))


def show_printout(parent: QWidget, services: Services, name: str, model: Model) -> None:
    def show(text: str) -> None:
        dialog = PrintoutDialog(parent, services, name, model)
        dialog.text.setPlainText(text)
        dialog.open()

    services.jobs.submit(Job("Writing the model out", partial(printout, model, _MOST_ROWS_SHOWN), show))
