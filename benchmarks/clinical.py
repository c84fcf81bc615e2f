"""The default model on clinical outcomes, beside logistic regression and an untuned SVM."""

import numpy as np
from common import PARELAB, dataset, path_of, process, table
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from parelab.core.classify import Svm
from parelab.core.data import Encoder
from parelab.core.evaluate import CrossValidation, PercentageSplit, Recipe, evaluate
from parelab.core.reduce.boundary import Boundary

CLINICAL = ("diabetes", "support2", "ist", "adult", "diabetes-130, 30 days", "cdc-diabetes")
BALANCED = (
    "breast-w",
    "credit-a",
    "liver-disorders",
    "optdigits",
    "waveform-5000",
    "magic",
    "letter",
    "cardio",
    "waveform",
)


def protocol_for(data):
    if len(data) < 1000:
        return CrossValidation(10, repeats=3)
    return CrossValidation(10) if len(data) < 25_000 else PercentageSplit()


def logistic_auc(data, protocol):
    """scikit-learn's, on the same encoding and the same splits."""
    truth = []
    scores = []
    for training, test in protocol.splits(data, seed=1):
        training = data.take(training)
        encoder = Encoder.fit(training)
        model = LogisticRegression(max_iter=1000).fit(encoder.transform(training), training.classes)
        scores.append(model.decision_function(encoder.transform(data.take(test))))
        truth.append(data.classes[test])
    return roc_auc_score(np.concatenate(truth), np.concatenate(scores))


def clinical_rows(names=CLINICAL):
    for name in names:
        data = dataset(name)
        protocol = protocol_for(data)
        result = evaluate(data, Recipe(reducers=(Boundary(),)), protocol, baselines=True)
        reduced, full, random = result.scorecards.values()
        untuned = evaluate(data, Recipe(Svm().plain()), protocol).scorecard
        yield (
            f"{name} ({full.is_case.mean():.0%})",
            f"{logistic_auc(data, protocol):.3f}",
            *(
                f"{card.auc.value:.3f} / {card.accuracy.value:.1%} / {card.sensitivity.value:.0%}"
                for card in (full, reduced, random, untuned)
            ),
        )


def balanced_rows(names=BALANCED):
    for name in names:
        data = dataset(name)
        default, untuned = (evaluate(data, Recipe(svm), protocol_for(data)) for svm in (Svm(), Svm().plain()))
        yield (
            name,
            *(
                f"{each.scorecard.mean_auc.value:.3f} / {each.scorecard.accuracy.value:.2%}"
                for each in (default, untuned)
            ),
            default.scorecard.accuracy.change_from(untuned.scorecard.accuracy).in_points(),
            f"{default.arms[0].seconds / untuned.arms[0].seconds:.1f}×",
        )


def run():
    header = ["Set (positive)", "Logistic AUC", "`svm`", "`boundary` 4%", "Random 4%", "Untuned `svm`"]
    table("Clinical outcomes: AUC / accuracy / sensitivity", header, clinical_rows())
    header = ["Set", "`svm`", "Untuned", "Change in accuracy", "Time taken"]
    table("Balanced sets: AUC / accuracy", header, balanced_rows())
    commands = ([], ["--probabilities"], ["--reduce", "boundary"])
    seconds = (min(process(*PARELAB, "evaluate", path_of("support2"), *each)[0] for _ in range(3)) for each in commands)
    table(
        "Ten folds of support2, as a whole command: seconds",
        ["No options", "`--probabilities`", "`--reduce boundary`"],
        [list(seconds)],
    )
