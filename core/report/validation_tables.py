"""The tables that a prediction study adds: the comparator, sites, subgroups, net benefit and predictors."""

import math
import re
from collections.abc import Sequence
from itertools import groupby

from ..classify.odds_ratios import OddsRatios, Term
from ..evaluate.importance import Importance
from ..evaluate.result import Arm
from ..scoring import Estimate
from ..scoring.curves import net_benefit, net_benefit_of_treating_all, round_thresholds
from ..scoring.pooling import LEAST_PATIENTS, Pooled
from .reading import Breakdown, Reading
from .table import INDENT, UNDEFINED, Table, count, decimal, percent


def span(interval: tuple[float, float], form: str = ".2f") -> str:
    """Such as "0.81–0.95", or "-0.10 to 0.05" where a dash could pass for a minus."""
    low, high = interval
    if math.isnan(low):
        return UNDEFINED
    return f"{low:{form}}{' to ' if low < 0 or '+' in form else '–'}{high:{form}}"


def p_text(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else decimal(p_value)


def comparator_table(reading: Reading, comparator: Arm) -> Table:
    measures = {"mean_auc": reading.auc_name, "sensitivity": "Sensitivity", "specificity": "Specificity"}
    if reading.own.calibrated and comparator.calibrated:
        measures["brier"] = "Brier score (lower is better)"
    rows = []
    for measure, title in measures.items():
        values = [decimal(getattr(reading.cards[arm.name], measure).value) for arm in (reading.own, comparator)]
        change = reading.change(measure, comparator)
        rows.append(
            [title, *values, decimal(change.value, "+z.4f"), span(change.interval, "+z.4f"), p_text(change.p_value)]
        )
    header = ["", reading.arm_title(reading.own), comparator.name, "Difference", "95% interval", "p"]
    return Table("Against logistic regression, paired on the same test rows", header, rows)


def breakdown_table(reading: Reading, breakdown: Breakdown) -> Table:
    rows = []
    for label, card in breakdown.cards:
        cases = card.confusion.rates(card.positive).sensitivity.total
        row = [
            label,
            f"{count(cases)} of {count(card.confusion.correct.total)}",
            decimal(card.auc.value),
            span(card.auc.interval),
            percent(card.sensitivity.value, 0),
            percent(card.specificity.value, 0),
        ]
        if reading.own.calibrated:
            row += [decimal(card.calibration_slope.value, "z.2f"), decimal(card.calibration_intercept.value, "z.2f")]
        rows.append(row)
    header = [breakdown.name, "Positive", "AUC", "95% interval", "Sensitivity", "Specificity"]
    notes = [pooled_in_words(breakdown.pooled)] if breakdown.pooled else []
    if reading.own.calibrated:
        header += ["Slope", "Intercept"]
        notes.append("The slope and intercept are those of calibration: ideally 1 and 0.")
    return Table(breakdown.title, header, rows, notes=notes)


def pooled_in_words(pooled: Pooled) -> str:
    return (
        f"Pooled by random effects over the {pooled.sites} with at least {LEAST_PATIENTS} patients of each outcome, "
        f"the AUC is {pooled.mean.value:.3f} ({span(pooled.mean.interval, '.3f')}; I² = {pooled.i_squared:.0%}). "
        f"At a new one, expect {span(pooled.new_site, '.3f')}."
    )


def net_benefit_table(reading: Reading) -> Table:
    thresholds = round_thresholds(reading.card)
    columns = {reading.arm_title(arm): net_benefit(reading.cards[arm.name], thresholds) for arm in reading.with_risks}
    columns["Treat all"] = net_benefit_of_treating_all(reading.card, thresholds)
    rows = [
        [f"{100 * threshold:g}%", *(f"{100 * benefits[at]:z.2f}" for benefits in columns.values())]
        for at, threshold in enumerate(thresholds)
    ]
    note = "True positives, less false positives weighted by the threshold's odds. Treating nobody scores 0."
    return Table("Net benefit per 100 patients", ["Treat from", *columns], rows, notes=[note])


def odds_ratio_table(reading: Reading, odds_ratios: OddsRatios) -> Table:
    """As journals set it: an attribute's labels are indented under a line that names their reference."""
    rows = []
    for attribute, own in groupby(odds_ratios.terms, lambda term: term.attribute):
        terms = list(own)
        if len(terms) == 1:
            rows.append([", ".join(filter(None, [attribute, terms[0].contrast])), *_term_cells(terms[0])])
            continue
        reference = _shared_reference(terms)
        rows.append([f"{attribute},{reference}", "", "", "", ""])
        rows += [[INDENT + term.contrast.removesuffix(reference), *_term_cells(term)] for term in terms]
    header = ["Predictor", "Odds ratio", "95% interval", "p", "Remark"]
    shown = len(header) if any(term.remark for term in odds_ratios.terms) else -1
    title = f"Odds ratios for {reading.evaluation.outcome} = {reading.positive_label}, by logistic regression"
    return Table(title, header[:shown], [row[:shown] for row in rows], (0, 4), odds_ratios.notes)


def _shared_reference(terms: Sequence[Term]) -> str:
    """The ending of their contrasts, such as " vs mild". A label may itself hold "vs"."""
    first = terms[0].contrast
    endings = (first[found.start() :] for found in re.finditer("(?= vs )", first))
    return next((each for each in endings if all(term.contrast.endswith(each) for term in terms)), "")


def _term_cells(term: Term) -> list[str]:
    ratio = term.odds_ratio
    form = _enough_digits(ratio)
    return [decimal(ratio.value, form), span(ratio.interval, form), p_text(term.p_value), term.remark]


def _enough_digits(ratio: Estimate) -> str:
    if any(end < 0.05 or end > 1000 for end in ratio):
        return ".2g"
    return ".3f" if ratio.high - ratio.low < 0.05 else ".2f"


def importance_table(reading: Reading, importances: Sequence[Importance]) -> Table:
    rows = [
        [each.attribute, decimal(each.auc_lost.value, "z.4f"), span(each.auc_lost.interval, "z.4f")]
        for each in importances
    ]
    note = "Each was shuffled in the held-out rows. Predictors that carry the same information hide each other's."
    header = ["Predictor", f"{reading.auc_name} lost", "95% interval"]
    return Table("Permutation importance", header, rows, notes=[note])
