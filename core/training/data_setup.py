"""A source, and all that is done to it before reducing."""

from dataclasses import dataclass, replace

from ..data import Attribute, Dataset
from ..data.loading import Source, load
from ..data.safe_roles import without_guesses
from ..preprocess import Edit, Step
from ..preprocess.history import before_edits, source_columns
from ..preprocess.kinship import without_kin
from ..preprocess.replay import Replay, check_units
from ..preprocess.roles import with_outcome
from ..preprocess.steps import ColumnStep
from .carried import CarriedSteps, in_terms_of


@dataclass(frozen=True)
class DataSetup:
    source: Source
    history: tuple[Edit | Step, ...] = ()
    outcome: str | None = None
    check: bool = True
    """Whether the data check's defaults apply and its questions are asked."""

    @property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(entry for entry in self.history if isinstance(entry, Edit))

    @property
    def steps(self) -> tuple[Step, ...]:
        entries = enumerate(self.history)
        followed = (each.after(self.history[at:]) if isinstance(each, ColumnStep) else each for at, each in entries)
        return tuple(step for step in followed if isinstance(step, Step))

    def after_edits(self, data: Dataset) -> Dataset:
        if not self.check:
            data = without_guesses(data)
        # Identifiers' labels are of no use in reading another file, and must not travel with the rows.
        predictors = {attribute.name for attribute in data.predictors}
        as_read = tuple(each if each.name in predictors else replace(each, labels=()) for each in data.attributes)
        data = replace(data, as_read=as_read)
        for edit in self.edits:
            data = edit.apply(data)
        return data

    def settled(self, data: Dataset) -> Dataset:
        """The table `after_edits`, with its outcome, and without the predictors that would give that away."""
        return without_kin(with_outcome(data, self.outcome), self.edits)

    def edited(self, data: Dataset) -> Dataset:
        return self.settled(self.after_edits(data))

    def sources(self, data: Dataset) -> list[Attribute]:
        """The file's columns that formulas, recodings and cohort steps read. `data` has been through the setup."""
        names = source_columns(self.edits)
        return [attribute for attribute in data.as_read if attribute.name in names]

    def expected(self, data: Dataset) -> list[Attribute]:
        """The names and types with which to read a test file. `data` has been through the setup."""
        return CarriedSteps.parse(data.steps).expected(before_edits(data.attributes, self.edits, self.sources(data)))

    def test_rows(self, data: Dataset, test: Dataset) -> tuple[Dataset, list[str]]:
        """A test file after all that `data` has been through, cohort steps included; and notes."""
        test, notes = in_terms_of(data, test)  # A reduced file's own steps came before any edit of it.
        check_units(test, self.sources(data), self.edits)
        replay = Replay(test, testing=True).make(self.edits)
        replay.require([*(attribute.name for attribute in data.predictors), data.roles.outcome])
        return replay.data, [*notes, *replay.notes]

    def load(self) -> Dataset:
        return self.edited(load(self.source).data)
