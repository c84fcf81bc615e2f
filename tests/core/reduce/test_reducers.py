import numpy as np
import pytest

from parelab.core.classify import NaiveBayes, Svm
from parelab.core.data.samples import from_matrix, waveform
from parelab.core.evaluate import Recipe, prepare, train
from parelab.core.reduce import REDUCERS, Task
from parelab.core.reduce.budget import share_out


def reduced(spec, data, classifier=None):
    return REDUCERS.parse(spec).reduce(Task.of(data, classifier))


def accuracy(spec, training, test, classifier=None, seed=1):
    recipe = Recipe(classifier or Svm(), (REDUCERS.parse(spec),) if spec else (), seed=seed)
    return np.mean(train(training, recipe).pipeline.scores(test).argmax(axis=1) == test.classes)


@pytest.fixture(scope="module")
def halves():
    """Two classes either side of x1 = 0."""
    matrix = np.random.default_rng(0).uniform(-1, 1, (4000, 2))
    return from_matrix("halves", matrix, matrix[:, 0] > 0, ("left", "right"))


@pytest.mark.parametrize("spec", ["tct", "tctd", "oct", "boundary"])
def test_detail_goes_to_the_border(spec, halves):
    def near_border(spec):
        return np.mean(np.abs(reduced(f"{spec} keep=120", halves, Svm(C=1.0)).data.column("x1")) < 0.15)

    assert near_border(spec) > 2 * near_border("dgsot")


@pytest.mark.parametrize(
    "spec", ["dgsot", "tct", "tctd", "boundary", "rocchio weights=true", "random weights=true", "edited weights=true"]
)
def test_weights_sum_to_each_class(spec, mixed):
    np.testing.assert_allclose(reduced(f"{spec} keep=30", mixed()).data.class_weights(), mixed().class_weights())


def test_tct_grows_only_support_vectors(halves):
    trace = reduced("tct keep=150", halves).trace
    assert len(trace.epochs) > 2
    for before, after in zip(trace.epochs, trace.epochs[1:], strict=False):
        assert set(trace.parent[np.setdiff1d(after.nodes, before.nodes)]) <= set(before.nodes[before.marked])


@pytest.mark.parametrize("method", ["tct", "tctd", "oct"])
@pytest.mark.parametrize(
    ("rule", "reason"),
    [("max_depth=2", "depth limit"), ("target_accuracy=90", "accuracy reached"), ("", "divided further")],
)
def test_stopping_early_is_explained(method, rule, reason, halves):
    reduction = reduced(f"{method} keep=3000 {rule}", halves)
    assert len(reduction.data) < 3000
    assert reason in reduction.notes[0]


def test_rocchio_bundles_by_score():
    data = from_matrix("line", np.array([[4.0], [1], [3], [2], [13], [11], [12], [14]]), np.repeat([0, 1], 4), "ab")
    kept = reduced("rocchio keep=4 representative=centroid", data).data
    assert sorted(kept.column("x1")) == [1.5, 3.5, 11.5, 13.5]


@pytest.mark.parametrize(
    "svm",
    [Svm(), Svm(kernel="linear"), Svm(kernel="poly", coef0=1.0), Svm(class_weight="balanced")],
    ids=lambda svm: svm.spec,
)
def test_boundary_loses_little_and_beats_random(svm):
    training, test = waveform(30_000), waveform(20_000, seed=2)
    boundary, random = (
        np.mean([accuracy(spec, training, test, svm, seed) for seed in range(1, 5)])
        for spec in ("boundary keep=4%", "random keep=4%")
    )
    allowed = 0.007 if svm.kernel == "poly" else 0.005  # A cubic kernel loses about half a point here.
    assert boundary > max(accuracy("", training, test, svm) - allowed, random + 0.004)


def test_boundary_gives_the_same_svm_when_the_margin_fits(halves):
    full, kept = (train(halves, Recipe(reducers=reducers)) for reducers in ((), (REDUCERS.parse("boundary keep=20%"),)))
    np.testing.assert_allclose(kept.pipeline.scores(halves), full.pipeline.scores(halves), atol=0.01)


def test_auto_finds_a_small_size_or_says_that_none_will_do(halves):
    found = reduced("boundary keep=auto", halves)
    assert len(found.data) <= 0.08 * len(halves)
    assert "keep=auto chose" in found.notes[-1]
    squares = np.random.default_rng(0).uniform(0, 12, (1500, 2))
    board = from_matrix("board", squares, squares.astype(int).sum(axis=1) // 2 % 2, "ab")
    none = reduced("random keep=auto loss=0", board, Svm(gamma=20.0, C=10.0))
    assert len(none.data) == 1500
    assert "No size" in none.notes[-1]


def test_a_reducer_that_does_not_suit_the_classifier_says_so(mixed):
    notes = prepare(mixed(), Recipe(NaiveBayes(), (REDUCERS.parse("boundary keep=20%"),))).reduction.notes
    assert "does not preserve the distribution" in notes[-1]


def test_shares_are_proportional_and_within_bounds():
    sizes = np.array([900, 0, 97, 3])
    assert share_out(100, sizes * 1.0, sizes).tolist() == [90, 0, 9, 1]
    assert share_out(500, np.array([1.0, 0, 1, 100]), sizes).tolist() == [400, 0, 97, 3]
