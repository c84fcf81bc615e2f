"""The data sets of a plan, each with its test file."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from ....core.data import Dataset
from ....core.data.loading import Loaded, Source
from ....core.errors import InputError, listed
from ....core.experiment.files import DataFile, data_files, paired
from ....core.experiment.inputs import Survey, survey
from ....core.experiment.plan import Attached, Plan
from ....core.preprocess import Edit
from ....core.tolerance import Profile
from ....core.training.data_setup import DataSetup
from ...dialogs import choose
from ...dialogs.importing import read_data
from ...dialogs.questions import settle
from ...jobs import Job
from ...services import Services
from ...session import Session
from ...widgets.basic import Notice, button, column, configured, label, menu_button, row

_HEADER = ("Data set", "Rows", "Outcome", "Notes")


@dataclass(eq=False)
class Entry:
    """A line of the list."""

    setup: DataSetup | None
    """None for the open data."""
    attached: Attached = field(default_factory=Attached)
    found: Survey | None = None
    """None until the file has been read."""
    item: QTreeWidgetItem = field(default_factory=QTreeWidgetItem)


class DataList(QWidget):
    """Files are listed at once and read in the background, so that many can be added without a dialog for each."""

    edited = Signal()

    def __init__(self, session: Session, services: Services) -> None:
        super().__init__()
        self._session = session
        self._services = services
        self.entries: list[Entry] = []
        self.list = configured(QTreeWidget(), accessibleName="Data sets", rootIsDecorated=False, uniformRowHeights=True)
        self.list.setHeaderLabels(_HEADER)
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.problem = Notice()
        self.add_button = button("Add files…", self._add_files, "quiet")
        self.folder_button = button("Add a folder…", self._add_folder, "quiet")
        self.review_button = button("Review…", self._review)
        self.review_button.setToolTip("Choose its outcome, and answer any questions about the file")
        self.attach_button = menu_button(
            "Attach",
            {"A test file…": self._attach_test, "Tolerances…": self._attach_profile, "Nothing": self._detach},
        )
        self.remove_button = button("Remove", self._remove)
        heading = row(label("Data sets", "heading"), None, self.add_button, self.folder_button)
        tools = row(self.review_button, self.attach_button, self.remove_button, None)
        self.setLayout(column(heading, (self.list, 1), self.problem, tools))
        self.list.itemChanged.connect(lambda: self.edited.emit())
        self.list.itemSelectionChanged.connect(self._show_selection)
        self.list.itemDoubleClicked.connect(lambda: self.review_button.click())

    def ticked(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.item.checkState(0) == Qt.CheckState.Checked]

    @property
    def has_open_data(self) -> bool:
        return self.entries[0] in self.ticked()

    def require_answers(self) -> None:
        """Refuse the ticked data sets that are known to be unready."""
        if unready := [entry for entry in self.ticked() if entry.found and entry.found.problem]:
            self.list.setCurrentItem(unready[0].item)
            raise InputError(f"Review or untick {listed([entry.item.text(0) for entry in unready])} under Set-up.")

    def show_plan(self, plan: Plan) -> None:
        """The open data always comes first, ticked or not."""
        own = self._session.project.setup
        self.entries = []
        self.list.clear()
        own_attached = plan.attached[plan.data.index(own)] if own in plan.data else Attached()
        self._add(Entry(None, own_attached), ticked=own in plan.data)
        for setup, attached in zip(plan.data, plan.attached, strict=True):
            if (setup, attached) != (own, own_attached):
                self._add(Entry(setup, attached))
        self._services.inputs.update(plan.data_files)
        self.list.setCurrentItem(self.entries[0].item)

    def show_open_data(self) -> None:
        data = self._session.data
        self.entries[0].found = Survey(len(data), data.roles.outcome or "")
        self._show(self.entries[0])

    def _add(self, entry: Entry, ticked: bool = True) -> None:
        def surveyed(found: Survey) -> None:
            if entry in self.entries and entry.found is None:
                entry.found = found
                self._show(entry)

        entry.item.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.entries.append(entry)
        self.list.addTopLevelItem(entry.item)
        self._show(entry)
        if entry.setup and entry.found is None:
            self._services.jobs.submit(
                Job(f"Reading {entry.setup.source.name}", partial(survey, entry.setup), surveyed)
            )

    def _show(self, entry: Entry) -> None:
        name = entry.setup.source.name if entry.setup else f"{self._session.project.setup.source.name} (open)"
        found = entry.found or Survey()
        test = entry.attached.test
        notes = [
            "⚠ needs review" if found.problem else "",
            f"tested on {test.name}" if test else "",
            "own tolerances" if entry.attached.profile else "",
        ]
        texts = (name, f"{found.rows:,}" if found.rows else "", found.outcome, "; ".join(filter(None, notes)))
        with QSignalBlocker(self.list):
            for at, text in enumerate(texts):
                entry.item.setText(at, text)
        self._show_selection()

    def _selected(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.item.isSelected()]

    def _show_selection(self) -> None:
        selected = self._selected()
        only = selected[0] if len(selected) == 1 else None
        self.review_button.setEnabled(bool(only and only.setup))
        self.attach_button.setEnabled(only is not None)
        self.remove_button.setEnabled(any(entry.setup for entry in selected))
        self.problem.say(only.found.problem if only and only.found else "", "caution")

    def _add_files(self) -> None:
        files = paired(choose.files_to_open(self, "Add data sets"))
        if len(files) == 1:
            self._ask_about(self._entry_for(files[0]))
        else:
            self._add_all(files)

    def _add_folder(self) -> None:
        if folder := choose.folder(self, "Add a folder of data sets"):
            with self._services.guard():
                self._add_all(data_files(folder))

    def _add_all(self, files: Iterable[DataFile]) -> None:
        """A file that is listed already is passed over, since it would count twice in the ranks."""
        listed_already = {(entry.setup or self._session.project.setup).source.file: entry for entry in self.entries}
        for file in files:
            entry = self._entry_for(file)
            if file.path not in listed_already:
                self._add(entry)
            elif file.test and not listed_already[file.path].attached.test:
                self._attach(listed_already[file.path], test=entry.attached.test)
        self.edited.emit()

    def _entry_for(self, file: DataFile) -> Entry:
        self._services.inputs.update(filter(None, file))
        return Entry(DataSetup(Source(str(file.path))), Attached(Source(str(file.test)) if file.test else None))

    def _review(self) -> None:
        self._ask_about(self._selected()[0], always=True)

    def _ask_about(self, entry: Entry, always: bool = False) -> None:
        """Preview the file and settle the data check's questions. Then list it, if it is new."""
        assert entry.setup is not None
        before = entry.setup

        def accept(source: Source, loaded: Loaded, outcome: str | None) -> None:
            setup = replace(before, source=source, outcome=outcome)

            def apply(step: Edit) -> Dataset:
                nonlocal setup
                setup = replace(setup, history=(*setup.history, step))
                return setup.edited(loaded.data)

            with self._services.guard():
                if settle(self, setup.edited(loaded.data), apply):
                    entry.setup = setup
                    entry.found = Survey.of(setup.edited(loaded.data))
                    if entry not in self.entries:
                        self._add(entry)
                    self._show(entry)
                    self.edited.emit()

        read_data(self, self._services, before.source, accept, choose_outcome=True, always_ask=always)

    def _attach(self, entry: Entry, **attachments: Source | Profile | None) -> None:
        entry.attached = replace(entry.attached, **attachments)  # type: ignore[arg-type]
        self._show(entry)

    def _attach_test(self) -> None:
        (entry,) = self._selected()
        answers = (entry.setup or self._session.project.setup).source.answers
        if path := choose.file_to_open(self, f"Test file for {entry.item.text(0)}"):
            source = Source(str(path)).presuming(answers)
            read_data(self, self._services, source, lambda answered, *_: self._attach(entry, test=answered))

    def _attach_profile(self) -> None:
        (entry,) = self._selected()
        if path := choose.file_to_open(self, f"Tolerances for {entry.item.text(0)}", "Profile (*.toml)"):
            with self._services.guard():
                self._attach(entry, profile=Profile.parse(str(path)))
                self._services.documents.add(path)

    def _detach(self) -> None:
        self._attach(self._selected()[0], test=None, profile=None)

    def _remove(self) -> None:
        for entry in self._selected():
            if entry.setup:
                at = self.entries.index(entry)
                del self.entries[at]
                self.list.takeTopLevelItem(at)
        self.edited.emit()
