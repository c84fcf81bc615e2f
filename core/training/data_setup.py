"""A source, and all that is done to it before reducing."""

from dataclasses import dataclass

from ..data import Attribute, Dataset
from ..data.loading import Source, load
from ..data.safe_roles import without_guesses
from ..preprocess import Edit, Step, Text
from ..preprocess.history import before_edits
from ..preprocess.roles import with_outcome
from .carried import CarriedSteps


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
        steps = (
            each.after(self.history[at:]) if isinstance(each, Text) else each for at, each in enumerate(self.history)
        )
        return tuple(step for step in steps if isinstance(step, Step))

    def after_edits(self, data: Dataset) -> Dataset:
        if not self.check:
            data = without_guesses(data)
        for edit in self.edits:
            data = edit.apply(data)
        return data

    def edited(self, data: Dataset) -> Dataset:
        return with_outcome(self.after_edits(data), self.outcome)

    def expected(self, data: Dataset) -> list[Attribute]:
        """The names and types with which to read a test file. `data` has been through the setup."""
        return CarriedSteps.parse(data.steps).expected(before_edits(data.attributes, self.edits))

    def load(self) -> Dataset:
        return self.edited(load(self.source).data)
