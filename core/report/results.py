"""An evaluation at one threshold, in words, tables and JSON."""

from dataclasses import dataclass
from typing import Any

from ..evaluate.protocols import Resampling
from ..evaluate.result import ALL_ROWS, RANDOM, Arm
from .findings_json import findings_json
from .reading import Reading
from .result_tables import class_table, clinical_table, confusion_table, decimal_interval, summary_table
from .table import Table, count, decimal, percent
from .validation_tables import (
    breakdown_table,
    comparator_table,
    importance_table,
    net_benefit_table,
    odds_ratio_table,
    p_text,
    span,
)
from .verdict import Verdict, verdict

_UNEVEN = 1.5
"""Times its even share, that the commonest class holds."""


@dataclass(frozen=True, eq=False)
class Findings(Reading):
    """What an evaluation found, ready to read.

    Parameters
    ----------
    evaluation : Evaluation
        From `parelab.core.evaluate.evaluate`.
    threshold : float or ThresholdRule, optional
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

    def title(self) -> str:
        return self.evaluation.recipe.title

    def verdict(self) -> Verdict:
        """Whether to trust it, in one sentence."""
        return verdict(self)

    def headline(self) -> str:
        """The verdict and the details, as one paragraph."""
        return " ".join([self.verdict().sentence, *self.details()])

    def details(self) -> list[str]:
        """Short paragraphs to follow the verdict: further warnings, discrimination, accuracy, and the comparisons."""
        evaluation = self.evaluation
        card = self.card
        auc = f"{self.auc_name} {decimal(card.mean_auc.value)} ({decimal_interval(card.mean_auc)})"
        source = ""
        if evaluation.recipe.reducers:
            source = f", from {percent(self.own.kept_rows.sum() / evaluation.training_rows.sum(), 1)} of the rows"
        rates = card.confusion.rates(card.positive)
        threshold = "" if self.threshold is None else f", {self.decision}"
        how = "by" if isinstance(evaluation.protocol, Resampling) else "on"
        told = self.verdict().sentence.casefold()
        in_vain = ", but finds no positive row" if card.prevalence.value < 0.5 and not self.has_many_classes else ""
        sentences = [
            *(warning for warning in self.warnings() if warning.casefold() not in told),
            f"{self.outcome}{threshold}. "
            f"{auc} and {percent(card.accuracy.value)} right {how} {evaluation.protocol}{source}.",
            f"It finds {_hits(*rates.sensitivity)} positive rows, and clears {_hits(*rates.specificity)} others. "
            f"Always guessing the commonest class gets {percent(evaluation.majority_accuracy)} right{in_vain}.",
        ]
        if evaluation.recipe.reducers and (full := evaluation.arm(ALL_ROWS)):
            ratio = full.seconds / self.own.seconds
            speed = f"{ratio:.1f}× as quick" if ratio >= 1 else f"took {1 / ratio:.1f}× as long"
            sentences.append(f"Against all rows: {self._changes(full)}; {speed}, reduction included.")
        if random := evaluation.arm(RANDOM):
            sentences.append(f"Against a random sample: {self._changes(random)}.")
        if comparator := evaluation.comparator:
            change = self.change("mean_auc", comparator)
            p_value = p_text(change.p_value)
            relation = p_value.replace("<", "< ") if p_value.startswith("<") else f"= {p_value}"
            sentences.append(f"Against logistic regression: {change.in_points()} points of AUC (p {relation}).")
        if evaluation.sites and (pooled := self.breakdowns[0].pooled):
            sentences.append(f"At a new {evaluation.sites.name}, expect an AUC of {span(pooled.new_site, '.3f')}.")
        return sentences

    def _changes(self, baseline: Arm) -> str:
        # Among uneven classes, a model gains plain accuracy by missing the rare ones.
        is_uneven = self.evaluation.majority_accuracy * len(self.evaluation.labels) > _UNEVEN
        measure = "balanced_accuracy" if is_uneven or self.threshold is not None else "accuracy"
        return (
            f"{self.change(measure, baseline).in_points()} points of {measure.replace('_', ' ')} "
            f"and {self.change('mean_auc', baseline).in_points()} of AUC"
        )

    def tables(self) -> list[Table]:
        """All that it has."""
        return [*self.performance_tables(), *self.predictor_tables().values()]

    def performance_tables(self) -> list[Table]:
        return [*self.usual_tables(), *self.breakdown_tables(), *self.further_tables().values()]

    def usual_tables(self) -> list[Table]:
        return [make(self) for make in (summary_table, clinical_table, class_table, confusion_table)]

    def breakdown_tables(self) -> list[Table]:
        return [breakdown_table(self, breakdown) for breakdown in self.breakdowns]

    def further_tables(self) -> dict[str, Table]:
        """Those of "comparator" and "net_benefit" that the result has."""
        evaluation = self.evaluation
        tables = {}
        if evaluation.comparator:
            tables["comparator"] = comparator_table(self, evaluation.comparator)
        if self.own.calibrated:
            tables["net_benefit"] = net_benefit_table(self)
        return tables

    def predictor_tables(self) -> dict[str, Table]:
        """Those of "odds_ratios" and "importance" that the result has."""
        evaluation = self.evaluation
        tables = {}
        if evaluation.odds_ratios:
            tables["odds_ratios"] = odds_ratio_table(self, evaluation.odds_ratios)
        if evaluation.importances:
            tables["importance"] = importance_table(self, evaluation.importances)
        return tables

    def json(self) -> dict[str, Any]:
        """What `parelab evaluate --json` prints."""
        return findings_json(self)


def _hits(hits: float, total: float) -> str:
    return f"{count(hits)} of {count(total)}"
