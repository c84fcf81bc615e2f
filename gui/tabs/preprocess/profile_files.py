"""Loading and saving a profile, and printing its sheet for sign-off."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ....core.advice.cost import Cost
from ....core.report.documents import tolerance_sheet
from ....core.tolerance import Profile
from ...dialogs import choose
from ...printing import PAGE_FORMATS, save_page
from ...services import Services
from ...session import Session


class ProfileFiles:
    def __init__(self, parent: QWidget, session: Session, services: Services, cost: Callable[[], Cost | None]) -> None:
        """`cost` gives that of the tolerances as they stand, once it has been measured."""
        self._parent = parent
        self._session = session
        self._services = services
        self._cost = cost

    @property
    def _profile(self) -> Profile:
        return self._session.project.profile

    @property
    def _stem(self) -> str:
        return f"{self._session.stem}-tolerances"

    def load(self) -> None:
        if path := choose.file_to_open(self._parent, "Load profile", "Profile (*.toml)"):
            with self._services.guard():
                profile = Profile.parse(str(path))
                for tolerance in profile.tolerances:
                    tolerance.check(self._session.data)
                self._services.documents.add(path)
                self._session.set_profile(profile)

    def save(self) -> None:
        def saved(profile: Profile, path: Path) -> None:
            if profile == self._profile:  # Command lines can now name the file.
                self._session.update(profile=replace(profile, source=str(path)))

        if path := choose.file_to_save(self._parent, "Save profile", self._stem, {"Profile": "toml"}):
            self._services.write(
                path, partial(self._profile.save, path), then=partial(saved, self._profile, path), revises=True
            )

    def save_sheet(self) -> None:
        if path := choose.file_to_save(self._parent, "Sheet for sign-off", self._stem, PAGE_FORMATS):
            name = self._session.project.setup.source.name
            cost = str(self._cost() or "")
            sheet = partial(
                tolerance_sheet, self._session.data, self._profile, name, cost, self._session.project.suggested
            )
            self._services.write(path, lambda: save_page(sheet(), path, one_page=True))
