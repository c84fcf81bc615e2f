"""An evaluation at one threshold, in words, tables and JSON."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..data.outcomes import outcome_named
from ..errors import InputError, quoted
from ..evaluate import Evaluation
from ..evaluate.result import ALL_ROWS, RANDOM, Arm, gains
from ..scoring import Change, Scorecard, Statistic
from .findings_json import findings_json
from .result_tables import class_table, clinical_table, confusion_table, decimal_interval, summary_table
from .table import Table, count, decimal, percent


@dataclass(frozen=True, eq=False)
class Findings:
    """What an evaluation found, ready to read.

    Parameters
    ----------
    evaluation : Evaluation
        From `parelab.core.evaluate.evaluate`.
    threshold : float, optional
        The probability from which a row is called positive, in every table and for the baselines too. The
        evaluation must have been calibrated. By default the classifier's own decision stands.

    Examples
    --------
    >>> from parelab.core.data.loading import Source, load
    >>> from parelab.core.evaluate import CrossValidation, Recipe, evaluate
    >>> data = load(Source("sample:breast-cancer")).data
    >>> Findings(evaluate(data, Recipe(), CrossValidation(5))).json()["positive"]
    'malignant'
    """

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

    def title(self) -> str:
        return self.evaluation.recipe.title

    def headline(self) -> str:
        """The result in a few sentences: any warning, discrimination, accuracy, and the cost of reducing."""
        evaluation = self.evaluation
        card = self.card
        auc = f"{self._auc_name} {decimal(card.mean_auc.value)} ({decimal_interval(card.mean_auc)})"
        source = ""
        if evaluation.recipe.reducers:
            source = f", from {percent(self.own.kept_rows.sum() / evaluation.training_rows.sum(), 1)} of the rows"
        rates = card.confusion.rates(card.positive)
        threshold = "" if self.threshold is None else f", {self.decision}"
        sentences = [
            *self.warnings(),
            f"{self.outcome}{threshold}.",
            f"{auc} and {percent(card.accuracy.value)} right by {evaluation.protocol}{source}.",
            f"It finds {_hits(*rates.sensitivity)} positive rows, and clears {_hits(*rates.specificity)} others.",
            f"Always guessing the commonest class gets {percent(evaluation.majority_accuracy)} right.",
        ]
        if evaluation.recipe.reducers and (full := evaluation.arm(ALL_ROWS)):
            ratio = full.seconds / self.own.seconds
            speed = f"{ratio:.1f}× as quick" if ratio >= 1 else f"took {1 / ratio:.1f}× as long"
            sentences.append(f"Against all rows: {self._changes(full)}; {speed}, reduction included.")
        if random := evaluation.arm(RANDOM):
            sentences.append(f"Against a random sample: {self._changes(random)}.")
        return " ".join(sentences)

    @property
    def _auc_name(self) -> str:
        return "Mean AUC" if self.has_many_classes else "AUC"

    def _changes(self, baseline: Arm) -> str:
        return (
            f"{self.change('accuracy', baseline).in_points()} points of accuracy "
            f"and {self.change('mean_auc', baseline).in_points()} of AUC"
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

    def tables(self) -> list[Table]:
        return [make(self) for make in (summary_table, clinical_table, class_table, confusion_table)]

    def json(self) -> dict[str, Any]:
        """What `parelab evaluate --json` prints."""
        return findings_json(self)


def _hits(hits: float, total: float) -> str:
    return f"{count(hits)} of {count(total)}"
