"""An evaluation as tables."""

import math

from ..evaluate.result import ALL_ROWS, COMPARATOR, Arm
from ..scoring import Estimate, Statistic
from .confusions import fitted_matrix
from .reading import Reading
from .table import UNDEFINED, Table, count, decimal, duration, percent
from .validation_tables import span


def percent_interval(measure: Statistic) -> str:
    low, high = measure.interval
    return UNDEFINED if math.isnan(low) else f"{100 * low:.1f}–{100 * high:.1f}%"


def decimal_interval(measure: Statistic) -> str:
    return span(measure.interval, ".3f")


def summary_table(reading: Reading) -> Table:
    evaluation = reading.evaluation
    columns = [_summary_column(reading, arm) for arm in reading.arms]
    rows = [(name, *(column[name] for column in columns)) for name in columns[0]]
    per_fold = " (rows and times are means per fold)" if len(evaluation.training_rows) > 1 else ""
    names = [reading.arm_title(arm) if evaluation.comparator else arm.name for arm in reading.arms]
    return Table(f"Summary{per_fold}", ["", *names], [row for row in rows if any(row[1:])])


def _summary_column(reading: Reading, arm: Arm) -> dict[str, str]:
    card = reading.cards[arm.name]
    correct = card.confusion.correct
    gains = reading.gains(arm)
    of_one_class = ", positive class" if reading.has_many_classes else ""
    return {
        "Rows trained on": count(round(arm.kept_rows.mean())),
        reading.auc_name: decimal(card.mean_auc.value),
        f"{reading.auc_name}, 95% interval": decimal_interval(card.mean_auc),
        "Accuracy": percent(card.accuracy.value),
        "Accuracy, 95% interval": percent_interval(card.accuracy),
        "Correct": f"{count(correct.hits)} of {count(correct.total)}",
        "Majority-class baseline": percent(reading.evaluation.majority_accuracy),
        f"Sensitivity{of_one_class}": percent(card.sensitivity.value),
        f"Specificity{of_one_class}": percent(card.specificity.value),
        "Balanced accuracy": percent(card.balanced_accuracy.value),
        "Kappa": decimal(card.confusion.kappa),
        "MCC": decimal(card.confusion.mcc),
        f"Brier score{of_one_class}": decimal(card.brier.value) if arm.calibrated else "",
        "Time to reduce": "" if arm.name in (ALL_ROWS, COMPARATOR) else duration(float(arm.reduce_seconds.mean())),
        "Time to tune and train": duration(float(arm.train_seconds.mean())),
        "Time to predict": duration(float(arm.predict_seconds.mean())),
        "Time saved (PG)": percent(gains[0]) if gains else "",
        "Relative change (GL)": percent(gains[1]) if gains else "",
    }


def clinical_table(reading: Reading) -> Table:
    card = reading.card
    titles = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
    rows = []
    for name, rate in card.confusion.rates(card.positive)._asdict().items():
        counts = f"{count(rate.hits)} of {count(rate.total)}"
        rows.append([titles[name], percent(rate.value, 1), percent_interval(getattr(card, name)), counts])
    rows.append(_estimate_row("Likelihood ratio, positive", card.positive_likelihood_ratio))
    rows.append(_estimate_row("Likelihood ratio, negative", card.negative_likelihood_ratio))
    rows.append(["AUC", decimal(card.auc.value), decimal_interval(card.auc), ""])
    if reading.own.calibrated:
        rows.append(["Brier score", decimal(card.brier.value), decimal_interval(card.brier), ""])
        rows.append(_estimate_row("Calibration slope", card.calibration_slope))
        rows.append(_estimate_row("Calibration intercept", card.calibration_intercept))
        rows.append(_estimate_row("Observed / expected", card.observed_over_expected))
    header = reading.own.name if reading.evaluation.recipe.reducers else "Value"
    return Table(f"{reading.outcome} ({reading.decision})", ["", header, "95% interval", "Rows"], rows)


def _estimate_row(title: str, estimate: Estimate) -> list[str]:
    return [title, decimal(estimate.value, "z.2f").replace("inf", "∞"), span(estimate.interval).replace("inf", "∞"), ""]


def class_table(reading: Reading) -> Table:
    card = reading.card
    rows = []
    for own, label in enumerate(reading.evaluation.labels):
        rates = card.confusion.rates(own)
        figures = [rates.sensitivity.value, 1 - rates.specificity.value, rates.ppv.value, rates.f_measure]
        rows.append([label, count(rates.sensitivity.total), *map(decimal, figures), decimal(card.auc_of(own).value)])
    header = ["Class", "Rows", "Recall", "False-positive rate", "Precision", "F-measure", "ROC area"]
    return Table("By class", header, rows)


def confusion_table(reading: Reading) -> Table:
    return fitted_matrix(reading.evaluation.labels, reading.card.confusion.counts)
