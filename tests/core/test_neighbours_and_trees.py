"""`knn`, `tree` and `forest`, beyond what `test_contracts.py` asks of every classifier."""

import io
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import simulation
from scipy.sparse import random_array
from scipy.spatial.distance import cdist
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from parelab.core.classify import CLASSIFIERS, Forest, Knn, Tree, neighbours
from parelab.core.data.samples import from_matrix, waveform
from parelab.core.data.storage import DenseStorage
from parelab.core.errors import InputError
from parelab.core.evaluate import Model, Recipe, train
from parelab.core.reduce import RandomSample
from parelab.core.store import load_model, save_model

each_kind = pytest.mark.parametrize("spec", ["knn", "tree", "forest trees=20"])

TRAINING = waveform(600)
TEST = waveform(600, seed=2)


def scores(classifier, training, test):
    classifier = CLASSIFIERS.parse(classifier) if isinstance(classifier, str) else classifier
    return classifier.fit(training).predictor.scores(test)


def matrix(data):
    return data.values[:, :-1]


def rare(rows, seed):
    random = np.random.default_rng(seed)
    classes = (random.random(rows) < 0.04).astype(int)
    return from_matrix("rare", random.standard_normal((rows, 3)) + 1.2 * classes[:, None], classes, ("no", "yes"))


@pytest.mark.parametrize(("vote", "weights"), [("equal", "uniform"), ("distance", "distance")])
def test_the_votes_are_scikit_learns(vote, weights):
    theirs = KNeighborsClassifier(7, weights=weights).fit(matrix(TRAINING), TRAINING.classes)
    ours = np.exp(scores(Knn(k=7, vote=vote, scale="none"), TRAINING, TEST)) - 0.5 / 7
    np.testing.assert_allclose(ours, theirs.predict_proba(matrix(TEST)), atol=1e-9)


@pytest.mark.parametrize(("width", "offset"), [(4, 0), (20, 1e9)])
def test_every_row_tied_with_the_kth_votes_with_its_weight(width, offset):
    random = np.random.default_rng(0)
    rows = 1.0 * (random.random((500, width)) < 0.1)
    classes = np.arange(500) // 250
    data = from_matrix("ties", rows + offset, classes, "ab").take(np.arange(500), 0.5 + random.random(500))
    distances = cdist(rows, rows)
    votes = (distances <= np.sort(distances)[:, [4]]) * data.weights @ np.eye(2)[classes]
    ours = np.exp(scores("knn k=5 scale=none", data, data)) - 0.5 / 5
    np.testing.assert_allclose(ours, votes / votes.sum(axis=1, keepdims=True), atol=1e-9)


def test_a_tuned_k_shrinks_with_the_rows_and_a_given_one_does_not():
    tuned, given = (train(TRAINING, Recipe(knn, (RandomSample(keep=16),))) for knn in (Knn(), Knn(k=20)))
    assert tuned.used.classifier.k > tuned.pipeline.predictor.k == 4
    assert given.pipeline.predictor.k == 16
    assert "all of them vote" in given.notes[-1]


def test_a_long_wait_for_neighbours_is_refused(monkeypatch):
    monkeypatch.setattr(neighbours, "_WORTH_A_FORECAST", 0)
    monkeypatch.setenv("PARELAB_THREADS", "1")
    assert Knn(k=1).fit(TRAINING).predictor.seconds_per_row() > 0
    monkeypatch.setattr(neighbours.NeighbourPredictor, "seconds_per_row", lambda predictor: 20)
    with pytest.raises(InputError, match=r"about 200 minutes.*max_minutes=400"):
        Knn(k=1).fit(TRAINING)


@pytest.mark.parametrize("class_weight", ["none", "balanced"])
def test_the_tree_is_scikit_learns(class_weight):
    data = rare(800, 0).take(np.arange(800), 0.5 + np.random.default_rng(0).random(800))
    weights = data.weights / (data.class_weights()[data.classes] if class_weight == "balanced" else 1)
    theirs = DecisionTreeClassifier(max_leaf_nodes=6, min_samples_leaf=5).fit(matrix(data), data.classes, weights)
    ours = scores(Tree(leaves=6, min_leaf=5, class_weight=class_weight), data, data)
    doubt = 1 / theirs.tree_.n_node_samples[theirs.apply(matrix(data))]
    np.testing.assert_allclose(np.exp(ours) - doubt[:, None], theirs.predict_proba(matrix(data)), atol=1e-6)


def test_the_forest_is_as_good_as_scikit_learns():
    theirs = RandomForestClassifier(50, random_state=0).fit(matrix(TRAINING), TRAINING.classes)
    accuracy = np.mean(scores(Forest(trees=50), TRAINING, TEST).argmax(axis=1) == TEST.classes)
    assert accuracy > theirs.score(matrix(TEST), TEST.classes) - 0.02


@pytest.mark.parametrize("values", [1.7e12 + np.arange(40), 1e-12 * np.arange(40), np.append(np.arange(39), 1e150)])
def test_a_tree_tells_apart_what_float32_cannot(values):
    data = from_matrix("close", values[:, None], np.arange(40) >= 17, "ab")
    np.testing.assert_array_equal(scores(Tree(leaves=2), data, data).argmax(axis=1), data.classes)


def test_a_forest_draws_whole_patients(read):
    lines = [f"p{patient},{patient + visit / 10},{'ab'[patient % 2]}" for patient in range(20) for visit in range(7)]
    data = read("\n".join(["who,x,c", *lines])).data
    data = replace(data, roles=replace(data.roles, patient="who"))
    nodes = Forest(trees=10).fit(data).predictor.nodes
    assert not (nodes.sizes[nodes.roots] % 7).any()
    assert nodes.sizes[nodes.roots].max() < len(data)


@each_kind
def test_a_rare_outcome_is_found_by_default(spec):
    training, test = rare(1500, 0), rare(3000, 1)
    default, plain, weighted = (
        scores(f"{spec} {setting}", training, test) for setting in ("", "class_weight=none", "label_weights=yes:24")
    )
    found, found_plainly, found_by_weight = (
        each.argmax(axis=1)[test.classes == 1].mean() for each in (default, plain, weighted)
    )
    assert min(found, found_by_weight) > max(0.6, found_plainly + 0.2)
    assert roc_auc_score(test.classes, default[:, 1] - default[:, 0]) > 0.8


@each_kind
def test_rows_weights_outvote_their_number(spec):
    classes = np.tile([0, 0, 1], 40)
    data = from_matrix("same", np.repeat(np.arange(4.0), 30)[:, None], classes, "ab")
    heavy = data.take(np.arange(120), np.where(classes, 9.0, 1.0))
    assert not scores(f"{spec} class_weight=none", data, data).argmax(axis=1).any()
    assert scores(f"{spec} class_weight=none", heavy, data).argmax(axis=1).all()


@pytest.mark.parametrize("spec", ["knn k=3 scale=standard", "tree leaves=4", "forest trees=5 features=2000 depth=2"])
def test_sparse_rows_give_what_dense_ones_do(spec):
    random = np.random.default_rng(0)
    values = random_array((200, 1100), density=0.01, random_state=0).toarray()
    values[:, 0] = random.normal(60, 10, 200)
    values[:, 1] = random.normal(0, 1, 200) * (random.random(200) < 0.4)
    sparse = from_matrix("wide", values, (values[:, 0] > 66) | (values[:, 1] < -0.2), "ab")
    assert sparse.is_sparse
    plain = replace(sparse, storage=DenseStorage((sparse.values,)))
    expected, *others = (scores(spec, first, second) for first in (plain, sparse) for second in (plain, sparse))
    for other in others:
        np.testing.assert_allclose(other, expected, atol=1e-6)


@pytest.mark.parametrize("spec", ["knn k=9 vote=distance", "forest trees=8"])
def test_the_number_of_threads_changes_nothing(spec, monkeypatch):
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("PARELAB_THREADS", threads)
        results.append(scores(spec, TRAINING, waveform(2500)))
    np.testing.assert_array_equal(*results)


def test_a_trees_rules_are_in_the_users_terms(read):
    lines = [f"{age},{pain},{'ill' if pain == 'bad' and age > 50 else 'well'}" for age in (40, 45, 60, 70, 80)
             for pain in ("bad", "mild", "none", "none")]  # fmt: skip
    data = read("\n".join(["age,pain,outcome", *lines])).data
    rules, used = Tree(leaves="any").fit(data).predictor.printout(data.take(np.arange(0)))
    assert rules.rows == [
        ["well", "15", "100%", "pain ≠ bad (or missing)"],
        ["ill", "3", "100%", "pain = bad and age > 52.5 (or missing)"],
        ["well", "2", "100%", "pain = bad and age ≤ 52.5"],
    ]
    assert [name for name, _ in used.rows] == ["pain", "age"]


@pytest.fixture(scope="module")
def saved_tree(tmp_path_factory):
    path = tmp_path_factory.mktemp("tree") / "tree.parelab-model"
    save_model(Model.train(TRAINING, Recipe(Tree(leaves=5))), path)
    return path


def test_a_saved_tree_is_scored_without_scikit_learn(saved_tree):
    script = (
        "import sys, pathlib; sys.modules['sklearn'] = None;"
        "from parelab.core.store import load_model; from parelab.core.data.samples import waveform;"
        "print(load_model(pathlib.Path(sys.argv[1])).predict(waveform(20)).classes)"
    )
    run = subprocess.run([sys.executable, "-c", script, saved_tree], capture_output=True, text=True)
    assert run.stdout.strip() == str(load_model(saved_tree).predict(waveform(20)).classes), run.stderr


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("children", np.zeros_like),
        ("children", lambda children: children + 1000),
        ("children", lambda children: np.maximum(children[:, [0, 0]], -1)),
        ("children", lambda children: children[:-1]),
        ("children", lambda children: children.astype(float)),
        ("columns", np.abs),
        ("columns", lambda columns: np.where(columns < 0, columns, 21)),
        ("columns", lambda columns: np.where(columns < 0, columns, -7)),
        ("thresholds", lambda thresholds: thresholds * np.nan),
        ("sizes", np.zeros_like),
    ],
)
def test_a_damaged_tree_is_refused(name, damage, saved_tree, tmp_path):
    intact = getattr(load_model(saved_tree).pipeline.predictor.nodes, name)
    with zipfile.ZipFile(saved_tree) as source, zipfile.ZipFile(tmp_path / "damaged", "w") as target:
        for entry in source.namelist():
            content = io.BytesIO(source.read(entry))
            if entry.endswith(".npy") and np.array_equal(np.load(content), intact):
                content = io.BytesIO()
                np.save(content, damage(intact))
            target.writestr(entry, content.getvalue())
    with pytest.raises(InputError, match=r"damaged.*tree's parts do not fit"):
        load_model(tmp_path / "damaged")


def test_a_capped_k_counts_patients_and_not_their_visits():
    visits = simulation.cohort(100, seed=0, visits=20)
    assert Knn(k=1000, capped=True).fit(visits).predictor.k == 10 * 20
    assert Knn(k=1000, capped=True).fit(simulation.cohort(2000, seed=0)).predictor.k == 44
