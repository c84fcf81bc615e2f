"""How long a prediction study's statistics take, and whether they keep their word on simulated patients."""

from dataclasses import replace

import numpy as np
from common import table, timed
from simulation import DESIGNS, FRESH_PATIENTS, cohort

from parelab.core.classify import Logistic, NaiveBayes
from parelab.core.data import Attribute
from parelab.core.evaluate import (
    CrossValidation,
    EachInTurn,
    Extras,
    Model,
    OnTraining,
    Recipe,
    ThresholdRule,
    evaluate,
)  # fmt: skip
from parelab.core.report.results import Findings
from parelab.core.scoring.curves import Curve, reliability

TESTED_ROWS = 100_000
RUNS = 200


def all_statistics(evaluation):
    """Every table, the JSON and the points of the curves, with nothing cached from an earlier call."""
    findings = Findings(replace(evaluation), ThresholdRule())
    curves = [(Curve.of(card), reliability(card)) for card in findings.cards.values()]
    return findings.headline(), findings.tables(), findings.json(), curves


def timings():
    for visits in (1, 4):
        data = cohort(TESTED_ROWS // visits, seed=0, visits=visits, intercept=-3)
        sites = np.arange(TESTED_ROWS) // visits % 20
        data = data.with_columns([(Attribute("site"), sites * 1.0), *data.columns()])
        extras = Extras(comparator=True, subgroups=(data.predictors[1].name, data.predictors[2].name))
        for protocol in (CrossValidation(10), EachInTurn("site")):
            evaluation = evaluate(data, Recipe(NaiveBayes()), protocol, calibrate=True, extras=extras)
            odds_ratios = timed(extras.odds_ratios, data, Recipe(), 1)[0]
            yield protocol, visits, timed(all_statistics, evaluation)[0], odds_ratios


def odds_ratio_coverage():
    """Of the last measurement, which has no bearing on the outcome."""
    for name, design in DESIGNS.items():
        found = [evaluate(design(seed), Recipe(Logistic()), OnTraining(), extras=Extras()) for seed in range(RUNS)]
        ratios = [each.odds_ratios.terms[-1].odds_ratio for each in found]
        yield name, f"{np.mean([ratio.low < 1 < ratio.high for ratio in ratios]):.1%}"


def sensitivities_reached():
    fresh = cohort(FRESH_PATIENTS, seed=RUNS)
    for name, design in DESIGNS.items():
        cells = []
        for recipe in (Recipe(Logistic()), Recipe()):
            models = [Model.train(design(seed), recipe, threshold=ThresholdRule(0.9)) for seed in range(20)]
            cases = fresh.take(np.flatnonzero(fresh.classes == 1))
            low, median, high = np.percentile([model.predict(cases).classes.mean() for model in models], [25, 50, 75])
            cells.append(f"{median:.1%} ({100 * low:.0f}–{100 * high:.0f})")
        yield name, *cells


def run():
    table(
        f"Seconds for {TESTED_ROWS:,} tested rows, with a comparator and two subgroups",
        ["Test", "Visits a patient", "All measures, tables and curves", "Odds ratios"],
        timings(),
    )
    table(f"Coverage of an odds ratio's 95% interval in {RUNS} runs", ["Design", "Covered"], odds_ratio_coverage())
    table(
        "Sensitivity on fresh patients for a target of 90%, in 20 runs: median (quartiles)",
        ["Design", "Logistic", "SVM"],
        sensitivities_reached(),
    )
