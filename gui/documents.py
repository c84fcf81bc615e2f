"""Opening and saving: data, projects and reports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from ..core.classify import default_classifier
from ..core.data.loading import Loaded, Source
from ..core.data.saving import export
from ..core.errors import listed
from ..core.evaluate import CrossValidation, SeparateFile
from ..core.preprocess import SetRole
from ..core.project import Project
from ..core.project.removed_columns import columns_still_needed, columns_to_empty, without_removed_columns
from ..core.report.documents import project_report
from ..core.store import load_project, save_project
from ..core.training.data_setup import DataSetup
from .dialogs import choose
from .dialogs.importing import read_data
from .jobs import Job
from .printing import PAGE_FORMATS, save_page
from .project_file import ProjectFile
from .recovery import RecoveryFile
from .services import Services
from .session import Session
from .welcome import remember_file
from .workspace import Workspace

SAVE_WITHOUT = "Save a copy without removed columns"
_PROJECT_FORMATS = {"PareLab project": choose.PROJECT_SUFFIX}
_LARGE = 5_000_000
"""Cells, beyond which the recovery copy is made less often."""
_LONG_JOB = 10.0
"""Seconds, beyond which a running job is not given up without asking."""


def _still_needed(project: Project) -> str:
    if not (needed := columns_still_needed(project)):
        return ""
    return f"Steps read the removed {listed(needed)}, so every copy holds them. Exported edited data does not."


class Documents(QObject):
    def __init__(self, window: QWidget, services: Services, show: Callable[[Workspace], None]) -> None:
        super().__init__(window)
        self._window = window
        self._services = services
        self._show = show
        self._session: Session | None = None
        self._file: ProjectFile | None = None
        self._given_up: Project | None = None
        self._recovery: RecoveryFile | None = None
        self._keeping = QTimer(self, singleShot=True)
        self._keeping.timeout.connect(self.keep_recovery_copy)

    @property
    def session(self) -> Session:
        assert self._session is not None
        return self._session

    def open(self, path: str) -> None:
        """The open project stays until the new one has been read, though its running job is cancelled."""
        if not self.may_discard(partial(self.open, path)):
            return
        self._services.jobs.cancel()  # Or the file would wait behind a job whose result is being given up.
        self._given_up = self._session.project if self._session else None
        if path.lower().endswith(f".{choose.PROJECT_SUFFIX}"):
            file = ProjectFile(Path(path))  # Before reading, so that a save made meanwhile is noticed.
            self._services.jobs.submit(
                Job("Opening", partial(load_project, file.path), partial(self._begin, file=file))
            )
        else:
            source = Source(path)
            read_data(self._window, self._services, source, self._begin_with_data, choose_outcome=True, may_sample=True)

    def _begin_with_data(self, source: Source, loaded: Loaded, outcome: str | None) -> None:
        history = (SetRole(attributes=(outcome,), to="outcome"),) if outcome else ()
        protocol = SeparateFile("") if loaded.data.reduced_by else CrossValidation()
        setup = DataSetup(source, history)
        classifier = default_classifier(loaded.data)
        project = Project(loaded.data, loaded.notes, setup, classifier=classifier, protocol=protocol)
        self._begin(project, is_new_import=True)

    def _begin(self, project: Project, file: ProjectFile | None = None, is_new_import: bool = False) -> None:
        edited_meanwhile = self._session and self._session.project is not self._given_up
        if edited_meanwhile and not self.may_discard(partial(self._begin, project, file, is_new_import)):
            return
        self._services.abandon_work()
        self._file = file
        path = file.path if file else None
        self._services.inputs.update(project.data_files)
        if path:
            self._services.documents.add(path)
        if opened := path or project.setup.source.file:
            remember_file(opened)
        self._session = Session(project, path, is_new_import)
        self._session.changed.connect(self._schedule_recovery_copy)
        self.keep_recovery_copy()
        self._show(Workspace(self._session, self._services))

    def may_discard(self, after_saving: Callable[[], object]) -> bool:
        """Ask if work would be lost. If the user saves, `after_saving` is called once that has succeeded."""
        if self._session and self._session.unsaved:
            answer = choose.answer(self._window, "This project has changes that are not saved.", ["Save", "Discard"])
            if answer == "Save":
                self.save(after_saving)
            if answer != "Discard":
                return False
        jobs = self._services.jobs
        if jobs.current and jobs.seconds_invested > _LONG_JOB:
            return bool(choose.answer(self._window, f"“{jobs.current.title}” has not finished.", ["Stop it"], "Wait"))
        return True

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self._file:
            self._save_to(self._file, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        if path := choose.file_to_save(self._window, "Save project", self.session.stem, _PROJECT_FORMATS):
            if self._file and self._file.path.resolve() == path.resolve():
                self._save_to(self._file, then)
            else:
                self._save_to(ProjectFile(path), then)

    def _save_to(self, file: ProjectFile, then: Callable[[], object] | None) -> None:
        session = self.session
        project = session.project

        def saved() -> None:
            if session is self._session:
                self._file = file
            session.saved = project
            session.path = file.path
            session.changed.emit()
            self._services.documents.add(file.path)
            remember_file(file.path)
            if then:
                then()

        remark = ""
        if removed := columns_to_empty(project):
            remark = f"It still holds the removed {listed(removed)}. To pass it on, choose File ▸ {SAVE_WITHOUT}."
        remark = f"{remark} {_still_needed(project)}".strip()
        self._services.write(file.path, partial(file.save, project), saved, remark, revises=True)

    def save_without_removed(self) -> None:
        """A copy to pass on. The open project keeps the columns, so that their removal can still be undone."""
        project = self.session.project
        remark = _still_needed(project)
        if not columns_to_empty(project):
            advice = "The project holds no removed columns. Remove some in Preprocess first."
            self._services.said.emit(remark or advice, "caution" if remark else "info")
        elif path := choose.file_to_save(self._window, SAVE_WITHOUT, f"{self.session.stem}-copy", _PROJECT_FORMATS):
            file = ProjectFile(path)
            self._services.write(path, lambda: file.save(without_removed_columns(project)), remark=remark)

    def export_data(self) -> None:
        setup = self.session.project.setup
        comments = [
            f"Exported by PareLab from {setup.source.name}",
            *(f"step: {edit.spec}" for edit in setup.edits),
        ]
        if path := choose.file_to_save(
            self._window, "Export edited data", f"{self.session.stem}-edited", choose.DATA_FORMATS
        ):
            self._services.write(path, partial(export, self.session.data, path, comments, keep_identifiers=True))

    def write_report(self) -> None:
        if path := choose.file_to_save(self._window, "Write report", f"{self.session.stem}-report", PAGE_FORMATS):
            self._services.jobs.submit(Job(
                "Writing the report", partial(project_report, self.session.project),
                lambda html: self._services.write(path, partial(save_page, html, path)),
            ))  # fmt: skip

    def _schedule_recovery_copy(self) -> None:
        if not self._keeping.isActive():
            self._keeping.start(30_000 if self.session.project.original.storage.size > _LARGE else 3000)

    def keep_recovery_copy(self) -> None:
        def keep(project: Project | None) -> None:
            self._recovery = self._recovery or RecoveryFile()
            if project:
                save_project(project, self._recovery.path)
            else:
                self._recovery.clear()

        def failed(message: str) -> None:
            self._services.said.emit(f"No copy can be kept for recovery, so save often. {message}", "caution")

        if self.session.unsaved or self._recovery:
            self._services.writer.submit(
                Job("", partial(keep, self.session.project if self.session.unsaved else None), failed=failed)
            )

    def offer_recovery(self) -> bool:
        """True if the user takes back work that a crash left."""
        try:
            copy = RecoveryFile.left_by_a_crash()
        except OSError:  # With no folder for copies, none was ever kept.
            return False
        if copy is None:
            return False
        answer = choose.answer(
            self._window, "PareLab stopped with work that was not saved.", ["Recover", "Delete it"], "Later"
        )

        def recovered(project: Project) -> None:
            self._begin(project)
            self._recovery = copy
            self.session.saved = None
            self.session.changed.emit()

        if answer == "Recover":
            self._services.jobs.submit(Job("Recovering", partial(load_project, copy.path), recovered))
            return True
        if answer:
            copy.clear()
        copy.release()
        return False

    def close(self) -> None:
        self._keeping.stop()
        if self._recovery:
            self._recovery.clear()
            self._recovery.release()
