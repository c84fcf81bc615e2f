"""What tolerances cost, and whether Suggest keeps its word."""

import numpy as np
from common import LI_SETS, dataset, split, table, timed

from parelab.core.advice.suggestion import suggest
from parelab.core.classify import CLASSIFIERS
from parelab.core.data.samples import waveform
from parelab.core.data.splits import holdout
from parelab.core.evaluate import Recipe, prepare
from parelab.core.preprocess.ranking import relevance
from parelab.core.reduce import ToleranceReducer
from parelab.core.scoring import HeldOut, Scorecard
from parelab.core.tolerance import Profile, Tolerance, group_rows
from parelab.core.training.pipeline import Trainer

LARGE_SETS = ("support2", "cardio", "cdc-diabetes", "adult", "ist")
MEASURES = ("mean_auc", "accuracy", "balanced_accuracy")


def ordinary_profile(data, numbers_only=False):
    """0.6 standard deviations on the five most relevant attributes. Labels must be equal."""
    attributes = [each for each in data.predictors if not (numbers_only and each.is_coded)]
    attributes.sort(key=lambda each: -relevance(data, each))
    amounts = [0 if each.is_coded else 0.6 * float(np.nanstd(data.column(each.name))) for each in attributes[:5]]
    return Profile(tuple(Tolerance(each.name, amount) for each, amount in zip(attributes, amounts, strict=False)))


def outcomes(training, test, recipe, reducers):
    """For each reducer: the percentage of rows kept, then the points gained in each measure, then the time taken."""
    trainer = Trainer(training, recipe)
    held_out = HeldOut.of(test, [np.arange(len(test))])

    def figures(*reducers):
        run = trainer.train(reducers)
        card = Scorecard.of_scores(held_out, run.pipeline.scores(test))
        return 100 * np.array([run.kept_rows / len(training), *(getattr(card, name).value for name in MEASURES)])

    full = figures() * [0, 1, 1, 1]
    return [figures(reducer) - full for reducer in reducers]


def cost_rows(names=LARGE_SETS, seeds=range(3), numbers_only=False):
    for name in names:
        cells = []
        for kind in CLASSIFIERS:
            runs = []
            for seed in seeds:
                training, test = split(name, seed)
                profile = ordinary_profile(training, numbers_only)
                reducers = [ToleranceReducer(profile=profile, rows=rows) for rows in ("fitted", "fewest")]
                runs.append(outcomes(training, test, Recipe(kind(), seed=seed), reducers))
            cells += [f"{auc:+z.2f} ({kept:.1f}%)" for kept, auc, *_ in np.mean(runs, axis=0)]
        yield f"{name}{', numbers only' * numbers_only}", *cells


def suggested(training, test, seed, loss):
    recipe = Recipe(seed=seed)
    reducer = ToleranceReducer(profile=suggest(training, recipe, loss).profile)
    return outcomes(training, test, recipe, [reducer])[0]


def suggestion_rows(seeds=range(20)):
    means = [np.mean([suggested(*split(name, seed), seed, 1) for seed in seeds], axis=0) for name in LI_SETS]
    for name, (kept, *changes) in zip((*LI_SETS, "**mean**"), (*means, np.mean(means, axis=0)), strict=True):
        yield name, f"{100 - kept:.1f}%", *(f"{change:+z.2f}" for change in changes)


PROMISE_CASES = (
    ("support2", 2000),
    ("ist", 2000),
    ("adult", 5000),
    ("cardio", 2000),
    ("cdc-diabetes", 2000),
    ("cdc-diabetes", 10_000),
    ("diabetes-130, 30 days", 5000),
)


def promise_rows(cases=PROMISE_CASES, seeds=range(10), loss=1):
    for name, rows in cases:
        data = dataset(name)
        runs = []
        for seed in seeds:
            random = np.random.default_rng(seed)
            seen, fresh = holdout(data, rows / len(data), random)
            runs.append(suggested(data.take(seen), data.take(random.permutation(fresh)[:50_000]), seed, loss))
        kept, auc, _, balanced = np.transpose(runs)
        within = np.count_nonzero(np.minimum(auc, balanced) >= -loss)
        yield name, f"{rows:,}", f"{within} of {len(runs)}", f"{np.median(100 - kept):.0f}%", f"{auc.mean():+z.2f}"


def growth_rows():
    import resource  # Here, because Windows lacks it and the tests import this module.

    for rows in (100_000, 1_000_000):
        data = waveform(rows)
        profile = ordinary_profile(data)
        seconds, rows_kept = timed(prepare, data, Recipe(reducers=(ToleranceReducer(profile=profile),)))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        yield f"{rows:,}", timed(group_rows, data, profile)[0], seconds, f"{len(rows_kept.reduction.data):,}", f"{peak}"


def run():
    header = ["Rows", "Cover alone (s)", "With tuning and the choice of rows (s)", "Kept", "Peak memory (MB)"]
    table("Growth, on waveform", header, growth_rows())
    header = ["Set", *(f"`{kind.name}`, {rows}" for kind in CLASSIFIERS for rows in ("fitted", "fewest"))]
    rows = [*cost_rows(), *cost_rows(["adult"], numbers_only=True)]
    table("Change in AUC, in points (and rows kept)", header, rows)
    header = ["Set", "Removed", "AUC", "Accuracy", "Balanced accuracy"]
    table("Suggest on the paper's sets: change in points", header, suggestion_rows())
    header = ["Set", "Rows seen", "Within 1 point", "Median removed", "Mean change in AUC"]
    table("Suggest on fresh rows", header, promise_rows())
