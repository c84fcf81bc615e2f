"""Each of the solver's ways with wide, sparse, narrow and many-class problems reaches the optimum."""

import tracemalloc

import numpy as np
import pytest
import sklearn.svm
from scipy.sparse import csr_matrix, hstack
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import normalize

from parelab.core.dgsot import Tree
from parelab.core.svm import SVC, Kernel, Problem, local, row_cache, training
from parelab.core.svm.frame import frame_for


def gap(model, X, y):
    """The largest violation of the optimality conditions, from scratch in float64."""
    signs, beta = np.where(y == 1, 1.0, -1.0), np.zeros(len(y))
    beta[model.support_] = csr_matrix(model.dual_coef_).toarray()[0]
    assert abs(beta.sum()) <= 1e-9 * np.abs(beta).sum()
    gamma = model.machine_.kernel.gamma
    kernel = pairwise_kernels(X, X[model.support_], metric=model.kernel, filter_params=True, gamma=gamma)
    gradient = signs - kernel @ beta[model.support_]
    slack = 1e-10 * model.C
    rising, falling = beta < np.maximum(signs * model.C, 0) - slack, beta > np.minimum(signs * model.C, 0) + slack
    return gradient[rising].max() - gradient[falling].min()


def documents(count, classes=2, words=2000):
    random = np.random.default_rng(0)
    shares = random.lognormal(0, 0.5, (classes, words)) / np.arange(5, words + 5)
    y = np.arange(count) % classes
    counts = [random.multinomial(30, shares[own] / shares[own].sum()) for own in y]
    return csr_matrix(normalize(np.array(counts, float))), y


def spy(monkeypatch, owner, name):
    """The list of what the function returns."""
    results = []
    function = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: results.append(function(*arguments)) or results[-1])
    return results


def islands(count):
    """Rows in 12 groups, marked by 0/1 columns, that a narrow kernel keeps apart."""
    random = np.random.default_rng(0)
    X = np.hstack([random.uniform(size=(count, 3)), np.eye(12)[random.integers(12, size=count)]])
    return X, (np.sin(9 * X[:, :3]).sum(axis=1) + random.normal(0, 0.5, count) > 0).astype(int)


@pytest.mark.parametrize("C", [1, 300])
def test_a_narrow_kernel_skips_far_rows_and_is_optimal(C, monkeypatch):
    boxes = spy(monkeypatch, local, "_boxes")
    X, y = islands(6500)
    model = SVC(C=C, gamma=30).fit(X, y)
    assert boxes
    assert gap(model, X, y) <= 1.01e-3


@pytest.mark.parametrize("floor", [1e-2, 1e-12])
def test_skipping_errs_by_no_more_than_the_floor(floor):
    X, _ = islands(3000)
    points = frame_for(Kernel("rbf", 30), X).prepare(X)
    points = points.take(local.tree_order(points))
    weights, everyone = np.random.default_rng(0).random(3000), np.arange(3000)
    skipped = points.sums(weights, everyone) - local.LocalPoints(points.rows, points.form, floor).sums(
        weights, everyone
    )
    assert np.abs(skipped).max() <= floor * weights.sum()
    assert floor < 1e-6 or skipped.max() > 1e-6


def test_the_rows_under_each_node_are_together():
    tree = Tree(np.random.default_rng(0).normal(size=(500, 2)))
    tree.grow_to(40)
    nodes = tree.leaf_of[tree.depth_first_rows()]
    for depth in range(tree.nodes.depth.max(), 0, -1):
        assert np.count_nonzero(np.diff(nodes)) == len(set(nodes)) - 1
        nodes = np.where(tree.nodes.depth[nodes] == depth, tree.nodes.parent[nodes], nodes)


@pytest.mark.parametrize(("C", "noise", "megabytes"), [(10, 0, 200), (0.3, 0.3, 4.5), (100, 0.3, 4.5)])
def test_wide_rows_with_a_cache_that_is_ample_evicts_or_overflows(C, noise, megabytes, monkeypatch):
    evictions = spy(monkeypatch, row_cache.RowCache, "_evict_settled")
    X, y = make_classification(2000, 300, n_informative=10, flip_y=noise, class_sep=2, random_state=0)
    model = SVC(C=C, cache_size=megabytes).fit(X, y)
    assert bool(evictions) == (megabytes < 200)
    assert gap(model, X, y) <= 1.01e-3


def test_few_kernel_rows_are_computed_beyond_the_support_vectors(monkeypatch):
    batches = spy(monkeypatch, row_cache.RowCache, "_next_batch")
    X, y = make_classification(4000, 300, n_informative=100, n_clusters_per_class=1, class_sep=3, random_state=0)
    model = SVC(C=10).fit(X, y)
    assert len(model.support_) <= sum(map(len, batches)) < 1.6 * len(model.support_) < 2000


def test_many_classes_in_a_small_cache_give_the_same_model(monkeypatch):
    groups = spy(monkeypatch, training, "class_groups")
    random = np.random.default_rng(0)
    y = random.integers(40, size=900)
    X = random.normal(size=(40, 5))[y] + random.normal(size=(900, 5))
    whole, banded = (SVC(cache_size=size, decision_function_shape="ovo").fit(X, y) for size in (200, 0.7))
    assert len(groups[0]) == 1 and len(groups[1]) > 3
    np.testing.assert_allclose(banded.decision_function(X), whole.decision_function(X), atol=1e-5)


@pytest.mark.parametrize(("rows", "classes", "threads"), [(4000, 2, "2"), (9000, 9, "8")])
def test_memory_stays_within_the_cache_size(rows, classes, threads, monkeypatch):
    monkeypatch.setenv("PARELAB_THREADS", threads)
    X, y = make_classification(rows, 300, n_informative=10, n_classes=classes, flip_y=0.3, random_state=0)
    model = SVC(cache_size=20).fit(X, y)
    tracemalloc.start()
    model.fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3 * X.nbytes + 20 * 2**20


@pytest.mark.parametrize(
    ("kernel", "C", "megabytes"), [("rbf", 10, 200), ("rbf", 1, 2), ("linear", 0.1, 200), ("linear", 50, 200)]
)
def test_sparse_text_is_optimal(kernel, C, megabytes):
    X, y = documents(2500)
    model = SVC(kernel=kernel, C=C, cache_size=megabytes).fit(X, y)
    assert gap(model, X, y) <= 1.01e-3
    assert kernel == "rbf" or model.n_iter_[0] < 100  # Coordinate descent leaves SMO next to nothing.


def with_timestamps(X, span):
    times = 1.7e12 + np.random.default_rng(0).uniform(0, span, (X.shape[0], 1))
    return csr_matrix(hstack([X, times])), times


def test_a_huge_sparse_column_under_an_rbf_kernel():
    X, y = documents(1800)
    # Ten days, and within each a spread that the kernel can see across.
    X, times = with_timestamps(X, 2)
    X[:, -1] = times + 86_400_000 * (np.arange(len(y)) // 180)[:, None]
    ours, expected = (SVC(gamma=0.5).fit(rows, y).decision_function(rows) for rows in (X, X.toarray()))
    np.testing.assert_allclose(ours, expected, atol=5e-3)


@pytest.mark.parametrize("is_sparse", [True, False])
def test_a_huge_column_does_not_drown_the_others_under_a_linear_kernel(is_sparse):
    words, y = documents(1600, words=1200 if is_sparse else 150)
    X, times = with_timestamps(words, 3e10)
    y = np.where(times[:, 0] > np.quantile(times, 0.9), 1, y)
    tame = csr_matrix(hstack([words, 20 * (times - times.mean()) / times.std()]))
    expected = sklearn.svm.SVC(kernel="linear").fit(tame, y).decision_function(tame)
    rows = X if is_sparse else X.toarray()
    model = SVC(kernel="linear").fit(rows, y)
    np.testing.assert_allclose(model.decision_function(rows), expected, atol=0.02)


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
@pytest.mark.parametrize("is_sparse", [True, False])
def test_many_small_classes_share_one_kernel_matrix(kernel, is_sparse, monkeypatch):
    alone = spy(monkeypatch, Problem, "solve")
    X, y = documents(200, classes=40, words=2000 if is_sparse else 30)
    X = X if is_sparse else X.toarray()
    settings = {"kernel": kernel, "C": 3, "decision_function_shape": "ovo"}
    ours, theirs = (kind(**settings).fit(X, y).decision_function(X) for kind in (SVC, sklearn.svm.SVC))
    assert not alone
    np.testing.assert_allclose(ours, theirs, atol=5e-3)


def test_a_pair_that_the_shared_matrix_cannot_settle_is_solved_alone(monkeypatch):
    alone = spy(monkeypatch, Problem, "solve")
    X, y = make_classification(150, 5, n_informative=4, n_redundant=0, n_classes=3, flip_y=0.2, random_state=0)
    X[y == 2] += 20
    settings = {"C": 3000, "gamma": 0.1, "decision_function_shape": "ovo"}
    ours, theirs = (kind(**settings).fit(X, y).decision_function(X) for kind in (SVC, sklearn.svm.SVC))
    assert 0 < len(alone) < 3
    np.testing.assert_allclose(ours, theirs, atol=0.03)
