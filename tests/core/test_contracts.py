"""What every reducer and classifier promises. A new one is tested here as soon as it is registered."""

from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV

from parelab.core import reduce
from parelab.core.classify import CLASSIFIERS, Svm
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import waveform
from parelab.core.data.saving import export
from parelab.core.data.storage import stored
from parelab.core.errors import InputError
from parelab.core.evaluate import Model, PercentageSplit, Recipe, evaluate, prepare, train
from parelab.core.preprocess import Impute, Pca, Rescale
from parelab.core.reduce import REDUCERS, SizedReducer, Task, ToleranceReducer
from parelab.core.runtime import parallel
from parelab.core.store import load_model, save_model
from parelab.core.svm import SVC
from parelab.core.tolerance import Profile, Tolerance

SIZED = [kind for kind in REDUCERS if issubclass(kind, SizedReducer)]
VARIANTS = [
    *(kind(keep="10%") for kind in SIZED),
    *(REDUCERS.parse(f"{kind.name} keep=10% {preset}") for kind in SIZED for preset in kind.presets.values()),
    *map(
        REDUCERS.parse,
        ["tctd keep=10% distant=drop", "tct keep=10% representative=nearest", "boundary keep=10% weights=false"],
    ),
]
BY_TOLERANCE = ToleranceReducer(profile=Profile((Tolerance("glucose", 8), Tolerance("pain"))))
UNSIZED = [BY_TOLERANCE, *(kind() for kind in REDUCERS if kind not in (*SIZED, ToleranceReducer))]


def each(name, algorithms):
    return pytest.mark.parametrize(name, algorithms, ids=lambda algorithm: algorithm.spec)


reducers = each("reducer", [*VARIANTS, *UNSIZED])
classifiers = each("classifier", [kind() for kind in CLASSIFIERS])


@reducers
def test_the_same_seed_gives_the_same_rows_and_the_input_is_unchanged(reducer, mixed, monkeypatch):
    data, kept = mixed(), []
    for threads in ("1", "3"):
        monkeypatch.setenv("PARELAB_THREADS", threads)
        kept.append(reducer.reduce(Task.of(data, seed=5)).data.fingerprint)
    assert kept[0] == kept[1]
    assert data.fingerprint == mixed().fingerprint


@each("reducer", VARIANTS)
@pytest.mark.parametrize("budget", [3, 4, 7, 40, 250, 399, 5000])
def test_the_budget_and_the_classes_are_kept(reducer, budget, mixed):
    reduction = reducer.replace(keep=budget).reduce(Task.of(mixed()))
    assert len(reduction.data) <= budget
    assert reduction.data.class_counts().all()
    assert (reduction.data.weights > 0).all()
    assert reduction.stand_ins.max() < len(reduction.data)


@each("reducer", VARIANTS)
def test_rows_that_are_all_alike(reducer, mixed):
    data = mixed()
    values = np.tile(data.values[20], (len(data), 1))
    values[:, -1] = data.classes
    assert reducer.reduce(Task.of(replace(data, storage=stored(values)))).data.class_counts().all()


@each("reducer", VARIANTS)
def test_a_budget_below_the_class_count_is_refused(reducer, mixed):
    with pytest.raises(InputError, match="at least 3 rows"):
        reducer.replace(keep=2).reduce(Task.of(mixed()))


@reducers
def test_a_kept_row_with_an_id_is_that_row(reducer, mixed):
    data = mixed()
    kept = reducer.reduce(Task.of(data)).data
    real = kept.row_ids > 0
    np.testing.assert_array_equal(kept.values[real], data.values[kept.row_ids[real] - 1])
    assert real.all() or reducer.name == "distil" or reducer.representative == "centroid"


@reducers
def test_the_export_reloads_to_what_was_trained_on(reducer, mixed, cells, tmp_path):
    kept = prepare(mixed(), Recipe(reducers=(reducer,))).reduction.data
    export(kept, tmp_path / "kept.arff", keep_identifiers=True)
    again = load(Source(str(tmp_path / "kept.arff"))).data
    assert (cells(again), again.weights.tolist(), again.reduced_by) == (
        cells(kept),
        kept.weights.tolist(),
        reducer.spec,
    )


LEAK_RECIPES = [
    *(Recipe(reducers=(reducer,)) for reducer in (*VARIANTS, *UNSIZED, REDUCERS.parse("boundary keep=auto"))),
    *(Recipe(kind(), steps=(Impute(), Rescale(), Pca())) for kind in CLASSIFIERS),
    Recipe(CLASSIFIERS.parse("svm tune=true")),
]


@pytest.mark.parametrize("recipe", LEAK_RECIPES, ids=lambda recipe: recipe.reduction_name or recipe.classifier.spec)
def test_no_test_row_reaches_fitting(recipe, mixed):
    """If one did, wrecking the other test rows would change the first one's prediction."""
    data, split = mixed(), PercentageSplit()
    values = data.values.copy()
    values[split.splits(data, recipe.seed)[0][1][1:], :2] *= -50
    honest, wrecked = (
        evaluate(each, recipe, split, calibrate=True).arms[0] for each in (data, replace(data, storage=stored(values)))
    )
    np.testing.assert_allclose(honest.log_probabilities[0], wrecked.log_probabilities[0], rtol=1e-9)
    assert not np.allclose(honest.log_probabilities[1:], wrecked.log_probabilities[1:])


@classifiers
def test_a_classifier_learns_repeatably_and_survives_saving(classifier, mixed, tmp_path):
    data, new = mixed(), mixed(seed=1)
    first, second = (Model.train(data, Recipe(classifier, steps=(Impute(),))) for _ in range(2))
    save_model(second, tmp_path / "model")
    predictions = first.predict(new)
    np.testing.assert_array_equal(predictions.probabilities, load_model(tmp_path / "model").predict(new).probabilities)
    np.testing.assert_allclose(predictions.probabilities.sum(axis=1), 1)
    assert np.mean(predictions.classes == new.classes) > 0.8
    assert data.fingerprint == mixed().fingerprint


@classifiers
def test_a_classifier_says_why_data_does_not_suit_it(classifier, mixed):
    data = mixed()
    with pytest.raises(InputError, match="at least two classes"):
        classifier.fit(data.take(np.flatnonzero(data.classes == 1)))
    with pytest.raises(InputError, match="'bmi' is numeric"):
        classifier.fit(replace(data, roles=replace(data.roles, outcome="bmi")))


@classifiers
def test_a_class_without_rows_is_never_predicted(classifier, mixed):
    data = mixed()
    predictor = classifier.fit(data.take(np.flatnonzero(data.classes != 0))).predictor
    assert 0 not in predictor.scores(data).argmax(axis=1)


@each("classifier", [CLASSIFIERS.parse("svm C=1"), CLASSIFIERS.parse("naive-bayes")])
def test_a_weight_of_two_is_two_copies(classifier, mixed):
    data = mixed().take(np.arange(400), np.ones(400))
    weighted, copied = data.take(np.arange(400), 1.0 + (np.arange(400) < 99)), data.take(np.r_[:400, :99])
    np.testing.assert_allclose(*(classifier.fit(each).predictor.scores(data) for each in (weighted, copied)), atol=0.01)


@pytest.mark.parametrize("kind", SIZED)
def test_a_reducer_works_in_an_imbalanced_learn_pipeline(kind):
    kind = getattr(reduce, kind.__name__)
    X, y = make_classification(600, n_informative=4, n_clusters_per_class=1, class_sep=2, random_state=0)
    y = np.array(["no", "yes"])[y]
    search = GridSearchCV(
        make_pipeline(kind(), SVC()), {f"{kind.__name__.lower()}__keep": ["20%", 150]}, cv=2, error_score="raise"
    )
    assert search.fit(X, y).best_score_ > 0.85
    sampler = kind(keep=60)
    kept, labels = sampler.fit_resample(X, y)
    real = sampler.sample_indices_ >= 0
    assert len(kept) <= 60
    assert set(labels) == {"no", "yes"}
    np.testing.assert_array_equal(kept[real], X[sampler.sample_indices_[real]])


@pytest.mark.parametrize("random_state", [None, np.random.RandomState(0), np.int64(3)])
def test_a_sampler_takes_any_random_state_of_scikit_learns(random_state):
    X, y = make_classification(200, random_state=0)
    assert len(reduce.RandomSample(keep=20, random_state=random_state).fit_resample(X, y)[0]) == 20


def test_a_recipe_cannot_be_changed():
    sampler = reduce.Boundary(keep="10%")
    reducers = [sampler]
    recipe = Recipe(reducers=reducers)
    sampler.set_params(keep="50%")
    reducers.clear()
    assert (recipe.reduction_name, sampler.keep) == ("boundary keep=10%", "50%")
    for part, name in ((recipe, "seed"), (recipe.classifier, "C"), (recipe.reducers[0], "keep")):
        with pytest.raises(FrozenInstanceError):
            setattr(part, name, 5)


@pytest.mark.parametrize("spec", ["svm", "rbf-network", *(f"{kind.name} keep=300" for kind in SIZED)])
def test_the_number_of_threads_changes_nothing_on_data_that_is_shared_among_them(spec, monkeypatch):
    data = waveform(20_000)
    recipe = Recipe(Svm(C=1.0), (REDUCERS.parse(spec),)) if "keep" in spec else Recipe(CLASSIFIERS.parse(spec))
    pools, original = [], parallel._pool
    monkeypatch.setattr(parallel, "_pool", lambda *key: pools.append(key) or original(*key))
    scores = []
    for threads in ("1", "3"):
        monkeypatch.setenv("PARELAB_THREADS", threads)
        scores.append(train(data, recipe).pipeline.scores(data.take(np.arange(500))))
        assert bool(pools) == (threads == "3")
    np.testing.assert_array_equal(*scores)
