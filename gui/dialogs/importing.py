"""Reading a data file, by way of a preview if it is a table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QSpinBox, QWidget

from ...core.data import Attribute, Kind
from ...core.data.loading import Loaded, Source, preview
from ...core.data.outcomes import likely_outcome
from ...core.data.pieces.sizes import is_large
from ...core.errors import LayoutError, counted
from ...core.io.questions import ENCODINGS, TOPICS, Question
from ...core.report.datasets import overview
from .. import tasks
from ..jobs import Job
from ..services import Services
from ..widgets.basic import Notice, button, column, combo, configured, fill, form, label, panel, row, scrolling, select
from ..widgets.tables import Cells, Grid

Accept = Callable[[Source, Loaded, str | None], None]
"""Takes the source with its answers, what was read, and the outcome if the user chose one."""

_READING = "Reading"


def _open_questions(loaded: Loaded) -> int:
    return sum(question.answer is None for question in loaded.questions)


def read_data(
    parent: QWidget,
    services: Services,
    source: Source,
    accept: Accept,
    choose_outcome: bool = False,
    expected: Sequence[Attribute] = (),
    may_sample: bool = False,
    always_ask: bool = False,
) -> None:
    """With `choose_outcome` a table is always previewed; otherwise only if it leaves a question open.

    So is any text whose encoding had to be assumed. With `may_sample`, a large file is read as a sample.
    With `always_ask`, any file is previewed.
    """

    def ask(loaded: Loaded | None, problem: str = "") -> None:
        ImportDialog(parent, services, source, accept, choose_outcome, expected).begin(loaded, problem)

    def is_previewed(loaded: Loaded) -> bool:
        return choose_outcome and (loaded.is_table or source.is_sampled)

    def done(loaded: Loaded | LayoutError) -> None:
        if isinstance(loaded, LayoutError):
            ask(None, str(loaded))
        elif always_ask or loaded.assumed_encoding or _open_questions(loaded) or is_previewed(loaded):
            ask(loaded)
        else:
            accept(source, loaded, None)

    if source.file:
        services.inputs.add(source.file)
        if may_sample and is_large(source.file):
            source = source.reading("sample")
    services.jobs.submit(Job(_READING, partial(tasks.preview_or_layout_error, source, expected), done))


class ImportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        services: Services,
        source: Source,
        accept: Accept,
        choose_outcome: bool,
        expected: Sequence[Attribute],
    ) -> None:
        super().__init__(parent)
        configured(self, windowTitle=f"Import {source.name}")
        self._services = services
        self._source = source
        self._accept = accept
        self._expected = expected
        self._choose_outcome = choose_outcome
        self._loaded: Loaded | None = None
        self.status = Notice()
        self.grid = Grid("Preview")
        self.notes = configured(QPlainTextEdit(readOnly=True, tabChangesFocus=True), accessibleName="What was done")
        self.delimiter = combo("Separator", {"": "Automatic", **TOPICS["delimiter"][1]})
        self.encoding = combo("Encoding", {"": "Automatic", **ENCODINGS})
        self.header = configured(QSpinBox(maximum=200), specialValueText="Automatic")
        self.outcome = combo("Outcome")
        self.missing_labels = combo("NA among labels", {"": "Automatic", **TOPICS["na-labels"][1]})
        self.case = combo("Letter case", {"": "Is ignored in labels", "keep": "Tells labels apart"})
        self.rows = combo("Rows", {how: TOPICS["read"][1][how] for how in ("sample", "whole")})
        self._settings = form(
            ("Rows", self.rows),
            ("Outcome", self.outcome),
            ("Encoding", self.encoding),
            ("Separator", self.delimiter),
            ("Names on line", self.header),
            ("NA among labels", self.missing_labels),
            ("Letter case", self.case),
        )
        self._settings.setRowVisible(self.outcome, choose_outcome)
        self._settings.setRowVisible(self.rows, source.is_sampled)
        select(self.encoding, source.answers.get("encoding", ""))
        select(self.missing_labels, source.answers.get("na-labels", ""))
        select(self.case, "keep" if source.answers.get("case") == "keep" else "")
        self._questions = column()
        self.import_button = button("Import", self._finish, "primary")
        self.import_button.setDefault(True)
        side = panel(column(self._settings, (scrolling(column(self._questions, None)), 1)), 46)
        account = column((self.grid, 3), label("What was done", "heading"), (self.notes, 1))
        self.setLayout(
            column(
                self.status,
                (row(side, (account, 1)), 1),
                row(None, button("Cancel", self.reject), self.import_button),
                margin=12,
            )
        )
        self.resize(1060, 600)
        self.rows.activated.connect(lambda: self._answer("read", self.rows.currentData()))
        self.encoding.activated.connect(lambda: self._answer("encoding", self.encoding.currentData()))
        self.delimiter.activated.connect(lambda: self._answer("delimiter", self.delimiter.currentData()))
        self.missing_labels.activated.connect(lambda: self._answer("na-labels", self.missing_labels.currentData()))
        self.case.activated.connect(lambda: self._answer("case", self.case.currentData()))
        self.header.valueChanged.connect(lambda line: self._answer("header", str(line or "")))
        self.finished.connect(self._close)

    def begin(self, loaded: Loaded | None, problem: str) -> None:
        if loaded:
            self._show(loaded)
        else:
            self._refuse(problem)
        self.open()

    def _answer(self, key: str, answer: str) -> None:
        answers = {name: given for name, given in {**self._source.answers, key: answer}.items() if given}
        self._source = replace(self._source, answers=answers)
        self.import_button.setEnabled(False)
        self._services.jobs.supersede(_READING)
        self._services.jobs.submit(
            Job(_READING, partial(preview, self._source, self._expected), self._show, failed=self._refuse)
        )

    def _refuse(self, problem: str) -> None:
        self.status.say(problem, "bad")
        self.import_button.setEnabled(False)

    def _show(self, loaded: Loaded) -> None:
        self._loaded = loaded
        data = loaded.data
        cells = Cells.of_data(data)
        types = [f"{attribute.kind} {attribute.unit}".rstrip() for attribute in data.attributes]
        cells.header = [f"{name}\n{kind}" for name, kind in zip(cells.header, types, strict=False)]
        self.grid.show_cells(cells)
        self.notes.setPlainText("\n".join(loaded.notes) or "Everything was read as it stands.")
        chosen = self.outcome.currentData()
        fill(self.outcome, [attribute.name for attribute in data.attributes if attribute.kind is not Kind.DATE])
        offered = likely_outcome(data) if loaded.is_table else data.roles.outcome
        select(self.outcome, chosen if chosen in data.positions else offered)
        while (item := self._questions.takeAt(0)) and (widget := item.widget()):
            widget.deleteLater()
        for question in loaded.questions:
            self._questions.addWidget(self._question_box(question))
        unanswered = _open_questions(loaded)
        status = f"{overview(data)}."
        if self._source.is_sampled:
            status = f"This file is large, so only a sample is opened: {status}"
        if loaded.assumed_encoding:
            status += " The file is not Unicode. If the preview looks wrong, choose its encoding on the left."
        if unanswered:
            status += f" Answer the {counted(unanswered, 'open question')} on the left to go on."
        self.status.say(status, "caution" if unanswered or loaded.assumed_encoding else "info")
        self.import_button.setEnabled(not unanswered)

    def _question_box(self, question: Question) -> QWidget:
        choices = combo(question.key, {"": "Choose…", **question.choices})
        select(choices, question.answer or "")
        choices.activated.connect(lambda: self._answer(question.key, choices.currentData()))
        return panel(column(label(question.text[0].upper() + question.text[1:], wrap=True), choices))

    def _finish(self) -> None:
        assert self._loaded is not None
        outcome = self.outcome.currentData() if self._choose_outcome else None
        self.accept()
        self._accept(self._source, self._loaded, outcome if outcome != self._loaded.data.roles.outcome else None)

    def _close(self) -> None:
        self._services.jobs.supersede(_READING)
        self.deleteLater()
