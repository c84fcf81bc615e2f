"""An evaluation in words, tables and JSON."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats, Mask
from ..evaluate import Evaluation
from ..evaluate.metrics import Confusion, Curve, Proportion, at_threshold, brier_score
from ..evaluate.result import ALL_ROWS, RANDOM, Arm
from .table import UNDEFINED, Table, count, decimal, duration, percent

CLINICAL = ("Sensitivity", "Specificity", "PPV", "NPV")


def _interval(proportion: Proportion) -> str:
    low, high = proportion.interval
    return UNDEFINED if math.isnan(low) else f"{100 * low:.1f}–{100 * high:.1f}%"


@dataclass
class Findings:
    evaluation: Evaluation
    threshold: float | None = None
    """For the clinical table: the probability from which a row is called positive."""

    @property
    def own(self) -> Arm:
        return self.evaluation.arms[0]

    @property
    def positive_label(self) -> str:
        return self.evaluation.labels[self.evaluation.positive]

    @cached_property
    def confusions(self) -> dict[str, Confusion]:
        return {arm.name: self.evaluation.confusion(arm.predicted) for arm in self.evaluation.arms}

    @property
    def confusion(self) -> Confusion:
        return self.confusions[self.own.name]

    @property
    def is_positive(self) -> Mask:
        return np.asarray(self.evaluation.truth == self.evaluation.positive)

    @property
    def probabilities(self) -> Floats:
        return np.exp(self.own.evidence[:, self.evaluation.positive])

    def curve(self, own: int, arm: Arm | None = None) -> Curve:
        evidence = (arm or self.own).evidence
        # Log-odds keep apart the rows that a confident model puts at a probability of 1.
        ranking = evidence[:, own] - evidence[:, 1 - own] if evidence.shape[1] == 2 else evidence[:, own]
        return Curve.of(self.evaluation.truth == own, ranking, self.evaluation.counted)

    @cached_property
    def aucs(self) -> list[float]:
        if len(self.evaluation.labels) == 2:
            return [self.curve(1).auc] * 2
        return [self.curve(own).auc for own in range(len(self.evaluation.labels))]

    @property
    def majority_accuracy(self) -> float:
        return self.evaluation.confusion(self.evaluation.majority[self.evaluation.split_of]).accuracy

    def title(self) -> str:
        recipe = self.evaluation.recipe
        return " → ".join(filter(None, [recipe.reduction_name, recipe.classifier.spec]))

    def headline(self) -> str:
        evaluation, accuracy = self.evaluation, self.confusion.accuracy
        text = f"{percent(accuracy)} right by {evaluation.protocol}"
        if not evaluation.recipe.reducers:
            return f"{text}. Always guessing the commonest class gets {percent(self.majority_accuracy)}."
        text += f", from {percent(self.own.kept_rows.sum() / evaluation.training_rows.sum(), 1)} of the rows."
        if full := evaluation.arm(ALL_ROWS):
            ratio = full.seconds / self.own.seconds
            speed = f"{ratio:.1f}× as quick" if ratio >= 1 else f"took {1 / ratio:.1f}× as long"
            text += f" Against all rows: {self._change(full)}, and {speed}, reduction included."
        if random := evaluation.arm(RANDOM):
            text += f" Against a random sample: {self._change(random)}."
            if sum(evaluation.change(self.own, random)) < 0:
                text += " The random sample did better."
        return text

    def _change(self, baseline: Arm) -> str:
        change, reach = self.evaluation.change(self.own, baseline)
        return f"{100 * change:+z.2f} ± {100 * reach:.2f} points"

    def comparison(self) -> Table:
        evaluation = self.evaluation
        names = ["Rows trained on", "Accuracy", "95% interval", "Correct", "Sensitivity", "Specificity"]
        names += ["Balanced accuracy", "Kappa"]
        names += ["Time to reduce", "Time to train", "Time to predict", "Time saved (PG)", "Relative change (GL)"]
        columns = []
        for arm in evaluation.arms:
            confusion, gains = self.confusions[arm.name], evaluation.gains(arm)
            columns.append([
                count(round(arm.kept_rows.mean())), percent(confusion.accuracy), _interval(confusion.correct),
                f"{count(confusion.correct.hits)} of {count(confusion.correct.total)}",
                *(percent(rate.value) for rate in confusion.clinical(evaluation.positive)[:2]),
                percent(confusion.balanced_accuracy), decimal(confusion.kappa),
                "" if arm.name == ALL_ROWS else duration(arm.reduce_seconds.mean()),
                duration(arm.train_seconds.mean()), duration(arm.predict_seconds.mean()),
                *(map(percent, gains) if gains else ("", "")),
            ])  # fmt: skip
        rows = [row for row in zip(names, *columns, strict=True) if any(row[1:])]
        rows.append(("Majority-class baseline", *[percent(self.majority_accuracy)] * len(columns)))
        per_fold = " (rows and times are means per fold)" if len(evaluation.training_rows) > 1 else ""
        return Table(f"Summary{per_fold}", ["", *self.confusions], rows)

    def per_class(self) -> Table:
        rows = []
        for own, label in enumerate(self.evaluation.labels):
            rates = self.confusion.clinical(own)
            figures = (
                rates.sensitivity.value,
                1 - rates.specificity.value,
                rates.ppv.value,
                rates.f_measure,
                self.aucs[own],
            )
            rows.append([label, count(rates.sensitivity.total), *map(decimal, figures)])
        return Table(
            "By class", ["Class", "Rows", "Recall", "False-positive rate", "Precision", "F-measure", "ROC area"], rows
        )

    def confusion_matrix(self) -> Table:
        labels = self.evaluation.labels
        rows = [[label, *map(count, line)] for label, line in zip(labels, self.confusion.counts, strict=True)]
        return Table("Confusion matrix", ["Truly ↓  Predicted →", *labels], rows)

    def clinical_confusion(self) -> Confusion:
        if self.threshold is None or not self.own.calibrated:
            return self.confusion
        return self.evaluation.confusion(at_threshold(self.own.evidence, self.evaluation.positive, self.threshold))

    def brier(self) -> float:
        return (
            brier_score(self.is_positive, self.probabilities, self.evaluation.counted)
            if self.own.calibrated
            else math.nan
        )

    def clinical(self) -> Table:
        positive = self.evaluation.positive
        rows = [
            [name, percent(rate.value, 1), _interval(rate), f"{count(rate.hits)} of {count(rate.total)}"]
            for name, rate in zip(CLINICAL, self.clinical_confusion().clinical(positive), strict=True)
        ]
        rows.append(["AUC", decimal(self.aucs[positive]), "", ""])
        decision = "the classifier's own decision"
        if self.own.calibrated:
            rows.append(["Brier score", decimal(self.brier()), "", ""])
            if self.threshold is not None:
                decision = f"called from a probability of {self.threshold:g}"
        header = self.own.name if self.evaluation.recipe.reducers else "Value"
        return Table(f"Positive class: {self.positive_label} ({decision})", ["", header, "95% interval", "Rows"], rows)

    def tables(self) -> list[Table]:
        return [self.comparison(), self.clinical(), self.per_class(), self.confusion_matrix()]

    def json(self) -> dict[str, Any]:
        evaluation, positive = self.evaluation, self.evaluation.positive
        rates = zip(CLINICAL, self.clinical_confusion().clinical(positive), strict=True)
        document = {
            **self._arm_json(self.own),
            "training_rows": round(evaluation.training_rows.mean()),
            "majority_accuracy": self.majority_accuracy,
            "labels": evaluation.labels,
            "confusion": self.confusion.counts.tolist(),
            "positive": self.positive_label,
            **{
                name.lower(): {"value": rate.value, "interval": rate.interval, **rate._asdict()} for name, rate in rates
            },
            "auc": self.aucs[positive],
            "brier": self.brier(),
            "baselines": {arm.name.lower().replace(" ", "_"): self._arm_json(arm) for arm in evaluation.arms[1:]},
            "valid": evaluation.valid,
            "notes": evaluation.notes,
        }
        return dict(_plain(document))

    def _arm_json(self, arm: Arm) -> dict[str, Any]:
        confusion = self.confusions[arm.name]
        times = {"reduce": arm.reduce_seconds, "train": arm.train_seconds, "predict": arm.predict_seconds}
        correct, tested = (
            round(number) if abs(number - round(number)) < 1e-6 else number for number in confusion.correct
        )
        return {
            "accuracy": confusion.accuracy,
            "balanced_accuracy": confusion.balanced_accuracy,
            "kappa": confusion.kappa,
            "correct": correct,
            "tested": tested,
            "kept_rows": round(arm.kept_rows.mean()),
            "seconds": {name: float(seconds.sum()) for name, seconds in times.items()},
            **dict(zip(("pg", "gl"), self.evaluation.gains(arm) or (), strict=False)),
        }


def _plain(value: Any) -> Any:
    """JSON has no NaN: what is undefined is null."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and math.isnan(value) else value
