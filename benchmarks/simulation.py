"""Whether the numbers keep their word, on simulated patients whose truth is known. Everything is seeded.

The tests run the same functions with fewer runs.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from common import table

from parelab.core.classify import CLASSIFIERS
from parelab.core.data import Attribute
from parelab.core.data.samples import from_matrix
from parelab.core.evaluate import CrossValidation, PercentageSplit, Recipe, evaluate, train
from parelab.core.reduce import REDUCERS
from parelab.core.runtime.parallel import parallel_map
from parelab.core.scoring import HeldOut, Scorecard

FRESH_PATIENTS = 20_000
INTERCEPT = -1.0
"""Makes about a third of the patients ill."""


def cohort(patients, seed, visits=1, weighted=False, intercept=INTERCEPT):
    """Six measurements, of which four bear on the outcome. A patient's visits are near copies with one outcome."""
    random = np.random.default_rng(seed)
    traits = random.standard_normal((patients, 6))
    log_odds = intercept + traits @ [1.2, -0.8, 0.5, 0, 0, 0] + 0.4 * (traits[:, 3] ** 2 - 1)
    ill = random.random(patients) < 1 / (1 + np.exp(-log_odds))
    who = np.repeat(np.arange(patients), visits)
    measured = traits[who] + 0.2 * random.standard_normal((len(who), 6))
    data = from_matrix("cohort", measured, ill[who], ("no", "yes"))
    if weighted:  # As in a survey, where a row stands for some hundreds of people.
        data = replace(data, weights=random.lognormal(5, 0.8, len(who)))
    if visits > 1:
        data = data.with_columns([(Attribute("patient"), who * 1.0), *data.columns()])
        data = replace(data, roles=replace(data.roles, patient="patient"))
    return data


DESIGNS = {
    "600 independent rows": partial(cohort, 600),
    "100 patients × 10 visits": partial(cohort, 100, visits=10),
    "600 rows with survey weights": partial(cohort, 600, weighted=True),
}


def recipe_of(classifier, reducer, seed):
    return Recipe(CLASSIFIERS.parse(classifier), (REDUCERS.parse(reducer),) if reducer else (), seed=seed)


def on_fresh_patients(data, recipe, fresh, calibrate=False):
    pipeline = train(data, recipe, calibrate).pipeline
    scores = pipeline.scores(fresh)
    card = Scorecard.of_scores(HeldOut.of(fresh, [np.arange(len(fresh))]), scores)
    return replace(card, log_probabilities=pipeline.calibration.log_probabilities(scores)) if calibrate else card


COVERED = ("accuracy", "sensitivity", "auc", "brier", "change in accuracy", "change in auc")


def coverage(design, protocol, runs, classifier="svm", reducer="boundary keep=10%", calibrate=True):
    """How often each interval holds what the model really does on fresh patients, and the intervals' mean widths.

    After cross-validation, that is the model trained on all the rows; after one split, the model that was tested.
    """
    fresh = cohort(FRESH_PATIENTS, seed=10**6)
    names = [name for name in COVERED if calibrate or name != "brier"]

    def one_run(seed):
        data = design(seed)
        recipe = recipe_of(classifier, reducer, seed)
        reduced, full, _ = evaluate(data, recipe, protocol, baselines=True, calibrate=calibrate).scorecards.values()
        if isinstance(protocol, PercentageSplit):
            data = data.take(protocol.splits(data, seed)[0][0])
        true_full = on_fresh_patients(data, replace(recipe, reducers=()), fresh, calibrate)
        true_reduced = on_fresh_patients(data, recipe, fresh)
        found = []
        for name in names:
            measure = name.removeprefix("change in ")
            estimate = getattr(full, measure)
            truth = getattr(true_full, measure).value
            if name != measure:
                estimate = getattr(reduced, measure).change_from(estimate)
                truth = getattr(true_reduced, measure).value - truth
            low, high = estimate.interval
            found.append((low <= truth <= high, high - low))
        return found

    covered, widths = np.mean(parallel_map(one_run, range(runs)), axis=0).T
    return dict(zip(names, covered, strict=True)), dict(zip(names, widths, strict=True))


def calibration(design, classifier, reducer, runs):
    """Each run's calibration slope and Brier score on fresh patients."""
    fresh = cohort(FRESH_PATIENTS, seed=10**6, intercept=design.keywords.get("intercept", INTERCEPT))

    def one_run(seed):
        card = on_fresh_patients(design(seed), recipe_of(classifier, reducer, seed), fresh, calibrate=True)
        return card.calibration_slope.value, card.brier.value

    return np.transpose(parallel_map(one_run, range(runs)))


def promises(patients, reducer, loss, runs):
    """The share of runs in which `keep=auto` loses no more than it promised, and each run's share of rows kept."""
    fresh = cohort(5 * FRESH_PATIENTS, seed=10**6)

    def one_run(seed):
        data = cohort(patients, seed)
        used = train(data, recipe_of("svm", f"{reducer} keep=auto loss={loss}", seed))
        scores = used.pipeline.scores(fresh)
        full = on_fresh_patients(data, replace(used.used, reducers=()), fresh)
        reduced = Scorecard.of_scores(full.held_out, scores)
        lost = max(getattr(full, name).value - getattr(reduced, name).value for name in ("auc", "balanced_accuracy"))
        return 100 * lost <= loss, used.kept_rows / patients

    kept_promise, shares = np.transpose(parallel_map(one_run, range(runs)))
    return kept_promise.mean(), shares


def coverage_rows(runs):
    for protocol, title in (
        (CrossValidation(), "10 folds"),
        (CrossValidation(3), "3 folds"),
        (PercentageSplit(), "75/25"),
    ):
        for name, design in DESIGNS.items():
            covered, widths = coverage(design, protocol, runs)
            yield f"{name}, {title}", *(f"{covered[each]:.0%} (± {50 * widths[each]:.1f})" for each in COVERED)


def calibration_rows(runs):
    designs = (partial(cohort, 2000), partial(cohort, 100, visits=20), partial(cohort, 5000, intercept=-4))
    for kind in CLASSIFIERS:
        for reducer in ("", "boundary keep=4%", "dgsot keep=4%", "random keep=4%"):
            cells = []
            for design in designs:
                slopes, briers = calibration(design, kind.name, reducer, runs)
                low, median, high = np.nanpercentile(slopes, [25, 50, 75])
                cells.append(f"{median:.2f} ({low:.2f}–{high:.2f}), {briers.mean():.3f}")
            yield f"`{kind.name}`", f"`{reducer}`" if reducer else "all rows", *cells


def promise_rows(runs):
    for reducer in ("boundary", "random"):
        for patients, loss in ((300, 0.5), (1000, 2), (4000, 0.5), (4000, 2), (20_000, 0.5)):
            kept_promise, shares = promises(patients, reducer, loss, runs)
            yield (
                f"`{reducer}`",
                f"{patients:,}",
                f"{loss:g}",
                f"{kept_promise:.0%}",
                f"{np.mean(shares < 1):.0%}",
                (f"{np.median(shares):.1%}"),
            )


def run():
    header = ["Design", "Accuracy", "Sensitivity", "AUC", "Brier score", "Change in accuracy", "Change in AUC"]
    table("Coverage of 95% intervals in 100 runs (and their mean half-width in points)", header, coverage_rows(100))
    header = ["Classifier", "Rows", "2,000 rows", "100 patients × 20 visits", "5,000 rows, 5% positive"]
    table("Calibration slope on fresh patients: median (quartiles), and Brier score", header, calibration_rows(40))
    header = ["Reducer", "Rows", "Loss allowed", "Promise kept", "Runs that reduced", "Median share kept"]
    table("`keep=auto` in 30 runs", header, promise_rows(30))
