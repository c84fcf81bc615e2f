"""An evaluation read at one threshold: the measures that follow, and the warnings that they call for."""

from dataclasses import dataclass
from functools import cached_property

from ..data.outcomes import outcome_named
from ..errors import InputError, quoted
from ..evaluate import Evaluation
from ..evaluate.result import ALL_ROWS, RANDOM, Arm, gains
from ..scoring import Change, Scorecard, Statistic


@dataclass(frozen=True, eq=False)
class Reading:
    evaluation: Evaluation
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None and not self.own.calibrated:
            raise InputError("A threshold needs probabilities, and the training rows are reduced or too few for any.")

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
        return f"called from a probability of {self.threshold:g}"

    @property
    def has_many_classes(self) -> bool:
        return len(self.evaluation.labels) > 2

    @cached_property
    def cards(self) -> dict[str, Scorecard]:
        """Each arm's measures at the threshold."""
        cards = dict(self.evaluation.scorecards)
        for arm in self.evaluation.arms:
            if self.threshold is not None and arm.calibrated:
                cards[arm.name] = cards[arm.name].at_threshold(self.threshold)
        return cards

    @property
    def card(self) -> Scorecard:
        return self.cards[self.own.name]

    def change(self, measure: str, baseline: Arm) -> Change:
        own: Statistic = getattr(self.card, measure)
        return own.change_from(getattr(self.cards[baseline.name], measure))

    def gains(self, arm: Arm) -> tuple[float, float] | None:
        full = self.evaluation.arm(ALL_ROWS)
        if full is None or arm is full:
            return None
        return gains(
            arm.seconds, self.cards[arm.name].accuracy.value, full.seconds, self.cards[ALL_ROWS].accuracy.value
        )

    def warnings(self) -> list[str]:
        """Reasons not to use the model as it is."""
        card = self.card
        warnings = []
        sensitivity = card.confusion.rates(card.positive).sensitivity
        if not card.beats_guessing:
            remedy = ""
            if card.mean_auc.interval[0] > 0.5:
                remedy = " It ranks the rows better than it calls them: choose a threshold, or balance the classes."
            warnings.append(f"WARNING: this model is not clearly better than guessing.{remedy}")
        elif sensitivity.total and not sensitivity.hits:
            warnings.append(f"WARNING: this model finds no row of {quoted(self.positive_label)}.")
        if (random := self.evaluation.arm(RANDOM)) and self._is_clearly_behind(random, 0):
            warnings.append("The random sample did better.")
        elif (full := self.evaluation.arm(ALL_ROWS)) and self._is_clearly_behind(full, 0.02):
            warnings.append("Reducing costs more than 2 points.")
        return warnings

    def _is_clearly_behind(self, baseline: Arm, margin: float) -> bool:
        measures = ("mean_auc", "balanced_accuracy")
        return any(self.change(measure, baseline).verdict(margin) == "worse" for measure in measures)

    def cautions(self) -> list[str]:
        cautions = list(self.evaluation.notes)
        if self.threshold is not None and not all(arm.calibrated for arm in self.evaluation.arms):
            cautions.append("A baseline without probabilities keeps the classifier's own decision.")
        return cautions

    def notes(self) -> list[str]:
        return [*self.warnings(), *self.cautions(), *self.evaluation.choices]
