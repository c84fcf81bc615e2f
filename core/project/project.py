"""Everything that a user has set and found, as one immutable value."""

from dataclasses import dataclass, field
from pathlib import Path

from ..classify import Classifier, Svm
from ..data import Dataset
from ..data.loading import Source
from ..evaluate import CrossValidation, PercentageSplit, Protocol, Recipe
from ..evaluate.run import Result
from ..experiment.results import Experiment
from ..experiment.trade_off import TradeOff
from ..reduce import Reducer, ToleranceReducer
from ..reduce.boundary import Boundary
from ..tolerance import Profile
from ..training.data_setup import DataSetup

_DATA_CHANGED = "the data has been changed since"
_SETTINGS_CHANGED = "the settings have been changed since"


@dataclass(frozen=True, eq=False)
class SizeComparison:
    result: TradeOff
    setup: DataSetup
    recipe: Recipe


@dataclass(frozen=True, eq=False)
class Project:
    original: Dataset
    """The data as it was read."""
    import_notes: tuple[str, ...]
    setup: DataSetup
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
    trade_off: SizeComparison | None = None

    @property
    def data_files(self) -> list[Path]:
        """The files that its data and test data were read from."""
        sources = (self.setup.source, self.test_source)
        return [source.file for source in sources if source and source.file]

    def reducers(self) -> tuple[Reducer, ...]:
        if self.reducer.tolerances is not None:
            return (self.reducer.replace(profile=self.profile),)
        by_tolerance = ToleranceReducer(profile=self.profile)
        return (by_tolerance, self.reducer) if self.tolerances_first and self.profile.tolerances else (self.reducer,)

    def recipe(self, reduced: bool | None = None) -> Recipe:
        reducers = self.reducers() if (self.use_reducer if reduced is None else reduced) else ()
        return Recipe(self.classifier, reducers, self.setup.steps, self.seed)

    @property
    def profile_is_used(self) -> bool:
        """Whether a result, the comparison of sizes or the experiment used the tolerances as they now stand."""
        reducers = [reducer for result in self.results for reducer in result.evaluation.recipe.reducers]
        reducers += self.trade_off.recipe.reducers if self.trade_off else ()
        reducers += self.experiment.plan.reducers if self.experiment else ()
        return bool(self.profile.tolerances) and any(reducer.tolerances == self.profile for reducer in reducers)

    def staleness(self, result: Result) -> str:
        """Why the result no longer describes the project; empty if it does.

        Another classifier, reducer, kind of test or test file makes a second analysis, beside which the first
        stands. New settings for the same one supersede it.
        """
        if result.setup != self.setup or self._test_file_was_replaced(result):
            return _DATA_CHANGED
        recipe = result.evaluation.recipe
        protocol = result.evaluation.protocol
        used: list[object] = [recipe.classifier, *recipe.reducers]
        if isinstance(protocol, CrossValidation | PercentageSplit):
            used.append(protocol)
        present: dict[type, object] = {type(part): part for part in (self.classifier, *self.reducers(), self.protocol)}
        superseded = any(present.get(type(part), part) != part for part in used)
        if superseded or recipe.seed != self.seed or any(profile != self.profile for profile in recipe.profiles):
            return _SETTINGS_CHANGED
        return ""

    def _test_file_was_replaced(self, result: Result) -> bool:
        if not (result.test_source and self.test_source and self.test_data):
            return False
        is_same_file = result.test_source.path == self.test_source.path
        return is_same_file and result.test_fingerprint != self.test_data.fingerprint

    def would_repeat(self, result: Result) -> bool:
        """Whether the result was made with the very settings that now stand."""
        return result.evaluation.recipe == self.recipe() and result.evaluation.protocol == self.protocol

    def trade_off_recipe(self) -> Recipe:
        """Everything before the reducer whose size is varied."""
        return Recipe(self.classifier, self.reducers()[:-1], self.setup.steps, self.seed)

    def trade_off_staleness(self) -> str:
        if self.trade_off is None:
            return ""
        if self.trade_off.setup != self.setup:
            return _DATA_CHANGED
        return "" if self.trade_off.recipe == self.trade_off_recipe() else _SETTINGS_CHANGED

    def experiment_staleness(self) -> str:
        """The same for the experiment. Its table spells out all its settings but the tolerances."""
        plan = self.experiment.plan if self.experiment else None
        if plan is None or not any(each.source == self.setup.source for each in plan.data):
            return ""
        if self.setup not in plan.data:
            return _DATA_CHANGED
        used = [reducer.tolerances for reducer in plan.reducers if reducer.tolerances]
        return "the tolerances have been changed since" if used and self.profile not in used else ""

    def cautions(self, recipe: Recipe) -> tuple[str, ...]:
        """What an evaluation cannot know about how its recipe came to be."""
        proposed = any(t.absolute for t in self.profile.tolerances if t.attribute in self.suggested)
        if proposed and recipe.profiles:
            return (
                "Some tolerances were suggested from this data, so scores on the same rows are a little optimistic.",
            )
        return ()
