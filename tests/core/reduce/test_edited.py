from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import random_array
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from parelab.core.classify import NaiveBayes, Svm
from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.data.samples import from_matrix
from parelab.core.reduce import REDUCERS, Task
from parelab.core.reduce.edited import herding
from parelab.core.reduce.edited.editing import held_out_margins


def reduced(spec, data, classifier=None):
    return REDUCERS.parse(spec).reduce(Task.of(data, classifier))


def margins(data, columns=slice(-1)):
    return held_out_margins(data, data.values[:, columns], np.random.default_rng(0))


@pytest.fixture(scope="module")
def noisy():
    """Two classes either side of x1 = 0, with 15% of the labels flipped."""
    random = np.random.default_rng(0)
    matrix = random.uniform(-1, 1, (3000, 3))
    return from_matrix("noisy", matrix, (matrix[:, 0] > 0) ^ (random.random(3000) < 0.15), "ab")


@pytest.mark.parametrize("learner", [DecisionTreeClassifier(random_state=0), KNeighborsClassifier(1)], ids=type)
def test_learners_that_would_memorise_noise_are_spared_it(learner, noisy):
    def error(spec):
        kept = reduced(spec, noisy).data
        predicted = learner.fit(kept.values[:, :-1], kept.classes).predict(noisy.values[:, :-1])
        return np.mean(predicted != (noisy.column("x1") > 0))

    assert error("edited") < error("random") / 2


def test_the_rows_need_no_weights_and_no_particular_classifier(noisy):
    first, second = (reduced("edited", noisy, classifier) for classifier in (Svm(scale="none"), NaiveBayes()))
    assert first.data.fingerprint == second.data.fingerprint
    assert not first.data.is_weighted
    assert "probabilities will be too sure" in first.notes[0]


def test_a_large_budget_is_filled_and_still_leaves_out_noise(noisy):
    kept = reduced("edited keep=95%", noisy).data
    dropped = noisy.take(np.setdiff1d(noisy.row_ids, kept.row_ids) - 1)
    assert len(set(kept.row_ids)) == 2850
    assert np.mean(dropped.classes != (dropped.column("x1") > 0)) > 0.9


def test_cases_of_a_rare_noisy_outcome_are_not_edited_away():
    """Hardly any patient's risk reaches a half, so a classifier gets nearly every case wrong."""
    random = np.random.default_rng(0)
    matrix = random.normal(size=(10_000, 2))
    risk = 1 / (1 + np.exp(3.3 - matrix[:, 0]))
    data = from_matrix("rare", matrix, random.random(10_000) < risk, ("no", "yes"))
    assert np.mean(margins(data)[data.classes == 1] > 0) > 0.55
    kept = reduced("edited keep=10%", data).data
    assert kept.classes.mean() == pytest.approx(data.classes.mean(), abs=0.001)
    assert np.median(risk[kept.row_ids[kept.classes == 1] - 1]) < 0.2


def test_a_patients_visits_do_not_vouch_for_each_other():
    random = np.random.default_rng(0)
    patients = np.column_stack([random.normal(size=(60, 3)), np.arange(60)])
    visits = from_matrix("visits", patients.repeat(30, axis=0), random.integers(2, size=60).repeat(30), "ab")
    assert np.mean(margins(visits, slice(3)) > 0) > 0.95
    assert np.mean(margins(visits.with_roles(patient="x4"), slice(3)) > 0) < 0.7


def test_weights_decide_which_label_is_the_noise_and_where_rows_go():
    """Every place has a row of each class, and only their weights tell the classes apart."""
    places = np.linspace(-1, 1, 500).repeat(2)
    classes = np.tile([0, 1], 500)
    weights = np.where(classes == (places > 0), 9.0, 1.0) * np.where(np.abs(places) > 0.5, 4, 1)
    kept = reduced("edited keep=100", replace(from_matrix("counts", places[:, None], classes, "ab"), weights=weights))
    kept_places = kept.data.column("x1")
    assert np.mean(kept.data.classes == (kept_places > 0)) > 0.97
    assert np.mean(np.abs(kept_places) > 0.5) == pytest.approx(0.8, abs=0.04)


def test_classes_too_small_to_learn_are_not_edited():
    matrix = np.random.default_rng(0).normal(size=(400, 2))
    reduction = reduced("edited keep=80", from_matrix("many", matrix, np.arange(400) % 40, list(map(str, range(40)))))
    assert reduction.data.class_counts().tolist() == [2] * 40
    assert not reduction.notes


def test_noise_is_found_among_thousands_of_sparse_words():
    random = np.random.default_rng(0)
    words = random_array((900, 3001), density=0.005, rng=random).tolil()
    topic = np.arange(900) % 2
    flipped = np.arange(900) < 90
    words[:, 2500] = topic[:, None]
    words[:, 3000] = (topic ^ flipped)[:, None]
    attributes = [*(Attribute(f"w{word}") for word in range(3000)), Attribute("class", Kind.NOMINAL, ("a", "b"))]
    kept = reduced("edited keep=200", Dataset.of("words", attributes, words.tocsc())).data
    assert kept.is_sparse
    assert flipped[kept.row_ids - 1].sum() <= 2


@pytest.mark.parametrize("rows", [1000, 200_000])
def test_herding_matches_the_quantiles_in_cells_of_bounded_size(rows, monkeypatch):
    sizes = []
    herded_cell = herding._herded_cell
    monkeypatch.setattr(herding, "_herded_cell", lambda *cell: sizes.append(len(cell[0])) or herded_cell(*cell))
    random = np.random.default_rng(0)
    points = np.linspace(0, 1, rows)[:, None]
    chosen = herding.herded(points, np.ones(rows), 100, random)
    assert len(set(chosen)) == 100
    np.testing.assert_allclose(np.sort(points[chosen, 0]), np.linspace(0.005, 0.995, 100), atol=0.035)
    assert max(sizes) <= 1500
    assert sum(sizes) <= 2500
