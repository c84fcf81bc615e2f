"""Everything that a user has set and found, as one immutable value."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..classify import Classifier, Svm
from ..data import Dataset
from ..data.loading import Source
from ..evaluate import CrossValidation, Evaluation, Protocol, Recipe, SeparateFile
from ..evaluate.experiment import Experiment
from ..evaluate.plan import Preparation
from ..reduce import Boundary, Reducer, ToleranceReducer
from ..tolerance import Profile


@dataclass(frozen=True, eq=False)
class Result:
    evaluation: Evaluation
    preparation: Preparation
    made: str
    """When, in ISO form."""
    test_source: Source | None = None
    threshold: float | None = None


@dataclass(frozen=True, eq=False)
class Project:
    original: Dataset
    """The data as it was read."""
    import_notes: tuple[str, ...]
    preparation: Preparation
    profile: Profile = field(default_factory=Profile)
    suggested: tuple[str, ...] = ()
    """The attributes whose tolerances were proposed, not set by the expert."""
    tolerances_first: bool = False
    reducer: Reducer = field(default_factory=Boundary)
    use_reducer: bool = False
    classifier: Classifier = field(default_factory=Svm)
    protocol: Protocol = field(default_factory=CrossValidation)
    test_source: Source | None = None
    test_data: Dataset | None = None
    seed: int = 1
    results: tuple[Result, ...] = ()
    experiment: Experiment | None = None

    def reducers(self) -> tuple[Reducer, ...]:
        by_tolerance = ToleranceReducer(profile=self.profile)
        if isinstance(self.reducer, ToleranceReducer):
            return (by_tolerance,)
        return (by_tolerance, self.reducer) if self.tolerances_first and self.profile.tolerances else (self.reducer,)

    def recipe(self, reduced: bool | None = None) -> Recipe:
        reducers = self.reducers() if (self.use_reducer if reduced is None else reduced) else ()
        return Recipe(self.classifier, reducers, self.preparation.steps, self.seed)

    def staleness(self, result: Result) -> str:
        """Why the result no longer describes the project; empty if it does."""
        if result.preparation != self.preparation:
            return "the data has been changed since"
        evaluation = result.evaluation
        other_file = isinstance(self.protocol, SeparateFile) and result.test_source != self.test_source
        if evaluation.recipe != self.recipe() or evaluation.protocol != self.protocol or other_file:
            return "the settings have been changed since"
        return ""
