"""A part of the window that mirrors the session."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ..services import Services
from ..session import Session


class Page(QWidget):
    """It is built when first shown and refreshed only while visible, so a hidden page costs nothing."""

    def __init__(self, session: Session, services: Services) -> None:
        super().__init__()
        self.session, self.services = session, services
        self._built, self._outdated = False, True
        self._shown_data: object = None
        session.changed.connect(self._catch_up)

    def build(self) -> None:
        raise NotImplementedError

    def show_data(self) -> None:
        """Called before `refresh` when the table itself is another."""

    def refresh(self) -> None:
        """Called when anything in the project has changed."""

    def showEvent(self, event: QShowEvent) -> None:
        if not self._built:
            self._built = True
            self.build()
        if self._outdated:
            self._catch_up()

    def _catch_up(self) -> None:
        self._outdated = not self.isVisible()
        if not self._outdated:
            if self._shown_data is not self.session.data:
                self._shown_data = self.session.data
                self.show_data()
            self.refresh()
