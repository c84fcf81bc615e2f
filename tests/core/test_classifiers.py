import numpy as np
import pytest

from parelab.core.classify import CLASSIFIERS, NaiveBayes, Svm
from parelab.core.classify.svm import NOT_CONVERGED
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import from_matrix
from parelab.core.errors import InputError
from parelab.core.reduce import REDUCERS
from parelab.core.svm import Effort, training

WEKA = {
    "breast-w": (678, 672),
    "credit-a": (593, 540),
    "hepatitis": (137, 133),
    "liver-disorders": (201, 196),
    "diabetes": (595, 586),
}


@pytest.mark.parametrize("name", WEKA)
def test_wekas_counts_on_the_training_set(name, public):
    data = load(Source(str(public / "papers" / f"{name}.arff"))).data
    smo, bayes = (
        np.sum(classifier.fit(data).predictor.scores(data).argmax(axis=1) == data.classes)
        for classifier in (CLASSIFIERS.parse(f"svm {Svm.presets['Weka SMO']}"), NaiveBayes())
    )
    assert abs(smo - WEKA[name][0]) <= 1
    assert bayes == WEKA[name][1]


def test_naive_bayes_by_hand(read):
    data = read("colour,c\nred,a\nred,a\nblue,b\n,b\nred,b\n").data
    likelihoods = np.exp(NaiveBayes().fit(data).predictor.scores(data))
    np.testing.assert_allclose(likelihoods[[0, 3]], [[3 / 7 * 3 / 4, 4 / 7 * 2 / 4], [3 / 7, 4 / 7]])


def test_tuning_finds_what_the_defaults_miss():
    matrix = np.random.default_rng(0).uniform(-1, 1, (900, 2))
    data = from_matrix("stripes", matrix, np.sin(9 * matrix[:, 0]) > 0, "ab")
    fit, test = data.take(np.arange(600)), data.take(np.arange(600, 900))
    plain, tuned = (
        np.mean(svm.fit(fit).predictor.scores(test).argmax(axis=1) == test.classes) for svm in (Svm(), Svm(tune=True))
    )
    assert tuned > plain + 0.1


def test_not_converging_is_reported(monkeypatch, mixed):
    monkeypatch.setattr(training, "Effort", lambda: Effort(max_steps=3))
    assert Svm().fit(mixed()).notes == (NOT_CONVERGED,)


@pytest.mark.parametrize(
    "spec", ["svm kernel=poly C=0.5 gamma=1e-05 class_weight=balanced tune=true", "rbf-network clusters=3"]
)
def test_a_spec_reads_back(spec):
    assert CLASSIFIERS.parse(spec).spec == spec


@pytest.mark.parametrize(
    ("registry", "spec", "cause"),
    [
        (CLASSIFIERS, "smv", "Did you mean 'svm'"),
        (CLASSIFIERS, "svm c=1", "Did you mean 'C'"),
        (CLASSIFIERS, "svm C=0", "C must be a number above 0"),
        (CLASSIFIERS, "svm C=nan", "C must be a number"),
        (CLASSIFIERS, "svm kernel=gauss", "linear or poly or rbf"),
        (CLASSIFIERS, "svm C=1 C=2", "once"),
        (REDUCERS, "tct keep=0.04", "a percentage such as 4%"),
        (REDUCERS, "tct keep=150%", "a percentage such as 4%"),
    ],
)
def test_a_bad_spec_names_its_fault(registry, spec, cause):
    with pytest.raises(InputError, match=cause):
        registry.parse(spec)
