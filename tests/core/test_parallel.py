"""The thread count: how it is set, and that it changes no result."""

import threading

import numpy as np
import pytest
from sklearn.datasets import make_classification

from parelab.core.dgsot import Tree, tree
from parelab.core.errors import InputError
from parelab.core.runtime import parallel
from parelab.core.svm import SVC, points


@pytest.mark.parametrize("setting", ["auto", " AUTO ", ""])
def test_auto_means_all_cores(monkeypatch, setting):
    monkeypatch.setattr(parallel, "_available_cores", lambda: 7)
    monkeypatch.setenv("PARELAB_THREADS", setting)
    assert parallel.cores() == 7


@pytest.mark.parametrize("setting", ["many", "2.5", "0", "-1"])
def test_a_bad_thread_count_names_the_variable(monkeypatch, setting):
    monkeypatch.setenv("PARELAB_THREADS", setting)
    with pytest.raises(InputError, match=f"PARELAB_THREADS must be .* '{setting}'"):
        parallel.cores()


@pytest.fixture
def on_one_and_three_threads(monkeypatch):
    """Gives a job's two results, having checked that the module's `routines` ran in the pool the second time only."""

    def run(job, module, routines):
        pooled = set()
        reached = {name: threading.Event() for name in routines}
        splitting = threading.Event()
        parallel_map = parallel.parallel_map

        def split(function, items):  # Only `parallel_ranges` looks it up in its module, and only to split.
            splitting.set()
            try:
                return parallel_map(function, items)
            finally:
                splitting.clear()

        def watched(name, routine):
            def call(*arguments):
                if threading.current_thread().name.startswith("parelab"):
                    if splitting.is_set():
                        pooled.add(name)
                        reached[name].set()
                elif splitting.is_set():
                    # On a busy machine the caller could finish every piece before the pool wakes.
                    reached[name].wait(30)
                return routine(*arguments)

            return call

        monkeypatch.setattr(parallel, "parallel_map", split)
        for name in routines:
            monkeypatch.setattr(module, name, watched(name, getattr(module, name)))
        monkeypatch.setenv("PARELAB_THREADS", "1")
        alone = job()
        assert not pooled
        monkeypatch.setenv("PARELAB_THREADS", "3")
        shared = job()
        assert pooled == set(routines)
        return alone, shared

    return run


@pytest.mark.parametrize(
    ("kernel", "rows", "width", "routines"),
    [("rbf", 6000, 10, ["add_sums"]), ("poly", 6000, 10, ["add_sums"]), ("rbf", 3000, 80, ["add_sums", "fill_block"])],
)
def test_the_solver_gives_the_same_result_from_the_pool(on_one_and_three_threads, kernel, rows, width, routines):
    X, y = make_classification(rows, width, flip_y=0.1, random_state=0)

    def fit():
        model = SVC(kernel=kernel).fit(X, y)
        return model.support_, model.dual_coef_, model.intercept_, model.decision_function(X)

    for alone, shared in zip(*on_one_and_three_threads(fit, points, routines), strict=True):
        np.testing.assert_array_equal(alone, shared)


def test_the_tree_is_the_same_from_the_pool(on_one_and_three_threads):
    cloud = np.random.default_rng(0).normal(size=(30_000, 10))

    def grow():
        grown = Tree(cloud)
        grown.grow_to(300)
        return grown.leaf_of, *grown.nodes

    for alone, shared in zip(*on_one_and_three_threads(grow, tree, ["divide", "distribute", "summarise"]), strict=True):
        np.testing.assert_array_equal(alone, shared)
