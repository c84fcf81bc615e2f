import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from parelab.core.classify import CLASSIFIERS, NaiveBayes, Svm
from parelab.core.classify.softmax_regression import fit_logistic
from parelab.core.classify.svm import NOT_CONVERGED
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import from_matrix
from parelab.core.errors import InputError
from parelab.core.reduce import REDUCERS
from parelab.core.svm import SolverOptions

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


@pytest.mark.parametrize("ridge", [1e-8, 100])
@pytest.mark.parametrize("count", [2, 4])
def test_logistic_regression_agrees_with_scikit_learn(count, ridge):
    random = np.random.default_rng(0)
    classes, weights = random.integers(count, size=30_000), random.random(30_000) / 10
    features = 50 + 3 * random.standard_normal((30_000, 5)) + classes[:, None] * [1, 0, -2, 0.5, 0]
    ours = fit_logistic(features, classes, weights, ridge)
    theirs = LogisticRegression(C=0.5 / ridge, tol=1e-8).fit(scale(features), classes, weights)
    probabilities = softmax(features @ ours.weights + ours.intercepts, axis=1)
    assert ours.converged
    np.testing.assert_allclose(probabilities, theirs.predict_proba(scale(features)), atol=2e-3)


def test_the_network_copes_with_fewer_distinct_rows_than_clusters():
    data = from_matrix("few", np.array([[0.0], [0], [0], [5], [5], [6]]), np.repeat([0, 1], 3), "ab")
    predictor = CLASSIFIERS.parse("rbf-network clusters=4").fit(data).predictor
    assert len(predictor.basis.log_priors) == 3
    np.testing.assert_array_equal(predictor.scores(data).argmax(axis=1), data.classes)


def test_tuning_finds_what_fixed_settings_miss():
    matrix = np.random.default_rng(0).uniform(-1, 1, (900, 2))
    data = from_matrix("stripes", matrix, np.sin(9 * matrix[:, 0]) > 0, "ab")
    fit, test = data.take(np.arange(600)), data.take(np.arange(600, 900))
    plain, tuned = (
        np.mean(svm.fit(fit).predictor.scores(test).argmax(axis=1) == test.classes) for svm in (Svm(tune=False), Svm())
    )
    assert tuned > plain + 0.1


def test_not_converging_is_reported(monkeypatch, mixed):
    monkeypatch.setattr("parelab.core.svm.SolverOptions", lambda tolerance: SolverOptions(tolerance, max_steps=3))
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


def test_the_network_takes_a_missing_value_for_evidence_of_no_class():
    random = np.random.default_rng(0)
    classes = (random.random(2000) < 0.2).astype(int)
    matrix = random.standard_normal((2000, 2)) + classes[:, None] * [8, 3]
    predictor = CLASSIFIERS.parse("rbf-network ridge=1").fit(from_matrix("train", matrix, classes, "ab")).predictor
    unmeasured = from_matrix("test", np.array([[np.nan, -1], [np.nan, 4]]), np.arange(2), "ab")
    assert predictor.scores(unmeasured).argmax(axis=1).tolist() == [0, 1]
