"""An evaluation read at one threshold: the measures that follow, and the warnings that they call for."""

from dataclasses import dataclass
from functools import cached_property

from ..data.outcomes import outcome_named
from ..errors import InputError, quoted
from ..evaluate import Evaluation
from ..evaluate.cautions import advice_on_folds
from ..evaluate.result import ALL_ROWS, RANDOM, Arm, gains
from ..evaluate.subgroups import Grouping
from ..scoring import Change, Scorecard, Statistic, Threshold, ThresholdRule
from ..scoring.pooling import Pooled, pooled_auc
from ..scoring.thresholds import TOO_FEW_CASES


@dataclass(frozen=True, eq=False)
class Breakdown:
    """The recipe's own measures at each site, or in each subgroup."""

    name: str
    title: str
    cards: list[tuple[str, Scorecard]]
    """With each one's label."""
    overall: Statistic
    """The AUC of all the tests together."""
    pooled: Pooled | None
    """For sites only, if enough of them are large enough."""


@dataclass(frozen=True, eq=False)
class Reading:
    evaluation: Evaluation
    threshold: Threshold | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None and not self.own.calibrated:
            raise InputError("A threshold needs probabilities, and the training rows are reduced or too few for any.")
        if self.threshold is not None and self.own.thresholds(self.threshold) is None:
            raise InputError(TOO_FEW_CASES)

    @property
    def arms(self) -> list[Arm]:
        """The recipe's own, its baselines and the comparator."""
        return self.evaluation.all_arms

    @property
    def with_risks(self) -> list[Arm]:
        return [arm for arm in self.arms if arm.calibrated]

    def arm_title(self, arm: Arm) -> str:
        """With no reducer to tell arms apart by, the recipe's own goes by its classifier."""
        recipe = self.evaluation.recipe
        return recipe.classifier.title if arm is self.own and not recipe.reducers else arm.name

    @property
    def mean_threshold(self) -> float | None:
        """As it was given, or the mean of what its rule chose in each split."""
        if not isinstance(self.threshold, ThresholdRule):
            return self.threshold
        thresholds = self.own.thresholds(self.threshold)
        assert thresholds is not None
        return float(thresholds.mean())

    @property
    def own(self) -> Arm:
        return self.evaluation.arms[0]

    @property
    def positive_label(self) -> str:
        return self.evaluation.labels[self.evaluation.positive]

    @property
    def outcome(self) -> str:
        return outcome_named(self.evaluation.outcome, self.positive_label)

    @property
    def decision(self) -> str:
        if self.threshold is None:
            return "the classifier's own decision"
        if isinstance(self.threshold, ThresholdRule):
            rule = f"chosen in training {self.threshold.in_words()}"
            return f"called from a probability of about {self.mean_threshold:.2g}, {rule}"
        return f"called from a probability of {self.threshold:g}"

    @property
    def auc_name(self) -> str:
        return "Mean AUC" if self.has_many_classes else "AUC"

    @property
    def auc_label(self) -> str:
        """Its name within a sentence."""
        return self.auc_name.replace("Mean", "mean")

    @property
    def has_many_classes(self) -> bool:
        return len(self.evaluation.labels) > 2

    @cached_property
    def cards(self) -> dict[str, Scorecard]:
        """Each arm's measures at the threshold."""
        cards = dict(self.evaluation.scorecards)
        for arm in self.arms:
            if (thresholds := arm.thresholds(self.threshold)) is not None:
                cards[arm.name] = cards[arm.name].at_threshold(thresholds[self.evaluation.split_of])
        return cards

    @property
    def card(self) -> Scorecard:
        return self.cards[self.own.name]

    @cached_property
    def breakdowns(self) -> list[Breakdown]:
        """The sites first, if there are any."""
        return [self._breakdown(grouping) for grouping in self.evaluation.groupings]

    def _breakdown(self, grouping: Grouping) -> Breakdown:
        cards = [(label, self.card.among(tests)) for label, tests in grouping.members()]
        if grouping is not self.evaluation.sites:
            return Breakdown(grouping.name, f"By {grouping.name}", cards, self.card.auc, None)
        pooled = pooled_auc([card.auc for _, card in cards])
        return Breakdown(grouping.name, f"Each {grouping.name} in turn", cards, self.card.auc, pooled)

    def change(self, measure: str, baseline: Arm) -> Change:
        own: Statistic = getattr(self.card, measure)
        return own.change_from(getattr(self.cards[baseline.name], measure))

    def gains(self, arm: Arm) -> tuple[float, float] | None:
        full = self.evaluation.arm(ALL_ROWS)
        if full is None or arm is full or arm is self.evaluation.comparator:
            return None
        return gains(
            arm.seconds, self.cards[arm.name].accuracy.value, full.seconds, self.cards[ALL_ROWS].accuracy.value
        )

    def warnings(self) -> list[str]:
        """Reasons not to use the model as it is."""
        return [*self.model_warnings(), *filter(None, [self.reduction_warning()])]

    def model_warnings(self) -> list[str]:
        """What is wrong with its decisions, and then any remedy."""
        card = self.card
        sensitivity = card.confusion.rates(card.positive).sensitivity
        if not card.beats_guessing:
            warnings = ["WARNING: this model is not clearly better than guessing."]
            advice = advice_on_folds(self.evaluation.protocol)
            if advice and sensitivity.hits:
                warnings.append(advice)
            elif card.mean_auc.interval[0] > 0.5:
                warnings.append(
                    "It ranks the rows better than it calls them: choose a threshold, or balance the classes."
                )
            return warnings
        if sensitivity.total and not sensitivity.hits:
            return [f"WARNING: this model finds no row of {quoted(self.positive_label)}."]
        return []

    def reduction_warning(self) -> str:
        if (random := self.evaluation.arm(RANDOM)) and self._is_clearly_behind(random, 0):
            return "The random sample did better."
        if (full := self.evaluation.arm(ALL_ROWS)) and self._is_clearly_behind(full, 0.02):
            return "Reducing costs more than 2 points."
        return ""

    def _is_clearly_behind(self, baseline: Arm, margin: float) -> bool:
        measures = ("mean_auc", "balanced_accuracy")
        return any(self.change(measure, baseline).verdict(margin) == "worse" for measure in measures)

    def cautions(self) -> list[str]:
        cautions = list(self.evaluation.notes)
        if self.threshold is not None and any(arm.thresholds(self.threshold) is None for arm in self.arms):
            cautions.append("A baseline without probabilities keeps the classifier's own decision.")
        return cautions

    def notes(self) -> list[str]:
        return [*self.warnings(), *self.cautions(), *self.evaluation.choices]
