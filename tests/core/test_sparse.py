"""A wide table that is mostly zeros is held sparse, and gives the results that it would if it were held dense."""

import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn import svm as libsvm

from parelab.core.arrays.matrices import SparseMatrix, dense
from parelab.core.classify import CLASSIFIERS, Svm
from parelab.core.data import Attribute, Dataset, Encoder
from parelab.core.data.arff import rows
from parelab.core.data.arff.reader import read_arff
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import from_matrix
from parelab.core.data.saving import export
from parelab.core.data.storage import DenseStorage
from parelab.core.errors import InputError
from parelab.core.evaluate import Model, PercentageSplit, Recipe, evaluate, prepare
from parelab.core.preprocess import STEPS
from parelab.core.preprocess.pca import Components
from parelab.core.project import Project
from parelab.core.reduce import REDUCERS, Boundary, SizedReducer
from parelab.core.runtime import limits
from parelab.core.store import load_model, load_project, save_model, save_project
from parelab.core.svm import SVC
from parelab.core.training.data_setup import DataSetup

WORDS = 1100


@pytest.fixture(scope="module")
def words(mixed):
    """The invented patients, each with the counts of some words from their notes."""
    data, chance = mixed(), np.random.default_rng(0)
    shares = chance.lognormal(0, 1, (3, WORDS)) / np.arange(3, WORDS + 3)
    counts = np.array([chance.multinomial(25, shares[own] / shares[own].sum()) for own in data.classes])
    counts[-10:] = counts[10:20]
    attributes = [*(Attribute(f"w{word}") for word in range(WORDS)), *data.attributes]
    return Dataset.of("words", attributes, np.column_stack([counts, data.values]), data.weights)


def held_dense(data):
    assert data.is_sparse
    return replace(data, storage=DenseStorage((data.values,)))


@pytest.mark.parametrize("scale", ["standard", "minmax", "none"])
def test_encoding(words, scale):
    sparse, plain = (Encoder.fit(data, scale).transform(data) for data in (words, held_dense(words)))
    assert isinstance(sparse, SparseMatrix)
    np.testing.assert_allclose(dense(sparse), plain, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(
    "spec",
    [
        "svm scale=standard",
        "svm kernel=linear scale=minmax",
        "svm kernel=poly coef0=1 scale=standard",
        "naive-bayes",
        "rbf-network",
    ],
)
def test_classifiers_however_the_training_and_test_rows_are_held(words, spec):
    training, test = words.take(np.arange(300)), words.take(np.arange(300, 400))
    expected, *others = (
        CLASSIFIERS.parse(spec).fit(first).predictor.scores(second)
        for first in (held_dense(training), training)
        for second in (held_dense(test), test)
    )
    for scores in others:
        np.testing.assert_allclose(scores, expected, atol=5e-3)


@pytest.mark.parametrize("kind", [kind for kind in REDUCERS if issubclass(kind, SizedReducer)])
def test_reducers(words, kind):
    recipe = Recipe(Svm(kernel="linear", C=1.0, scale="minmax"), (kind(keep="20%"),))
    kept = prepare(words, recipe).reduction.data
    real = kept.row_ids > 0
    np.testing.assert_array_equal(kept.values[real], words.values[kept.row_ids[real] - 1])
    results = (evaluate(data, recipe, PercentageSplit(repeats=4)) for data in (words, held_dense(words)))
    sparse, plain = (result.scorecard.accuracy.value for result in results)
    assert 0.6 * 80 < len(kept) <= 80 and sparse > plain - 0.05


@pytest.mark.parametrize(
    "spec", ["remove attributes=w3,bmi", "retype attributes=w0,w5", "missing attributes=w2 codes=0", "impute", "scale"]
)
def test_steps(words, spec):
    step = STEPS.parse(spec)
    sparse, plain = (
        (step.fit(data) if hasattr(step, "fit") else step).apply(data) for data in (words, held_dense(words))
    )
    assert (sparse.attributes, sparse.is_sparse) == (plain.attributes, spec != "scale")
    np.testing.assert_allclose(sparse.values, plain.values, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("held", [lambda data: data, held_dense], ids=["sparse", "dense"])
@pytest.mark.parametrize("most", [5, None], ids=["leading", "all"])
@pytest.mark.parametrize("copies", [1, 3], ids=["wide", "tall"])
def test_pca(words, held, most, copies):
    data = held(words.take(np.tile(np.arange(len(words)), copies)))
    found = Components.fit(data, most)
    covariance = np.cov(dense(found.encoder.transform(data)).T, aweights=data.weights, ddof=0)
    variances, vectors = np.linalg.eigh(covariance)
    approximate = most and copies > 1
    expected = variances[::-1][: len(found.axes)] / variances.sum()
    np.testing.assert_allclose(found.shares, expected, rtol=0.03 if approximate else 1e-6, atol=1e-12)
    np.testing.assert_allclose(found.axes @ found.axes.T, np.eye(len(found.axes)), atol=1e-6)
    assert abs(found.axes[0] @ vectors[:, -1]) > 0.99
    assert len(found.axes) == most or found.shares.sum() == pytest.approx(1)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_svc_agrees_with_libsvm(words, kernel):
    X, y = csr_matrix(words.values[:, :WORDS]), words.classes
    ours, theirs = (
        kind(kernel=kernel, tol=1e-5, decision_function_shape="ovo").fit(X[:300], y[:300]) for kind in (SVC, libsvm.SVC)
    )
    assert isinstance(ours.machine_.vectors, SparseMatrix)
    np.testing.assert_allclose(ours.decision_function(X[300:]), theirs.decision_function(X[300:]), atol=1e-3)


@pytest.mark.parametrize("spec", ["svm scale=standard", "svm kernel=linear scale=standard", "svm scale=none"])
def test_a_column_far_from_zero_keeps_its_digits(words, spec):
    seconds = 1.7e12 + words.classes + np.random.default_rng(0).random(len(words))
    data = words.changed(["seen"], lambda attribute, _: (attribute, seconds))
    training, test = data.take(np.arange(300)), data.take(np.arange(300, 400))
    sparse, plain = (
        CLASSIFIERS.parse(spec).fit(rows).predictor.scores(test) for rows in (training, held_dense(training))
    )
    np.testing.assert_allclose(sparse, plain, atol=5e-3)
    assert len(prepare(data, Recipe(reducers=(REDUCERS.parse("dgsot keep=80"),))).reduction.data) == 80

    X = np.column_stack([words.values[:, :WORDS], seconds])
    sparse, plain = (SVC(gamma=0.05).fit(rows, words.classes).decision_function(rows) for rows in (csr_matrix(X), X))
    np.testing.assert_allclose(sparse, plain, atol=5e-3)


def test_more_rows_than_one_working_set():
    chance = np.random.default_rng(0)
    y = chance.integers(2, size=5000)
    columns = (chance.zipf(1.3, (5000, 12)) * (1 + y[:, None] * (chance.random((5000, 12)) < 0.2))) % 2000
    X = csr_matrix((np.ones(columns.size), (np.repeat(np.arange(5000), 12), columns.ravel())), (5000, 2000))
    for kernel in ("linear", "rbf"):
        ours, theirs = (kind(kernel=kernel, C=0.3).fit(X, y) for kind in (SVC, libsvm.SVC))
        np.testing.assert_allclose(ours.decision_function(X[:3000]), theirs.decision_function(X[:3000]), atol=0.01)


@pytest.mark.parametrize("name", ["words.arff", "words.arff.gz"])
def test_an_export_is_sparse_and_reads_back(words, cells, tmp_path, name):
    export(words, tmp_path / name)
    again = load(Source(str(tmp_path / name))).data
    assert (cells(again), again.weights.tolist()) == (cells(words), words.weights.tolist())
    assert (tmp_path / name).stat().st_size < len(words) * WORDS / 2


def test_a_dense_file_is_held_like_a_sparse_one(words, tmp_path):
    export(words, tmp_path / "sparse.arff")
    export(held_dense(words), tmp_path / "dense.arff")
    sparse, plain = (load(Source(str(tmp_path / name))).data for name in ("sparse.arff", "dense.arff"))
    assert plain.is_sparse and plain.fingerprint == sparse.fingerprint


def test_models_and_projects_are_saved(words, tmp_path):
    model = Model.train(words, Recipe())
    save_model(model, tmp_path / "model")
    np.testing.assert_array_equal(load_model(tmp_path / "model").predict(words).scores, model.predict(words).scores)
    save_project(Project(words, (), DataSetup(Source("words.arff"))), tmp_path / "project")
    assert load_project(tmp_path / "project").original.fingerprint == words.fingerprint


def test_zeros_count_towards_a_limit_only_where_they_are_filled_in(words, tmp_path, monkeypatch):
    export(words, tmp_path / "words.arff")
    for name in ("CELLS", "DENSE_CELLS", "ENCODED_CELLS"):
        monkeypatch.setattr(limits, name, replace(getattr(limits, name), most=100_000))
    data = load(Source(str(tmp_path / "words.arff"))).data
    assert len(evaluate(data, Recipe(), PercentageSplit()).rows) == 100
    with pytest.raises(InputError, match="cannot stay sparse"):
        prepare(data, Recipe(steps=(STEPS.parse("scale"),)))


def test_the_fast_and_the_full_reader_agree(monkeypatch, cells):
    header = "@relation r\n@attribute x numeric\n@attribute c {a,b,1}\n@attribute y numeric\n@data\n"
    chance, pieces, outcomes = random.Random(0), [*"0123,, '%{}?\t\n-+.eab_", "inf", "nan", ",{2}", "1e999"], set()

    def outcome_of(text):
        try:
            data = read_arff(text)[0]
        except InputError as error:
            return str(error)
        return cells(data), data.weights.tolist()

    for _ in range(2000):
        body = list("{0 1.5,1 b,2 1}\n{1 1, 2 ?}\n\n{2 -3e2}")
        for _ in range(chance.randint(0, 2)):
            at = chance.randrange(len(body))
            body[at : at + chance.randint(0, 2)] = chance.choice(pieces)
        outcomes.add(type(fast := outcome_of(header + "".join(body))))
        with monkeypatch.context() as patch:
            patch.setattr(rows, "sparse_block", lambda *arguments: None)
            assert outcome_of(header + "".join(body)) == fast, body
    assert outcomes == {str, tuple}
    monkeypatch.delattr(rows.RowReader, "_read_lines")
    assert outcome_of(header + "{0 1.5,1 1}\n{1 b,2 ?}\n")[0] == [[1.5, "1", 0], [0, "b", None]]


@pytest.mark.parametrize("width", [50, WORDS])
def test_a_sampler_returns_sparse_rows(words, width):
    X, sampler = csr_matrix(words.values[:, :width]), Boundary(keep="20%")
    kept, classes = sampler.fit_resample(X, words.classes)
    assert isinstance(kept, csr_matrix) and (kept != X[sampler.sample_indices_]).nnz == 0
    np.testing.assert_array_equal(classes, words.classes[sampler.sample_indices_])


@pytest.mark.parametrize(("largest", "scale"), [(1.0, "none"), (40.0, "minmax")])
def test_the_default_svm_does_not_standardise_sparse_numbers(largest, scale):
    values = np.eye(60, 1200) * largest
    assert Svm().population(from_matrix("words", values, np.arange(60) % 2, "ab")).scale == scale
