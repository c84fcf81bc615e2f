"""The papers' tables, reproduced on held-out rows. The papers' own figures are in brackets."""

import numpy as np
from common import LI_SETS, dataset, score, split, table, timed
from sklearn.svm import SVC

from parelab.core.classify import CLASSIFIERS
from parelab.core.data import Encoder
from parelab.core.data.splits import holdout
from parelab.core.evaluate import CrossValidation, Recipe, evaluate
from parelab.core.preprocess.pca import Components
from parelab.core.preprocess.ranking import rank_attributes
from parelab.core.reduce import REDUCERS, Task, ToleranceReducer
from parelab.core.tolerance import Profile, Tolerance, group_rows

AWAD_SETS = ("yeast-noid", "optdigits", "waveform-5000")
AWAD_SVM = CLASSIFIERS.parse("svm kernel=poly degree=2 coef0=1").plain()
RUNS = range(10)
# Accuracy at 4, 12 and 20% on each of the three sets.
AWAD = {
    "rocchio": ("6.3", (46, 47, 53), (81, 81, 81), (54, 55, 55)),
    "random": ("6.4", (80, 79, 84), (96, 98, 98), (80, 83, 80)),
    "tct": ("6.5", (83, 91.7, 89), (97, 98, 98), (74, 73, 71)),
    "tctd": ("6.6", (92, 85, "N/A"), (98, "N/A", "N/A"), (73, "N/A", "N/A")),
    "oct": ("6.7", (71, 59, 44), (83, "N/A", "N/A"), (82, 82, "N/A")),
}

SMO = "svm kernel=linear C=1 scale=minmax class_weight=none"
LI_CLASSIFIERS = (SMO, "naive-bayes", "rbf-network")
LI_TRAINING = ((99.0, 85.9, 88.4, 58.3, 77.5), (97.4, 78.3, 85.8, 56.8, 76.3), (95.7, 64.2, 80.6, 58.1, 65.9))
LI_SPLIT = (
    ((98.0, 82.8, 92.3, 56.0, 77.8), (98.7, 83.2, 71.1, 66.3, 81.7)),
    ((96.7, 78.0, 88.9, 55.9, 77.3), (98.8, 82.0, 71.1, 43.0, 77.0)),
    ((94.7, 52.9, 84.6, 59.5, 65.6), (96.0, 64.0, 65.8, 62.8, 66.5)),
)
LI_COMPRESSION = ((72.8, -1.0), (66.7, -0.2), (42.7, 3.4), (53.3, -0.4), (71.4, 0.4))
LI_TIME_SAVED = (62.9, 77.6, 58.3, 59.8, 53.8)
WEKA_COUNTS = ((678, 593, 137, 201, 595), (672, 540, 133, 196, 586))
WEKA_RBF = (95.9, 79.7, 85.8, 64.3, 75.4)


def awad_split(name, seed):
    data = dataset(name).take(np.arange(3823)) if name == "optdigits" else dataset(name)
    return tuple(map(data.take, holdout(data, 0.4, np.random.default_rng(seed))))


def awad_mean(name, spec=None):
    return np.mean([score(*awad_split(name, seed), spec, AWAD_SVM, seed) for seed in RUNS], axis=0)


def awad_baseline():
    for name, theirs in zip(AWAD_SETS, (86, 98, 78), strict=True):
        accuracy, seconds, rows = awad_mean(name)
        yield name, round(rows), f"{1000 * seconds:.0f} ms", f"{accuracy:.1f} ({theirs})"


def awad_method(method):
    setting = REDUCERS[method].presets.get("As in the paper", "")
    for name, figures in zip(AWAD_SETS, AWAD[method][1:], strict=True):
        full, full_seconds, _ = awad_mean(name)
        for share, theirs in zip((4, 12, 20), figures, strict=True):
            budget = sum(map(len, awad_split(name, 0))) * share // 100
            accuracy, seconds, rows = awad_mean(name, f"{method} keep={budget} {setting}")
            by_default = awad_mean(name, f"{method} keep={budget}")[0]
            gains = f"{1 - seconds / full_seconds:z.0%}", f"{accuracy / full - 1:+z.0%}"
            yield (
                f"{name}, {share}%",
                f"{rows:.0f} of {budget}",
                f"{accuracy:.1f} ({theirs})",
                *gains,
                f"{by_default:.1f}",
            )


def li_training():
    for spec, figures in zip(LI_CLASSIFIERS, LI_TRAINING, strict=True):
        ours = (score(dataset(name), dataset(name), None, CLASSIFIERS.parse(spec))[0] for name in LI_SETS)
        yield f"`{spec.split()[0]}`", *(f"{a:.1f} ({b})" for a, b in zip(ours, figures, strict=True))


def li_split():
    for spec, figures in zip(LI_CLASSIFIERS, LI_SPLIT, strict=True):
        for part, title in enumerate(("training", "test")):
            runs = [
                [
                    (halves := split(name, seed))
                    and score(halves[0], halves[part], None, CLASSIFIERS.parse(spec), seed)[0]
                    for name in LI_SETS
                ]
                for seed in RUNS
            ]
            yield (
                f"`{spec.split()[0]}`, {title}",
                *(f"{a:.1f} ({b})" for a, b in zip(np.mean(runs, axis=0), figures[part], strict=True)),
            )


def li_profile(training, removed):
    """The first four attributes by PCA, with the one width that removes nearest to the paper's share of rows."""
    ranks = rank_attributes(training, Components.fit(training, most=1))[:4]
    deviations = {
        rank.name: 0.0 if training.attribute(rank.name).is_coded else float(np.nanstd(training.column(rank.name)))
        for rank in ranks
    }
    profiles = [
        Profile(tuple(Tolerance(name, width * deviation) for name, deviation in deviations.items()), "paper")
        for width in np.linspace(0, 1.5, 61).tolist()
    ]
    kept = (1 - removed / 100) * len(training)
    return min(profiles, key=lambda profile: abs(len(group_rows(training, profile).kept) - kept))


def li_run(name, seed, removed):
    """Percentages: rows removed, accuracy gained, and training time saved in LIBSVM's SMO and in our solver."""
    training, test = split(name, seed)
    smo = CLASSIFIERS.parse(SMO)
    kept = ToleranceReducer(profile=li_profile(training, removed)).reduce(Task.of(training, smo)).data
    encoder = Encoder.fit(training, "minmax")

    def figures(rows):
        libsvm_seconds, _ = timed(SVC(kernel="linear").fit, encoder.transform(rows), rows.classes)
        own_seconds, fitted = timed(smo.fit, rows)
        accuracy = np.mean(fitted.predictor.scores(test).argmax(axis=1) == test.classes)
        return np.array([len(rows), libsvm_seconds, own_seconds]), accuracy

    (before, full_accuracy), (after, accuracy) = figures(training), figures(kept)
    rows_saved, *time_saved = 100 * (1 - after / before)
    return rows_saved, 100 * (accuracy - full_accuracy), *time_saved


def li_pipeline():
    theirs = np.column_stack([LI_COMPRESSION, LI_TIME_SAVED])
    ours = np.array(
        [
            np.mean([li_run(name, seed, removed) for seed in range(20)], axis=0)
            for name, (removed, _) in zip(LI_SETS, LI_COMPRESSION, strict=True)
        ]
    )
    rows = zip((*LI_SETS, "**mean**"), (*ours, ours.mean(axis=0)), (*theirs, theirs.mean(axis=0)), strict=True)
    for name, (removed, change, libsvm, own), paper in rows:
        yield (
            name,
            f"{removed:.1f} ({paper[0]:.1f})",
            f"{change:+.1f} ({paper[1]:+.1f})",
            f"{libsvm:.0f} ({paper[2]:.0f})",
            f"{own:.0f}",
        )


def weka_references():
    for spec, counts in zip(LI_CLASSIFIERS, WEKA_COUNTS, strict=False):
        ours = (
            score(data := dataset(name), data, None, CLASSIFIERS.parse(spec))[0] * len(data) / 100 for name in LI_SETS
        )
        yield (
            f"`{spec.split()[0]}`, training rows right",
            *(f"{a:.0f} ({b})" for a, b in zip(ours, counts, strict=True)),
        )
    cells = []
    for name, theirs in zip(LI_SETS, WEKA_RBF, strict=True):
        runs = (
            evaluate(dataset(name), Recipe(CLASSIFIERS.parse("rbf-network"), seed=seed), CrossValidation())
            for seed in RUNS
        )
        cells.append(f"{100 * np.mean([run.scorecard.accuracy.value for run in runs]):.1f} ({theirs})")
    yield "`rbf-network`, 10-fold accuracy", *cells


def run():
    table("Weka 3.6.14's results (in brackets)", ["Classifier", *LI_SETS], weka_references())
    table("Awad, Table 6.1: all training rows", ["Set", "Rows", "Training", "Accuracy"], awad_baseline())
    for method, (number, *_) in AWAD.items():
        header = ["Set and size", "Rows", "Accuracy", "PG", "GL", "Accuracy with our defaults"]
        table(f"Awad, Table {number}: `{method}`", header, awad_method(method))
    table("Li, Table 4.1: accuracy on the training set", ["Classifier", *LI_SETS], li_training())
    table("Li, Table 4.2: 75/25 splits", ["Classifier", *LI_SETS], li_split())
    header = ["Set", "Removed (%)", "Change (points)", "Time saved in LIBSVM (%)", "In our solver (%)"]
    table("Li, Table 4.3: their own pipeline, 20 splits", header, li_pipeline())
