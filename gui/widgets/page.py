"""A part of the window that mirrors the session."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ..services import Services
from ..session import Session


class Page(QWidget):
    """It is built when first shown and refreshed only while visible, so a hidden page costs nothing."""

    def __init__(self, session: Session, services: Services) -> None:
        super().__init__()
        self.session = session
        self.services = services
        self._built = False
        self._outdated = True
        self._shown_data: object = None
        session.changed.connect(self._catch_up)

    def build(self) -> None:
        """Create the widgets. Called once, when the page is first shown."""
        raise NotImplementedError

    def show_data(self) -> None:
        """Called before `refresh` when the session has a different table from the one last shown."""

    def refresh(self) -> None:
        """Called when anything in the project has changed."""

    def showEvent(self, event: QShowEvent) -> None:
        if not self._built:
            self._built = True
            self.build()
        if self._outdated:
            self._catch_up()

    def _catch_up(self) -> None:
        if not self.isVisible():
            self._outdated = True
            return
        self._outdated = False
        if self._shown_data is not self.session.data:
            self._shown_data = self.session.data
            self.show_data()
        self.refresh()
