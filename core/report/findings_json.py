"""An evaluation as JSON. docs/command-line.md lists the keys."""

import math
from typing import Any

from ..evaluate.result import Arm
from ..scoring import Estimate, Scorecard, ThresholdRule
from ..scoring.curves import net_benefit, net_benefit_of_treating_all, round_thresholds
from .reading import Breakdown, Reading


def findings_json(reading: Reading) -> dict[str, Any]:
    evaluation = reading.evaluation
    card = reading.card
    rates = {
        name: {"value": rate.value, "interval": getattr(card, name).interval, **rate._asdict()}
        for name, rate in card.confusion.rates(card.positive)._asdict().items()
    }
    document = {
        "outcome": evaluation.outcome,
        "positive": reading.positive_label,
        "threshold": reading.mean_threshold,
        "threshold_rule": str(reading.threshold) if isinstance(reading.threshold, ThresholdRule) else None,
        **_arm_json(reading, reading.own),
        "training_rows": round(evaluation.training_rows.mean()),
        "majority_accuracy": evaluation.majority_accuracy,
        "labels": evaluation.labels,
        "confusion": card.confusion.counts.tolist(),
        **rates,
        "positive_likelihood_ratio": _estimate_json(card.positive_likelihood_ratio),
        "negative_likelihood_ratio": _estimate_json(card.negative_likelihood_ratio),
        **_analyses_json(reading),
        "baselines": {arm.key: _baseline_json(reading, arm) for arm in evaluation.arms[1:]},
        "valid": evaluation.valid,
        "notes": reading.notes(),
    }
    return dict(_plain(document))


def _arm_json(reading: Reading, arm: Arm) -> dict[str, Any]:
    card = reading.cards[arm.name]
    times = {"reduce": arm.reduce_seconds, "train": arm.train_seconds, "predict": arm.predict_seconds}
    document = {
        "accuracy": card.accuracy.value,
        "accuracy_interval": card.accuracy.interval,
        "balanced_accuracy": card.balanced_accuracy.value,
        "kappa": card.confusion.kappa,
        "mcc": card.confusion.mcc,
        "f1": card.f1.value,
        "auc": card.auc.value,
        "auc_interval": card.auc.interval,
        "mean_auc": card.mean_auc.value,
        "brier": card.brier.value if arm.calibrated else None,
        "brier_interval": card.brier.interval if arm.calibrated else None,
        **_calibration_json(card, arm.calibrated),
        "beats_guessing": card.beats_guessing,
        "correct": _whole_if_possible(card.confusion.correct.hits),
        "tested": _whole_if_possible(card.confusion.correct.total),
        "kept_rows": round(arm.kept_rows.mean()),
        "classifiers_used": arm.classifiers,
        "reducers_used": [spec for spec in arm.reducers if spec],
        "seconds": {name: float(seconds.sum()) for name, seconds in times.items()},
    }
    if gains := reading.gains(arm):
        document["pg"], document["gl"] = gains
    return document


def _baseline_json(reading: Reading, arm: Arm) -> dict[str, Any]:
    changes = {}
    for name in ("accuracy", "balanced_accuracy", "auc", "sensitivity"):
        change = reading.change(name, arm)
        changes[name] = {"value": change.value, "interval": change.interval, "p_value": change.p_value}
    return {**_arm_json(reading, arm), "change": changes}


def _estimate_json(estimate: Estimate) -> dict[str, Any]:
    return {"value": estimate.value, "interval": estimate.interval}


def _calibration_json(card: Scorecard, calibrated: bool) -> dict[str, Any]:
    document: dict[str, Any] = {}
    for name in ("calibration_slope", "calibration_intercept", "observed_over_expected"):
        estimate = getattr(card, name) if calibrated else None
        document[name] = estimate and estimate.value
        document[f"{name}_interval"] = estimate and estimate.interval
    return document


def _analyses_json(reading: Reading) -> dict[str, Any]:
    """Only those that the result has."""
    evaluation = reading.evaluation
    document: dict[str, Any] = {}
    if reading.own.calibrated:
        thresholds = round_thresholds(reading.card)
        document["net_benefit"] = {
            "thresholds": thresholds.tolist(),
            "model": net_benefit(reading.card, thresholds).tolist(),
            "treat_all": net_benefit_of_treating_all(reading.card, thresholds).tolist(),
        }
    if evaluation.comparator:
        document["comparator"] = _baseline_json(reading, evaluation.comparator)
    if evaluation.odds_ratios:
        terms = [
            {"attribute": term.attribute, "contrast": term.contrast, **_estimate_json(term.odds_ratio)}
            | {"p_value": term.p_value, "remark": term.remark}
            for term in evaluation.odds_ratios.terms
        ]
        document["odds_ratios"] = {"terms": terms, "notes": evaluation.odds_ratios.notes}
    if evaluation.importances:
        document["importance"] = {each.attribute: _estimate_json(each.auc_lost) for each in evaluation.importances}
    breakdowns = [_breakdown_json(each, reading.own.calibrated) for each in reading.breakdowns]
    if evaluation.sites:
        document["sites"] = breakdowns.pop(0)
    if breakdowns:
        document["subgroups"] = breakdowns
    return document


def _breakdown_json(breakdown: Breakdown, calibrated: bool) -> dict[str, Any]:
    groups = [
        {
            "label": label,
            "tested": _whole_if_possible(card.confusion.correct.total),
            "positives": _whole_if_possible(card.confusion.rates(card.positive).sensitivity.total),
            "auc": card.auc.value,
            "auc_interval": card.auc.interval,
            "sensitivity": card.sensitivity.value,
            "specificity": card.specificity.value,
            **_calibration_json(card, calibrated),
        }
        for label, card in breakdown.cards
    ]
    document: dict[str, Any] = {"column": breakdown.name, "groups": groups}
    if pooled := breakdown.pooled:
        spread = {"prediction_interval": pooled.new_site, "i_squared": pooled.i_squared, "sites": pooled.sites}
        document["pooled_auc"] = _estimate_json(pooled.mean) | spread
    return document


def _whole_if_possible(number: float) -> float:
    return round(number) if abs(number - round(number)) < 1e-6 else number


def _plain(value: Any) -> Any:
    """JSON has no NaN or infinity, so both are null."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
