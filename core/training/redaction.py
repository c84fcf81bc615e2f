"""Keeping identifiers and folder paths out of the settings that reduced files, models and reports record."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..data import Dataset
from ..data.identifiers import private_columns
from ..preprocess import Correct, Edit, Filter, Step
from ..preprocess.history import needed_before, original_name
from ..reduce import Reducer
from .data_setup import DataSetup
from .recipe import Recipe

History = Sequence[Edit | Step]


@dataclass(frozen=True)
class Redaction:
    """Settings can quote values: a missing-value code, a range, or a tolerance's labels and cut-offs."""

    public: frozenset[str]
    """The columns whose values may be quoted, by their names in the file, which no renaming changes."""

    @classmethod
    def keeping(cls, names: Iterable[str], history: History) -> Redaction:
        """`names` are as they stand after the history."""
        return cls(frozenset(original_name(name, history) for name in names))

    @classmethod
    def of(cls, data: Dataset, history: History) -> Redaction:
        """Leaves the values of the predictors and the outcome. `data` has been through the history."""
        return cls.keeping(data.positions.keys() - private_columns(data), history)

    def _is_public(self, name: str, history: History) -> bool:
        return original_name(name, history) in self.public

    def setup(self, setup: DataSetup) -> DataSetup:
        """A rule for a private column stays whole if a public one is derived from it, or it could not be repeated."""
        history: list[Edit | Step] = []
        feeding: set[str] = set()
        for at, entry in reversed(list(enumerate(setup.history))):
            if not isinstance(entry, Edit):
                history.insert(0, entry)
                continue
            if entry.creates and self._is_public(entry.creates, setup.history[: at + 1]):
                feeding.add(entry.creates)
            is_needed = entry.creates in feeding
            feeding = needed_before(entry, feeding)
            public = {name for name in entry.reads if self._is_public(name, setup.history[:at])}
            if is_needed or not (entry.creates or isinstance(entry, Correct | Filter)):
                public |= feeding
            if edit := entry.quoting_only(tuple(name for name in entry.reads if name in public)):
                history.insert(0, edit)
        return replace(setup, history=tuple(history))

    def reducer(self, reducer: Reducer, history: History) -> Reducer:
        if (profile := reducer.tolerances) is None:
            return reducer
        private = [each.attribute for each in profile.tolerances if not self._is_public(each.attribute, history)]
        return reducer.replace(profile=profile.withholding(private))

    def recipe(self, recipe: Recipe, history: History) -> Recipe:
        return replace(recipe, reducers=tuple(self.reducer(reducer, history) for reducer in recipe.reducers))

    def import_notes(self, notes: Iterable[str], original: Dataset) -> tuple[str, ...]:
        """A note on a column's values begins with its name and a colon."""
        private = tuple(f"{name}: " for name in original.positions if name not in self.public)
        return tuple(note for note in notes if not note.startswith(private))
