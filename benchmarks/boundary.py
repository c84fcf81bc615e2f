"""Whether `boundary` holds its own against simpler methods, with its weights and without them.

BOUNDARY_SEEDS, BOUNDARY_ROWS and BOUNDARY_SETS (names with commas) shorten a run.
"""

import os
from dataclasses import replace

import numpy as np
from common import HARD_SETS, split, table
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from parelab.core.arrays.matrices import dense
from parelab.core.classify import Svm
from parelab.core.data import Encoder
from parelab.core.reduce import REDUCERS, Task
from parelab.core.scoring import HeldOut, Scorecard

SETS = (
    "spambase", "segment-challenge", "pendigits", "magic", "adult", "cardio", "support2", "ijcnn1", "skin", "shuttle",
    "cdc-diabetes", "diabetes-130", "kddcup99-10pct", "letter", "covtype", "isolet", "w8a", "reuters", "ohsumed",
)  # fmt: skip
SEEDS = range(int(os.environ.get("BOUNDARY_SEEDS", "5")))
TRAINING_ROWS = int(os.environ.get("BOUNDARY_ROWS", "100000"))
TEST_ROWS = 10_000
SPECS = ("boundary", "random weights=auto", "dgsot representative=nearest")
WIDEST = 1000
"""StandardScaler cannot centre sparse text, so wider sets get no figures from scikit-learn."""


def at_most(data, count, seed):
    return data.take(np.sort(np.random.default_rng(seed).permutation(len(data))[:count]))


def scikit_learn_scores(rows, test):
    """As from a file that scipy has read: the rows alone, with no weights or settings."""
    encoder = Encoder.fit(rows, "none")
    model = make_pipeline(StandardScaler(), SVC(break_ties=True)).fit(dense(encoder.transform(rows)), rows.classes)
    decisions = model.decision_function(dense(encoder.transform(test)))
    scores = np.full((len(test), len(test.outcome.labels)), -np.inf)
    scores[:, model.classes_] = np.column_stack([-decisions, decisions]) if decisions.ndim == 1 else decisions
    return scores


def measured(name, svm, seed):
    """Accuracy, balanced accuracy and AUC: of each spec, then of boundary and a sample in each use without weights."""
    training, test = split(name, seed)
    task = Task.of(at_most(training, TRAINING_ROWS, seed), svm, seed).settled()
    test = at_most(test, TEST_ROWS, seed)

    def figures(scores):
        card = Scorecard.of_scores(HeldOut.of(test, [np.arange(len(test))]), scores)
        return card.accuracy.value, card.balanced_accuracy.value, card.mean_auc.value

    def trained_on(rows):
        return figures(task.classifier.fit(rows, task.population, seed).predictor.scores(test))

    kept = [REDUCERS.parse(spec).reduce(task).data for spec in SPECS]
    unweighted = [replace(rows, weights=np.ones(len(rows))) for rows in kept[:2]]
    found = [trained_on(rows) for rows in kept + unweighted]
    for rows in unweighted:
        found.append(figures(scikit_learn_scores(rows, test)) if len(rows.attributes) < WIDEST else (np.nan,) * 3)
    return 100 * np.array(found)


def cells(figures):
    return ["" if np.isnan(each).all() else " / ".join(f"{value:.1f}" for value in each) for each in figures]


def run():
    names = os.environ.get("BOUNDARY_SETS", ",".join(SETS)).split(",")
    found = {}

    def with_weights():
        for name in names:
            for kind, svm in (("default", Svm()), ("fixed", HARD_SETS.get(name, Svm().plain()))):
                found[name, kind] = np.mean([measured(name, svm, seed) for seed in SEEDS], axis=0)
                yield f"{name}, {kind}", *cells(found[name, kind][:3])

    measures = f"at 4%: accuracy / balanced accuracy / AUC ({len(SEEDS)} seeds)"
    table(f"Beside simpler methods {measures}", ["Set, SVM", *(f"`{spec}`" for spec in SPECS)], with_weights())
    table(
        f"With weights dropped {measures}",
        ["Set, SVM", "Same settings: `boundary`", "Random", "StandardScaler + SVC(): `boundary`", "Random"],
        ((f"{name}, {kind}", *cells(figures[3:])) for (name, kind), figures in found.items()),
    )
