import numpy as np
import pytest
from sklearn.svm import SVC

from parelab.core.classify import CLASSIFIERS, Svm, default_classifier
from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.errors import InputError
from parelab.core.evaluate import Recipe, prepare
from parelab.core.reduce import Boundary


@pytest.fixture
def data():
    random = np.random.default_rng(0)
    classes = random.random(300) < 0.2
    values = random.normal(size=(300, 2)) + classes[:, None]
    attributes = [Attribute("a"), Attribute("b"), Attribute("y", Kind.NOMINAL, ("no", "grade:3"))]
    return Dataset.of("table", attributes, np.column_stack([values, classes]))


def test_it_agrees_with_libsvm(data):
    scores = CLASSIFIERS.parse("svm C=1 gamma=0.5 scale=none label_weights=grade:3:7").fit(data).predictor.scores(data)
    reference = SVC(gamma=0.5, class_weight={1: 7}).fit(data.values[:, :2], data.classes)
    np.testing.assert_allclose(scores[:, 1] - scores[:, 0], reference.decision_function(data.values[:, :2]), atol=0.01)


def test_a_heavier_label_is_found_more_often_with_tuning_too(data):
    found = [Svm(label_weights=(f"grade:3:{weight}",)).fit(data).predictor.scores(data) for weight in (1, 4, 20)]
    light, middle, heavy = (scores.argmax(axis=1)[data.classes == 1].mean() for scores in found)
    assert light < middle < heavy


def test_reduced_rows_train_the_same_model_and_are_never_weighted_twice(data):
    kept = prepare(data, Recipe(Svm(C=1.0, label_weights=("grade:3:7",)), (Boundary(keep=100),))).reduction.data
    intended = default_classifier(kept)
    assert intended.label_weights == ("no:1", "grade:3:7")
    expected = intended.fit(kept).predictor.scores(data)
    for rows in (kept, intended.with_weights_in_rows(kept)):
        np.testing.assert_allclose(Svm().fit(rows).predictor.scores(data), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [("no", "as in yes:5"), ("no:0", "no:0"), ("no:nan", "no:nan"), ("no:1,no:2", "twice"), ("No:2", "Did you mean")],
)
def test_bad_weights(data, text, message):
    with pytest.raises(InputError, match=message):
        CLASSIFIERS.parse(f"svm label_weights={text}").fit(data)
