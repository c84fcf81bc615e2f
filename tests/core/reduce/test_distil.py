from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from parelab.core.classify import CLASSIFIERS, Svm
from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.data.samples import from_matrix
from parelab.core.reduce import REDUCERS, Task
from parelab.core.reduce.distil import reducer
from parelab.core.reduce.distil.descent import Descent
from parelab.core.reduce.distil.gradient import SmallSvm, losses
from parelab.core.reduce.distil.judge import Judge
from parelab.core.reduce.distil.nearness import nearness
from parelab.core.reduce.distil.space import Space
from parelab.core.scoring import HeldOut, Scorecard
from parelab.core.svm import Kernel, Problem, SolverOptions
from parelab.core.svm.margins import margins_under

DAY = 86_400_000


def reduced(spec, data, svm=None):
    return REDUCERS.parse(spec).reduce(Task.of(data, svm or Svm(C=1.0)))


def scorecard(spec, training, test, svm):
    task = Task.of(training, svm)
    rows = REDUCERS.parse(spec).reduce(task).data if spec else training
    scores = svm.fit(rows, task.population).predictor.scores(test)
    return Scorecard.of_scores(HeldOut.of(test, [np.arange(len(test))]), scores)


def blobs(count, seed, classes=6):
    """Each class has three clusters, which overlap with others."""
    centres = np.random.default_rng(0).normal(size=(3 * classes, 8))
    random = np.random.default_rng(seed)
    cluster = random.integers(len(centres), size=count)
    rows = centres[cluster] + 0.7 * random.normal(size=(count, 8))
    return from_matrix("blobs", rows, cluster % classes, "abcdef"[:classes])


@pytest.mark.parametrize("kernel", [Kernel("rbf", 0.3), Kernel("poly", 0.3, 2, 1.0), Kernel("linear")], ids=str)
@pytest.mark.parametrize("cost", [0.5, 20.0])
def test_the_gradient_is_that_of_the_loss_through_an_exact_svm(kernel, cost):
    random = np.random.default_rng(1)
    classes = np.repeat([0, 1], 100)
    matrix = random.normal(size=(200, 3)) + classes[:, None] + 2
    chosen = np.r_[:4, 100:104]
    costs = np.full(8, cost)

    def loss(kept):
        machine = Problem(kept, classes[chosen], 2, costs, kernel).train(SolverOptions(1e-10)).machine
        return losses(margins_under(machine, matrix, classes), 2.0).sum()

    nudges = 1e-4 * np.eye(24).reshape(24, 8, 3)
    expected = np.array([loss(matrix[chosen] + nudge) - loss(matrix[chosen] - nudge) for nudge in nudges])
    space = Space(matrix, kernel)
    svm = SmallSvm(space, classes, classes[chosen], costs)
    found = svm.gradient(space.coordinates(matrix[chosen]), np.arange(200), np.ones(200), 2.0).kept.ravel()
    assert found @ expected > 0.99 * np.linalg.norm(found) * np.linalg.norm(expected)


@pytest.mark.parametrize("spec", ["kernel=rbf", "kernel=poly coef0=1 degree=2", "kernel=linear"])
def test_a_few_rows_of_many_classes_do_as_well_as_all_and_better_than_real_ones(spec):
    svm = CLASSIFIERS.parse(f"svm C=1 {spec}")
    training, test = blobs(5000, 1), blobs(5000, 2)
    full, distilled, real = (
        scorecard(method, training, test, svm).accuracy.value for method in ("", "distil keep=30", "boundary keep=30")
    )
    assert distilled > max(full - 0.015, real + 0.01)


def test_a_rare_outcome_keeps_its_auc_and_sensitivity():
    def cohort(seed):
        random = np.random.default_rng(seed)
        rows = random.normal(size=(12_000, 6))
        risk = rows[:, 0] + 0.5 * rows[:, 1] ** 2 + random.logistic(size=len(rows))
        return from_matrix("cohort", rows, risk > 5, ("well", "ill"))

    svm = Svm(C=0.3, gamma=0.05, class_weight="balanced")
    full, distilled = (scorecard(spec, cohort(1), cohort(2), svm) for spec in ("", "distil keep=0.5%"))
    assert distilled.auc.value > full.auc.value - 0.01
    assert distilled.balanced_accuracy.value > full.balanced_accuracy.value - 0.02


def test_weights_steer_the_boundary():
    random = np.random.default_rng(0)
    classes = np.repeat([0, 1], 1500)
    data = from_matrix("line", random.normal(size=(3000, 1)) + classes[:, None], classes, "ab")
    data = replace(data, weights=np.where(classes == 1, 2.0, 1.0))
    svm = Svm(kernel="linear", C=1.0, class_weight="none")
    kept = reduced("distil keep=10", data, svm).data
    predicted = svm.fit(kept, svm.population(data)).predictor.scores(data).argmax(axis=1)
    np.testing.assert_allclose(kept.class_weights(), data.class_weights())
    assert data.column("x1")[predicted == 1].min() == pytest.approx(0.5 - np.log(2), abs=0.2)


@pytest.fixture(scope="module")
def untidy():
    random = np.random.default_rng(0)
    count = 800
    columns = {
        Attribute("patient"): np.arange(count) // 2,
        Attribute("age"): random.integers(18, 90, count),
        Attribute("dose"): random.lognormal(size=count).round(2),
        Attribute("admitted", Kind.DATE): random.integers(15_000, 16_000, count) * DAY,
        Attribute("constant"): np.full(count, 7.5),
        Attribute("empty"): np.full(count, np.nan),
        Attribute("sex", Kind.NOMINAL, ("f", "m")): random.integers(2, size=count),
        Attribute("ward", Kind.NOMINAL, ("a", "b", "c", "closed")): random.integers(3, size=count),
    }
    values = np.column_stack(list(columns.values())).astype(float)
    outcome = values[:, 1] / 20 + values[:, 6] + (values[:, 7] == 1) + random.normal(0, 0.3, count) > 3.5
    values[:, 1:][random.random((count, 7)) < 0.05] = np.nan
    attributes = [*columns, Attribute("outcome", Kind.NOMINAL, ("absent", "no", "yes"))]
    return Dataset.of("untidy", attributes, np.column_stack([values, 1 + outcome])).with_roles(patient="patient")


def test_rows_are_valid_and_carry_no_identifier(untidy):
    reduction = reduced("distil keep=20", untidy)
    for rows in reduction.motion:
        assert not rows.row_ids.any()
        assert np.isnan(rows.column("patient")).all() and np.isnan(rows.column("empty")).all()
        for name in ("age", "constant", "sex", "ward", "outcome"):
            assert set(rows.column(name)) <= set(untidy.column(name))
        assert (rows.column("dose") == rows.column("dose").round(2)).all()
        assert (rows.column("admitted") % DAY == 0).all()
        for name in ("dose", "admitted"):
            assert np.nanmin(untidy.column(name)) <= rows.column(name).min()
            assert rows.column(name).max() <= np.nanmax(untidy.column(name))
    assert len(reduction.motion) > 2
    np.testing.assert_array_equal(reduction.motion[-1].values, reduction.data.values)


def test_whole_patients_are_held_out(untidy):
    judge = Judge(Task.of(untidy, Svm(C=1.0)))
    patients = untidy.column("patient")
    assert len(judge.rows) > 100
    assert not set(patients[judge.rows]) & set(patients[judge.training_weights > 0])


def test_rows_that_got_worse_are_not_returned(monkeypatch):
    def wreck(self, lengths):
        self.kept[:] = self.kept[::-1].copy() * 0.1
        return True

    monkeypatch.setattr(Descent, "advance", wreck)
    reduction = reduced("distil keep=40", blobs(1000, 1))
    assert len(reduction.motion) == 1
    assert "stay where they started" in reduction.notes[0]
    assert "Exact copies of a real row: 40 of 40" in reduction.notes[1]


def test_nearness_counts_copies_and_measures_distances():
    grid = np.arange(300.0)[:, None] * [2, 0]
    synthetic = np.array([[4.0, 0], [10, 0.5], [20, 0.5]])
    text = nearness(grid, Space(grid, Kernel()), synthetic, np.random.default_rng(0))
    assert "is 0.5, against 2 between" in text
    assert "1 of 3" in text and "not anonymous" in text


def test_word_counts_stay_sparse_and_whole():
    def documents(seed):
        random = np.random.default_rng(seed)
        shares = np.random.default_rng(0).lognormal(0, 0.7, (3, 1500)) / np.arange(20, 1520)
        classes = np.arange(900) % 3
        counts = [random.multinomial(25, shares[own] / shares[own].sum()) for own in classes]
        return from_matrix("words", csr_array(np.array(counts, float)), classes, "abc")

    svm = Svm(C=1.0, scale="none")
    kept = reduced("distil keep=30", documents(1), svm).data
    assert kept.is_sparse
    assert (kept.values == kept.values.round()).all() and kept.values.min() == 0
    distilled, real = (scorecard(f"{name} keep=30", documents(1), documents(2), svm) for name in ("distil", "boundary"))
    assert distilled.accuracy.value > real.accuracy.value + 0.05


def test_a_budget_beyond_the_limit_is_explained(monkeypatch):
    monkeypatch.setattr(reducer, "MOST_ROWS", 20)
    reduction = reduced("distil keep=50", blobs(500, 1, classes=2))
    assert len(reduction.data) <= 20
    assert "at most 20 rows" in reduction.notes[-1]


@pytest.mark.parametrize("count", [4, 12, 40])
def test_tiny_sets_and_a_class_of_one_row(count):
    classes = np.append(np.arange(count - 1) % 2, 2)
    data = from_matrix("tiny", np.random.default_rng(0).normal(size=(count, 2)), classes, "abc")
    for keep in (3, count - 1):
        assert reduced(f"distil keep={keep}", data).data.classes_present() == 3
