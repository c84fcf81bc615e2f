"""An evaluation at one threshold, in words, tables and JSON."""

from dataclasses import dataclass
from typing import Any

from ..evaluate.result import ALL_ROWS, RANDOM, Arm
from .findings_json import findings_json
from .reading import Reading
from .result_tables import class_table, clinical_table, confusion_table, decimal_interval, summary_table
from .table import Table, count, decimal, percent


@dataclass(frozen=True, eq=False)
class Findings(Reading):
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

    def tables(self) -> list[Table]:
        return [make(self) for make in (summary_table, clinical_table, class_table, confusion_table)]

    def json(self) -> dict[str, Any]:
        """What `parelab evaluate --json` prints."""
        return findings_json(self)


def _hits(hits: float, total: float) -> str:
    return f"{count(hits)} of {count(total)}"
