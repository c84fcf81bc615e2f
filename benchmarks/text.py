"""The default SVM on text: raw, as word counts, and as TF-IDF from elsewhere."""

from dataclasses import replace

import numpy as np
from common import dataset, split, table

from parelab.core.classify import Svm
from parelab.core.data import Attribute, Kind
from parelab.core.evaluate import Recipe, SeparateFile, evaluate
from parelab.core.preprocess import Select, Text

OHSUMED_TOPICS = (0, 5, 10, 15, 20)


def as_foreign_counts(training, test):
    """Word counts as another tool would write them, with no sign of where they came from."""
    for counts in map(Text(weight="counts").fit(training).apply, (training, test)):
        yield replace(counts, attributes=tuple(replace(each, unit="") for each in counts.attributes))


def one_topic(data, code):
    outcome = Attribute(data.outcome.name, Kind.NOMINAL, ("no", "yes"))
    return data.changed([outcome.name], lambda _, codes: (outcome, 1.0 * (codes == code)))


def cases():
    corn = (dataset("ReutersCorn-train"), dataset("ReutersCorn-test"))
    counts = tuple(as_foreign_counts(*corn))
    yield "ReutersCorn, raw text", corn, Recipe()
    yield "The same with `select`", corn, Recipe(steps=(Select(),))
    yield "ReutersCorn, word counts", counts, Recipe()
    yield "The same with `scale=minmax`", counts, Recipe(Svm(scale="minmax"))
    yield "reuters", split("reuters"), Recipe()
    yield "ohsumed, 23 classes", split("ohsumed"), Recipe()
    for code in OHSUMED_TOPICS:
        yield f"ohsumed, topic {code} against the rest", [one_topic(part, code) for part in split("ohsumed")], Recipe()


def row(name, parts, recipe):
    card = evaluate(parts[0], recipe, SeparateFile(""), parts[1]).scorecard
    classes = len(parts[0].outcome.labels)
    f1 = card.f1.value if classes == 2 else np.mean([replace(card, positive=own).f1.value for own in range(classes)])
    return [name, *(f"{figure:.3f}" for figure in (f1, card.balanced_accuracy.value, card.mean_auc.value))]


def run():
    table("On the customary test rows", ["", "F1", "Balanced accuracy", "AUC"], [row(*case) for case in cases()])
