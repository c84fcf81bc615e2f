"""An evaluation as JSON. docs/command-line.md lists the keys."""

from __future__ import annotations

import math
from typing import Any

from ..evaluate.result import Arm
from .reading import Reading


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
        "threshold": reading.threshold,
        **_arm_json(reading, reading.own),
        "training_rows": round(evaluation.training_rows.mean()),
        "majority_accuracy": evaluation.majority_accuracy,
        "labels": evaluation.labels,
        "confusion": card.confusion.counts.tolist(),
        **rates,
        "baselines": {arm.name.lower().replace(" ", "_"): _baseline_json(reading, arm) for arm in evaluation.arms[1:]},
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
        "f1": card.f1.value,
        "auc": card.auc.value,
        "auc_interval": card.auc.interval,
        "mean_auc": card.mean_auc.value,
        "brier": card.brier.value if arm.calibrated else None,
        "brier_interval": card.brier.interval if arm.calibrated else None,
        "calibration_slope": card.calibration_slope.value if arm.calibrated else None,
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
        changes[name] = {"value": change.value, "interval": change.interval}
    return {**_arm_json(reading, arm), "change": changes}


def _whole_if_possible(number: float) -> float:
    return round(number) if abs(number - round(number)) < 1e-6 else number


def _plain(value: Any) -> Any:
    """JSON has no NaN: what is undefined is null."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and math.isnan(value) else value
