"""Whether to trust a result, in one sentence. The gravest doubt speaks for all."""

import math
from typing import Literal, NamedTuple

from ..evaluate.cautions import OPEN_QUESTION, UNLESS_NEW, is_optimistic
from .reading import Reading
from .validation_tables import span

_GRADES = ((0.9, "very well"), (0.8, "well"), (0.7, "moderately well"), (0.0, "only weakly"))
"""The least AUC for each."""
_WIDEST_INTERVAL = 0.2
"""Of the AUC. A wider one spans three grades."""
_RISK_MARGIN = 0.8
"""Risks are off if the calibration slope, or observed over expected either way up, is clearly below this."""


class Verdict(NamedTuple):
    sentence: str
    tone: Literal["info", "caution", "bad"]


def verdict(reading: Reading) -> Verdict:
    if not reading.evaluation.valid:
        return Verdict("Do not trust this result: it was tested on rows that a reducer chose.", "bad")
    if doubt := next(iter(reading.model_warnings()), "") or _doubt_of_test(reading):
        return Verdict(doubt, "caution")
    if warning := reading.reduction_warning():
        return Verdict(f"Do not rely on the reduced rows: {warning[0].lower()}{warning[1:]}", "caution")
    auc = reading.card.mean_auc.value
    grade = next(words for least, words in _GRADES if round(auc, 3) >= least)
    finding = f"the model tells the classes apart {grade} ({reading.auc_label} {auc:.3f})"
    if flaw := _flaw_in_use(reading):
        return Verdict(f"Take care: {finding}, but {flaw}.", "caution")
    opening = "If these patients are new to it," if UNLESS_NEW in reading.evaluation.notes else "In a fair test,"
    return Verdict(f"{opening} {finding}{_beside_comparator(reading)}.", "info")


def _doubt_of_test(reading: Reading) -> str:
    notes = reading.evaluation.notes
    auc = reading.card.mean_auc
    low, high = auc.interval
    if any(map(is_optimistic, notes)):
        return "These scores flatter the model: it was tested on patients that it had learned from."
    if OPEN_QUESTION in notes:
        return "Do not trust this result until the data check's questions are answered."
    if math.isnan(auc.value):
        return "Do not judge the model by this test: all its rows are of one class."
    if high - low > _WIDEST_INTERVAL:
        return f"Too few patients were tested to trust this: the {reading.auc_label} may be {span(auc.interval)}."
    return ""


def _flaw_in_use(reading: Reading) -> str:
    """What could mislead somebody who used a model that ranks well enough."""
    card = reading.card
    sites = reading.evaluation.sites
    if sites and (pooled := reading.breakdowns[0].pooled) and pooled.new_site[0] <= 0.5:
        return f"at a new {sites.name} it may do no better than guessing"
    if not reading.own.calibrated or reading.has_many_classes:
        return ""
    if card.observed_over_expected.high < _RISK_MARGIN:
        return "the risks that it gives are too high"
    if card.observed_over_expected.low > 1 / _RISK_MARGIN:
        return "the risks that it gives are too low"
    if card.calibration_slope.high < _RISK_MARGIN:
        return "the risks that it gives are too extreme"
    return ""


def _beside_comparator(reading: Reading) -> str:
    comparator = reading.evaluation.comparator
    if comparator is None:
        return ""
    low, high = reading.change("mean_auc", comparator).interval
    if high < 0:
        return ", and logistic regression does better"
    return ", and better than logistic regression" if low > 0 else ", with no clear gain on logistic regression"
