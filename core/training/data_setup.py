"""A source, and all that is done to it before reducing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..data import Attribute, Dataset
from ..data.loading import Source, load
from ..data.safe_roles import without_guesses
from ..preprocess import Edit, GroupRare, Remove, Rename, Step, Text
from ..preprocess.history import before_edits, source_columns
from ..preprocess.kinship import without_kin
from ..preprocess.replay import Replay, check_units
from ..preprocess.roles import with_outcome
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
        """They run after all the edits, and so name attributes as the edits leave them."""
        learned = ((at, entry) for at, entry in enumerate(self.history) if isinstance(entry, Step))
        return tuple(step for at, entry in learned for step in _following(entry, self.history[at:]))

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


def _following(step: Step, later: Sequence[Edit | Step]) -> Iterator[Step]:
    """The step with its attributes renamed or removed as the later entries do. Nothing, if none of them is left."""
    if not (isinstance(step, GroupRare | Text) and step.attributes):
        yield step
        return
    names = step.attributes
    for entry in later:
        if isinstance(entry, Rename):
            names = tuple(entry.to if name in entry.attributes else name for name in names)
        elif isinstance(entry, Remove):
            names = tuple(name for name in names if name not in entry.attributes)
    if names:
        yield step.replace(attributes=names)
