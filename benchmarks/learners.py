"""What reduced rows cost six of Weka's learners, each at its default settings."""

import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from common import WEKA, has_weka, split, table

from parelab.core.data.saving import export
from parelab.core.data.splits import sample_of
from parelab.core.reduce import REDUCERS, Task

LEARNERS = ("functions.SMO", "trees.J48", "trees.RandomForest", "bayes.NaiveBayes", "functions.Logistic", "lazy.IBk")
DEVELOPMENT = ("magic", "adult", "cardio", "cdc-diabetes", "pendigits", "letter")
"""`edited` was designed on these, and not on the others."""
UNSEEN = ("ijcnn1", "ist", "support2", "spambase", "waveform", "skin")
RARE_OUTCOMES = ("adult", "cdc-diabetes", "ijcnn1", "support2")
METHODS = ("random", "edited")
SEEDS = range(3)
TRAINING_ROWS = 10_000
TEST_ROWS = 3000
TOO_SLOW = {("letter", "functions.Logistic")}


@cache
def halves(name):
    random = np.random.default_rng(0)
    training, test = split(name, seed=1)
    return sample_of(training, TRAINING_ROWS, random), sample_of(test, TEST_ROWS, random)


def weka_scores(learner, training_file, test_file, rarest):
    """Accuracy, and the rarest class's AUC and sensitivity, in percent."""
    command = [*WEKA, f"weka.classifiers.{learner}", "-t", training_file, "-T", test_file, "-o", "-v", "-i"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    accuracy = re.search(r"Correctly Classified Instances +\S+ +(\S+)", output)[1]
    sensitivity, *_, auc = output.split("ROC Area")[1].splitlines()[1 + rarest].split()[:6]
    return float(accuracy), 100 * float(auc), 100 * float(sensitivity)


def learner_scores(name, rows):
    """The scores of each learner, trained on these rows of the set."""
    training, test = halves(name)
    rarest = training.class_counts().argmin()
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "training.arff"), Path(folder, "test.arff")
        for data, file in zip((rows, test), files, strict=True):
            others = {attribute.name for attribute in data.attributes if attribute not in data.predictors}
            export(data.with_columns([*data.columns_except(others), *data.columns([data.outcome])]), file)
        return [(np.nan,) * 3 if (name, each) in TOO_SLOW else weka_scores(each, *files, rarest) for each in LEARNERS]


@cache
def scores(name, method=None):
    """An array of learners by measures: from all rows, or the mean over seeds from a method's 4%."""
    training, _ = halves(name)
    if method is None:
        return np.array(learner_scores(name, training))
    reducer = REDUCERS.parse(f"{method} keep=4%")
    return np.mean([learner_scores(name, reducer.reduce(Task.of(training, seed=seed)).data) for seed in SEEDS], axis=0)


def losses(names):
    """Points of accuracy lost, as an array of methods by sets by learners."""
    return np.array([[scores(name)[:, 0] - scores(name, method)[:, 0] for name in names] for method in METHODS])


def loss_row(title, names):
    return title, float(np.nanmean([scores(name)[:, 0] for name in names])), *np.nanmean(losses(names), axis=(1, 2))


def by_set():
    for title, names in (("development", DEVELOPMENT), ("unseen", UNSEEN)):
        yield from (loss_row(name, [name]) for name in names)
        yield loss_row(f"**mean of the {title} sets**", names)
    yield loss_row("**mean of all**", DEVELOPMENT + UNSEEN)


def by_learner():
    means = np.nanmean(losses(DEVELOPMENT + UNSEEN), axis=1)
    return ((learner.split(".")[1], *each) for learner, each in zip(LEARNERS, means.T, strict=True))


def rare_outcomes():
    for name in RARE_OUTCOMES:
        means = (scores(name, method).mean(axis=0) for method in (None, *METHODS))
        yield name, *(f"{auc:.1f} / {sensitivity:.1f}" for _, auc, sensitivity in means)


def run():
    if not has_weka():
        print("Skipped: this suite needs Java, and Weka at WEKA_JAR.")
        return
    methods = [f"`{method}`" for method in METHODS]
    table("Points of accuracy lost at 4%, mean of six learners", ["Set", "All rows (%)", *methods], by_set())
    table("The same by learner, mean of the sets", ["Learner", *methods], by_learner())
    table("AUC / sensitivity for the rarer class, mean of six learners", ["Set", "All rows", *methods], rare_outcomes())
