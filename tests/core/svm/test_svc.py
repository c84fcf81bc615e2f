import doctest
import inspect

import numpy as np
import pytest
import sklearn.svm
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from parelab.core.progress import listening
from parelab.core.svm import SVC, Kernel, Problem

KERNELS = ["rbf", "linear", "poly"]


def blobs(rows=300, classes=2, seed=0, width=6):
    return make_classification(
        rows, width, n_informative=4, n_redundant=1, n_classes=classes, flip_y=0.08, random_state=seed
    )


def gram(model, rows, columns):
    settings = model.machine_.kernel
    if settings.name == "rbf":  # Centred, or the reference itself would lose digits on offset data.
        rows, columns = rows - columns.mean(axis=0), columns - columns.mean(axis=0)
    parameters = {"gamma": settings.gamma, "degree": settings.degree, "coef0": settings.coef0}
    return pairwise_kernels(rows, columns, metric=settings.name, filter_params=True, **parameters)


def objective(model, ours):
    beta, vectors = model.dual_coef_[0], model.support_vectors_
    return np.abs(beta).sum() - beta @ gram(ours, vectors, vectors) @ beta / 2


def gap(model, X, y, costs):
    """The largest violation of the optimality conditions, computed from scratch in float64."""
    signs, beta = np.where(y == model.classes_[1], 1.0, -1.0), np.zeros(len(X))
    beta[model.support_] = model.dual_coef_[0]
    assert abs(beta.sum()) <= 1e-9 * np.abs(beta).sum()
    assert (np.abs(beta) <= costs * (1 + 1e-12)).all()
    residual, slack = signs - gram(model, X, model.support_vectors_) @ model.dual_coef_[0], 1e-10 * costs
    rising, falling = beta < np.maximum(signs * costs, 0) - slack, beta > np.minimum(signs * costs, 0) + slack
    return residual[rising].max() - residual[falling].min()


def duplicates_with_opposite_labels(X, y, random):
    return np.vstack([X, X[:60], X[:30]]), np.concatenate([y, 1 - y[:60], y[:30]]), None


def zero_weights(X, y, random):
    return X, y, random.integers(0, 4, len(y)) * 0.7


def unscaled(X, y, random):
    return X * [1, 30, 0.001, 5, 1, 0.1], y, None


def one_hot_with_outliers(X, y, random):
    X[:3] *= 8
    return np.hstack([X, np.eye(9)[random.integers(9, size=len(y))]]), y, None


def class_of_one_row(X, y, random):
    return X, (np.arange(len(y)) == 5).astype(int), None


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    "twist", [duplicates_with_opposite_labels, zero_weights, unscaled, one_hot_with_outliers, class_of_one_row]
)
def test_same_solution_as_libsvm(twist, kernel, seed):
    random = np.random.default_rng(seed)
    X, y, weights = twist(*blobs(seed=seed), random)
    settings = {
        "kernel": kernel,
        "C": [0.05, 1, 20][seed],
        "coef0": seed % 2,
        "class_weight": [None, "balanced"][seed % 2],
    }
    ours, theirs = (kind(**settings).fit(X, y, weights) for kind in (SVC, sklearn.svm.SVC))
    costs = ours.C * ours.class_weight_[y] * (1 if weights is None else weights)
    assert gap(ours, X, y, costs) <= 1.01e-3
    assert objective(ours, ours) == pytest.approx(objective(theirs, ours), rel=1e-4)
    # LIBSVM keeps its kernel in float32, which on unscaled linear problems leaves it well short of its tolerance.
    slack = 0.2 if (twist, kernel) == (unscaled, "linear") else 0.03
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=slack, rtol=0.02)


@pytest.mark.parametrize(("C", "gamma"), [(1e-6, 1), (1e5, 0.5), (1, 1e-8), (1, 1e4), (1e4, 1e-4)])
def test_extreme_settings(C, gamma):
    X, y = blobs(200)
    ours, theirs = (kind(C=C, gamma=gamma).fit(X, y) for kind in (SVC, sklearn.svm.SVC))
    assert gap(ours, X, y, np.full(len(y), C)) <= 1.01e-3
    assert objective(ours, ours) >= objective(theirs, ours) * (1 - 1e-4)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_far_offset_changes_nothing(kernel):
    X, y = blobs()
    reference = sklearn.svm.SVC(kernel=kernel, gamma=0.2).fit(X, y).decision_function(X)
    shifted = SVC(kernel=kernel, gamma=0.2).fit(X + 1e7, y).decision_function(X + 1e7)
    np.testing.assert_allclose(shifted, reference, atol=0.02)


@pytest.mark.parametrize(
    ("kernel", "C", "megabytes"),
    [("rbf", 1, 200), ("rbf", 200, 200), ("rbf", 3, 0.1), ("poly", 1, 200), ("linear", 50, 200)],
)
def test_optimal_on_all_rows_when_they_exceed_a_working_set(kernel, C, megabytes):
    X, y = blobs(6000)
    model = SVC(kernel=kernel, C=C, cache_size=megabytes).fit(X, y)
    assert gap(model, X, y, np.full(len(y), C)) <= 1.01e-3


@pytest.mark.parametrize(("kernel", "rows"), [("rbf", 301), ("poly", 301), ("linear", 301), ("rbf", 3001)])
def test_wide_dense_rows(kernel, rows):
    X, y = blobs(rows, width=150)
    X[:2, 7] += 200
    model = SVC(kernel=kernel).fit(X, y)
    assert gap(model, X, y, np.ones(rows)) <= 1.01e-3
    expected = gram(model, X, model.support_vectors_) @ model.dual_coef_[0] + model.intercept_
    np.testing.assert_allclose(model.decision_function(X), expected, atol=2e-3)


def test_unscaled_linear_problems_converge():
    X, y = blobs(400)
    X *= [1, 3000, 0.01, 50, 1, 200]
    assert gap(SVC(kernel="linear").fit(X, y), X, y, np.ones(len(y))) <= 1.01e-3


@pytest.mark.parametrize("settings", [{}, {"kernel": "linear"}, {"kernel": "poly", "degree": 1, "coef0": 2.0}])
def test_many_classes_have_scikit_learns_layout(settings):
    X, y = blobs(classes=4)
    y = np.array(list("dbca"))[y]
    ours, theirs = (
        kind(tol=1e-6, decision_function_shape="ovo", **settings).fit(X, y) for kind in (SVC, sklearn.svm.SVC)
    )
    np.testing.assert_array_equal(ours.support_, theirs.support_)
    np.testing.assert_array_equal(ours.n_support_, theirs.n_support_)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    for name in ("dual_coef_", "intercept_", *["coef_"] * (ours.kernel == "linear")):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=5e-3)
    for shape in ("ovo", "ovr"):
        decisions = [model.set_params(decision_function_shape=shape).decision_function(X) for model in (ours, theirs)]
        np.testing.assert_allclose(*decisions, atol=1e-3)


def test_the_result_does_not_depend_on_the_core_count(monkeypatch):
    X, y = blobs(9000, classes=3)
    models = []
    for threads in ("1", "3"):
        monkeypatch.setenv("PARELAB_THREADS", threads)
        models.append([SVC(kernel=kernel).fit(X, y).dual_coef_ for kernel in ("rbf", "linear")])
    for first, second in zip(*models, strict=True):
        np.testing.assert_array_equal(first, second)


def test_stopping_early_is_never_silent():
    with pytest.warns(ConvergenceWarning):
        assert SVC(max_iter=5).fit(*blobs()).fit_status_ == 1


@pytest.mark.parametrize("name", ["C", "gamma", "coef0", "tol", "cache_size"])
def test_nan_parameters_are_refused(name):
    with pytest.raises(ValueError, match=f"{name} must be a finite number; got nan"):
        SVC(**{name: np.nan}).fit(*blobs())


@pytest.mark.parametrize("name", ["gamma", "coef0", "tol", "cache_size"])
def test_infinite_parameters_are_refused(name):
    with pytest.raises(ValueError, match=f"{name} must be a finite number; got inf"):
        SVC(**{name: np.inf}).fit(*blobs())


def test_an_infinite_c_is_a_hard_margin():
    model = SVC(C=np.inf, kernel="linear").fit([[0], [1], [1.5], [4]], [0, 0, 1, 1])
    np.testing.assert_allclose(model.decision_function([[1], [1.5]]), [-1, 1], atol=1e-3)


def test_nan_weights_are_refused():
    with pytest.raises(ValueError, match="class_weight must hold finite numbers"):
        SVC(class_weight={0: np.nan}).fit(*blobs(classes=3))
    with pytest.raises(ValueError, match="sample_weight contains NaN"):
        SVC().fit(*blobs(), sample_weight=np.nan)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_docstring_names_everything_and_its_examples_run():
    model = SVC(probability=True).fit(*blobs())
    documented = {line.split(" : ")[0] for line in inspect.getdoc(SVC).splitlines()}
    assert {name for name in vars(model) if not name.startswith("_")} <= documented
    examples = doctest.DocTestParser().get_doctest(SVC.__doc__, {}, "SVC", None, None)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


def test_progress_is_reported():
    fractions = []
    with listening(lambda message, fraction: fractions.append(fraction)):
        SVC().fit(*blobs(6000))
    assert 0 < max(fractions) <= 1


def test_a_warm_start_saves_steps():
    X, y = blobs(800, classes=3)
    problem = Problem(X, y, 3, np.ones(len(y)), Kernel("rbf", 0.2))
    cold, start = problem.train(), np.zeros((2, len(y)))
    start[:, cold.support] = np.abs(cold.machine.coefficients)
    assert problem.train(start=start).steps.sum() < cold.steps.sum() / 10


def test_pipeline_and_grid_search():
    X, y = blobs()
    grid = {"svc__C": [0.01, 1, 10]}
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), kind()), grid).fit(X, y) for kind in (SVC, sklearn.svm.SVC)
    )
    np.testing.assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"], atol=0.004)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_probabilities_follow_the_decisions():
    X, y = blobs()
    model = SVC(probability=True).fit(X, y)
    assert (np.diff(model.predict_proba(X)[np.argsort(model.decision_function(X)), 1]) >= 0).all()
    assert not hasattr(SVC(), "predict_proba")


def weights_do_not_move_gamma(estimator):
    reason = 'gamma="scale" ignores sample weights, as it does in scikit-learn'
    names = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    return dict.fromkeys(names, reason) if estimator.gamma == "scale" else {}


@parametrize_with_checks([SVC(), SVC(gamma=0.3)], expected_failed_checks=weights_do_not_move_gamma)
def test_estimator_checks(estimator, check):
    check(estimator)
