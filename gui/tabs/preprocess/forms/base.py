"""What the dialogs for edits share: the preview that follows the form, and the button that adds the step."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QLayout, QLineEdit, QWidget

from .....core.data import Dataset
from .....core.errors import InputError, explain
from .....core.preprocess import Edit
from .....core.preprocess.kinship import set_aside_by_edits
from ....session import Session
from ....widgets.basic import Notice, button, column, combo, configured, label, row

_PAUSE = 200
"""In milliseconds. The preview waits until typing has stopped for so long."""


class EditDialog[Made: Edit](QDialog):
    """A subclass makes its fields, calls `lay_out`, and says what `edit` they hold and how to `preview` it."""

    def __init__(self, parent: QWidget, session: Session, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.session = session
        self.data = session.edited
        self.notice = Notice()
        self.scope = label(look="muted", wrap=True)
        self.add_button = button("Add the step", self._add, "primary")
        self.add_button.setDefault(True)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE)
        self._timer.timeout.connect(self.try_out)
        self.finished.connect(self._timer.stop)
        self.finished.connect(self.deleteLater)

    def edit(self) -> Made:
        """What the form holds. Raises InputError if it is unfinished."""
        raise NotImplementedError

    def preview(self, edit: Made, after: Dataset) -> str:
        """Show what the edit would do, and return a sentence on it."""
        raise NotImplementedError

    def show_failure(self, error: Exception) -> None:
        self.notice.say(str(explain(error)), "caution")

    def commit(self, edit: Made) -> None:
        self.session.add_step(edit)

    def lay_out(self, body: QLayout, width: int = 80, lines: int = 0) -> None:
        """The size is in characters and lines of text, so that it follows the font."""
        closing = row((self.scope, 1), button("Cancel", self.reject), self.add_button)
        self.setLayout(column((body, 1), self.notice, closing, margin=12))
        self.resize(width * self.fontMetrics().averageCharWidth(), lines * self.fontMetrics().height())
        self.try_out()

    def changed(self) -> None:
        self._timer.start()

    def line(self, name: str, text: str = "", hint: str = "") -> QLineEdit:
        field = configured(QLineEdit(text, placeholderText=hint), accessibleName=name)
        field.textChanged.connect(self.changed)
        return field

    def choice(self, name: str, choices: dict[object, str]) -> QComboBox:
        field = combo(name, choices)
        field.currentIndexChanged.connect(self.changed)
        return field

    def tick_box(self, text: str, ticked: bool) -> QCheckBox:
        field = QCheckBox(text)
        field.setChecked(ticked)
        field.toggled.connect(self.changed)
        return field

    def try_out(self) -> Made | None:
        """Preview the edit on all the rows, and return it if it can be made."""
        self._timer.stop()
        try:
            edit = self.edit()
            setup = self.session.project.setup
            setup = replace(setup, history=(*setup.history, edit))
            after = setup.settled(edit.apply(self.data))
            sentence = self.preview(edit, after)
        except (InputError, MemoryError) as error:
            self.show_failure(error)
            return None
        reason = set_aside_by_edits(after, setup.edits).get(edit.creates or "", "")
        self.notice.say(f"{sentence} {reason}".strip())
        self.scope.setText(edit.scope.value)
        return edit

    def _add(self) -> None:
        if edit := self.try_out():
            self.commit(edit)
            self.accept()
