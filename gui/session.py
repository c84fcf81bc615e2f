"""The open project, which all tabs share, with undo and redo."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from ..core.classify import Classifier
from ..core.data import Dataset
from ..core.data.loading import SAMPLE
from ..core.evaluate.run import Result
from ..core.preprocess import Edit, Rename, Step
from ..core.project import Project
from ..core.reduce.boundary import Boundary
from ..core.reduce.edited import Edited
from ..core.tolerance import Profile, Tolerance
from ..core.training.data_setup import DataSetup

_TABLES_KEPT = 3


class _Snapshot(NamedTuple):
    """What undo covers."""

    setup: DataSetup
    profile: Profile
    suggested: tuple[str, ...]


class _Table(NamedTuple):
    edits: tuple[Edit, ...]
    edited: Dataset
    """What the next edit applies to, as it would in a replay."""
    data: Dataset
    """The same with its outcome settled."""


def _earlier_states(snapshot: _Snapshot) -> list[_Snapshot]:
    """For a project that has been reopened: its state before each of its steps."""
    states: list[_Snapshot] = []
    setup, profile, suggested = snapshot
    while setup.history:
        *rest, last = setup.history
        setup = replace(setup, history=tuple(rest))
        names = {last.to: last.attributes[0]} if isinstance(last, Rename) else {}
        profile = profile.renamed(names)
        suggested = tuple(names.get(name, name) for name in suggested)
        states.insert(0, _Snapshot(setup, profile, suggested))
    return states


class Session(QObject):
    changed = Signal()

    def __init__(self, project: Project, path: Path | None = None, is_new_import: bool = False) -> None:
        super().__init__()
        self.project = project
        self.path = path
        self.is_new_import = is_new_import
        self.saved: Project | None = project
        """The project as it stands on disk, or as it was opened."""
        self._tables: list[_Table] = []
        self.data = self._table(project.setup).data
        self._undo = _earlier_states(self._snapshot())
        self._redo: list[_Snapshot] = []
        self._typing_in: str | None = None
        self._swapped_reducer = False

    @property
    def unsaved(self) -> bool:
        return self.project is not self.saved

    @property
    def stem(self) -> str:
        """The data's name, to begin the names of files made from it."""
        return self.project.setup.source.name.removeprefix(SAMPLE).replace(":", "-").partition(".")[0]

    @property
    def edited(self) -> Dataset:
        """The table that the next edit would be made to."""
        return self._table(self.project.setup).edited

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def update(self, **changes: Any) -> None:
        if any(getattr(self.project, name) != value or name == "profile" for name, value in changes.items()):
            self.project = replace(self.project, **changes)
            self.changed.emit()

    def change_result(self, result: Result, **changes: Any) -> None:
        changed = replace(result, **changes)
        self.update(results=tuple(changed if each is result else each for each in self.project.results))

    def add_step(self, entry: Edit | Step) -> None:
        """Raises InputError, and changes nothing, if the edit cannot be made."""
        old = self.project.setup
        if old.history and entry == old.history[-1]:
            return
        setup = replace(old, history=(*old.history, entry))
        if isinstance(entry, Edit):
            self._remember(setup, entry.apply(self._table(old).edited))
        renamed = {entry.attributes[0]: entry.to} if isinstance(entry, Rename) else {}
        suggested = tuple(renamed.get(name, name) for name in self.project.suggested)
        self._record(_Snapshot(setup, self.project.profile.renamed(renamed), suggested))

    def set_profile(self, profile: Profile, suggested: tuple[str, ...] = ()) -> None:
        self._record(_Snapshot(self.project.setup, profile, suggested))

    def set_tolerance(self, tolerance: Tolerance) -> None:
        """The expert's own setting. A run of keystrokes on one attribute is one step to undo."""
        name = tolerance.attribute
        old = self.project.profile
        tolerances = tuple(tolerance if each.attribute == name else each for each in old.tolerances)
        suggested = tuple(other for other in self.project.suggested if other != name)
        self._record(_Snapshot(self.project.setup, Profile(tolerances, old.rule), suggested), name)

    def choose_attributes(self, names: list[str]) -> None:
        """Compare rows on these. A new one is matched exactly until somebody says otherwise."""
        old = self.project.profile
        unset = tuple(name for name in names if name in self.project.suggested or not old.get(name))
        self.set_profile(Profile(tuple(old.get(name) or Tolerance(name) for name in names), old.rule), unset)

    def set_classifier(self, classifier: Classifier) -> None:
        """The default reducer follows: boundary rows suit only an SVM."""
        reducer = self.project.reducer
        was_for_svm = not self.project.classifier.learns_distribution
        if isinstance(reducer, Boundary) and was_for_svm and classifier.learns_distribution:
            reducer = Edited(keep=reducer.keep, loss=reducer.loss)
            self._swapped_reducer = True
        elif isinstance(reducer, Edited) and self._swapped_reducer and not classifier.learns_distribution:
            reducer = Boundary(keep=reducer.keep, loss=reducer.loss)
            self._swapped_reducer = False
        self.update(classifier=classifier, reducer=reducer)

    def undo(self) -> None:
        self._travel(self._undo, self._redo)

    def redo(self) -> None:
        self._travel(self._redo, self._undo)

    def _snapshot(self) -> _Snapshot:
        return _Snapshot(self.project.setup, self.project.profile, self.project.suggested)

    def _record(self, snapshot: _Snapshot, typing_in: str | None = None) -> None:
        if typing_in is None or typing_in != self._typing_in:
            self._undo.append(self._snapshot())
        self._redo.clear()
        self._restore(snapshot)
        self._typing_in = typing_in

    def _travel(self, source: list[_Snapshot], target: list[_Snapshot]) -> None:
        if source:
            target.append(self._snapshot())
            self._typing_in = None
            self._restore(source.pop())

    def _restore(self, snapshot: _Snapshot) -> None:
        self.data = self._table(snapshot.setup).data
        profile = snapshot.profile.fitting(self.data)
        self.project = replace(self.project, setup=snapshot.setup, profile=profile, suggested=snapshot.suggested)
        self.changed.emit()

    def _table(self, setup: DataSetup) -> _Table:
        known = next((table for table in self._tables if table.edits == setup.edits), None)
        return known or self._remember(setup, setup.after_edits(self.project.original))

    def _remember(self, setup: DataSetup, edited: Dataset) -> _Table:
        table = _Table(setup.edits, edited, setup.settled(edited))
        self._tables = [*self._tables[1 - _TABLES_KEPT :], table]
        return table
