"""The reducers as imbalanced-learn's samplers."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.svm
from imblearn.pipeline import make_pipeline
from imblearn.utils import estimator_checks
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from parelab.core import reduce
from parelab.core.classify import Svm
from parelab.core.errors import InputError
from parelab.core.evaluate import Recipe
from parelab.core.reduce import Boundary, Dgsot, RandomSample
from parelab.core.svm import SVC

SAMPLERS = [kind() for kind in reduce.Sampler.__subclasses__() if kind.__module__.startswith("parelab")]

X, y = make_classification(400, 6, n_informative=4, weights=[0.7], flip_y=0.05, random_state=0)


def chosen(**settings):
    return Boundary(keep=40, **settings).fit(X, y).sample_indices_.tolist()


@pytest.mark.parametrize("sampler", SAMPLERS, ids=lambda sampler: sampler.name)
def test_imbalanced_learns_checks(sampler):
    for estimator, check in estimator_checks.estimator_checks_generator(sampler):
        check(estimator)
    estimator_checks.check_dataframe_column_names_consistency(sampler.name, sampler)


@pytest.fixture
def table():
    frame = pd.DataFrame({"dose": X[:, 0].astype("float32"), "age": (50 + 10 * X[:, 1]).astype(int)})
    frame.index = [f"p{number}" for number in range(len(X))]
    return frame, pd.Series(np.array(["well", "ill"])[y], frame.index, "category", "outcome")


def test_real_rows_keep_their_index_and_types(table):
    frame, outcome = table
    rows, labels = Boundary(keep=40).fit_resample(frame, outcome)
    pd.testing.assert_frame_equal(rows, frame.loc[rows.index])
    pd.testing.assert_series_equal(labels, outcome.loc[rows.index])


def test_synthetic_rows_are_not_rounded_and_borrow_no_index(table):
    frame, outcome = table
    sampler = Dgsot(keep=40, weights=True)
    rows, labels = sampler.fit_resample(frame, outcome)
    assert rows.dtypes.to_dict() == {"dose": "float32", "age": "float64"}
    assert (labels.dtype, labels.name) == (outcome.dtype, "outcome")
    assert list(rows.index) == list(labels.index) == list(range(len(rows)))
    assert np.average(rows.age, weights=sampler.sample_weight_) == pytest.approx(frame.age.mean())
    assert sampler.sampling_strategy_ == labels.value_counts().to_dict()


def test_weights_are_opt_in_except_in_a_recipe():
    assert set(Boundary(keep=40).fit(X, y).sample_weight_) == {1}
    assert Recipe(reducers=[Boundary()]).reducers[0].weights is True
    sampler = clone(Boundary(keep=40, weights=True))
    labels = sampler.fit_resample(X, y)[1]
    np.testing.assert_allclose(np.bincount(labels, sampler.sample_weight_), np.bincount(y))


@pytest.mark.parametrize(("keep", "rows"), [(0.29, 116), (np.float32(0.1), 40), (1.0, 400), (1e-7, 2), (7, 7)])
def test_keep_may_be_a_fraction(keep, rows):
    sampler = pickle.loads(pickle.dumps(clone(RandomSample(keep=keep))))
    assert (len(sampler.fit_resample(X, y)[0]), sampler.get_params()["keep"]) == (rows, keep)


@pytest.mark.parametrize(
    "state", [lambda: 2**40, lambda: np.random.default_rng(5), lambda: np.random.SeedSequence(5), lambda: np.uint8(5)]
)
def test_equal_random_states_give_equal_rows(state):
    first, second, other = (RandomSample(random_state=each).fit(X, y).sample_indices_ for each in (state(), state(), 1))
    assert first.tolist() == second.tolist() != other.tolist()


@pytest.mark.parametrize(
    ("classifier", "spec"),
    [
        (SVC(C=30, gamma=0.5), "svm C=30 gamma=0.5 scale=none"),
        (sklearn.svm.SVC(gamma="auto", class_weight="balanced"), f"svm gamma={1 / 6} class_weight=balanced scale=none"),
        (sklearn.svm.LinearSVC(C=0.1), "svm kernel=linear C=0.1 scale=none"),
        (make_pipeline(StandardScaler(), SVC(C=5)), "svm C=5"),
        (SVC(class_weight={1: 9}), "svm label_weights=1:9 scale=none"),
        (Svm(C=5.0), "svm C=5"),
    ],
)
def test_an_svm_chooses_the_rows_that_its_spec_does(classifier, spec):
    assert chosen(classifier=classifier) == chosen(classifier=spec) != chosen()


@pytest.mark.parametrize(
    "classifier",
    [RandomForestClassifier(5), make_pipeline(StandardScaler(), KNeighborsClassifier()), RidgeClassifier()],
)
def test_any_estimator_judges_the_rows_and_is_left_unfitted(classifier, monkeypatch):
    fits = []
    fit = type(classifier).fit
    monkeypatch.setattr(type(classifier), "fit", lambda *given, **named: fits.append(1) or fit(*given, **named))
    assert chosen(classifier=classifier) == chosen(classifier=classifier)
    assert fits
    assert not hasattr(classifier, "classes_")


def test_a_search_reaches_the_samplers_classifier():
    pipeline = make_pipeline(Boundary(keep=0.2, classifier=SVC()), SVC())
    search = GridSearchCV(pipeline, {"boundary__classifier__C": [7]}, cv=2, error_score="raise").fit(X, y)
    assert (search.best_estimator_[0].classifier.C, pipeline[0].classifier.C) == (7, 1)


@pytest.mark.parametrize(
    ("name", "value"), [("keep", 1.5), ("keep", 0.0), ("classifier", SVC), ("classifier", 3), ("random_state", -1)]
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(InputError, match=f"{name} must"):
        Boundary(**{name: value}).fit(X, y)
