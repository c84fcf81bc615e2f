"""The solver where it is hard: wide, sparse, narrow kernels, many classes, and tuning."""

import os
import warnings
from functools import cache
from importlib import import_module
from itertools import product

import numpy as np
import peers
from common import HARD_SETS, Peer, geometric_mean, split, table, timed
from scipy.sparse import csr_matrix
from sklearn import svm as libsvm
from sklearn.preprocessing import scale
from solver import SETS

from parelab.core.classify import Svm
from parelab.core.classify.tuning import Race
from parelab.core.data.loading import Source, load
from parelab.core.data.splits import folds
from parelab.core.scoring import HeldOut, Scorecard
from parelab.core.svm import SVC

AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma", "OPENBLAS_CORETYPE": "Haswell"}
TEST_ROWS = 3000


def arrays(name):
    """The values as they are in the file. covtype is its commonest class against the rest."""
    for data in split(name):
        columns = [data.index(each.name) for each in data.predictors]
        X = (
            csr_matrix(data.storage.matrix[:, columns])
            if data.is_sparse
            else np.ascontiguousarray(data.values[:, columns])
        )
        if data.is_sparse:
            X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
        yield X
        yield 1 * (data.classes == data.class_counts().argmax()) if name == "covtype" else np.array(data.classes)


def fit(module, name, dtype="float64", as_sparse=False):
    """Seconds, and the predictions for some test rows."""
    X, y, X_test, _ = arrays(name)
    svm = HARD_SETS[name]
    gamma = svm.kernel_for(svm.population(split(name)[0])).gamma
    X, X_test = (
        csr_matrix(each.astype(dtype)) if as_sparse else each.astype(dtype) for each in (X, X_test[:TEST_ROWS])
    )
    model = import_module(module).SVC(C=svm.C, gamma=gamma)
    model.fit(X[:: 1 + len(y) // 8000], y[:: 1 + len(y) // 8000])  # One-off start-up costs.
    seconds, _ = timed(model.fit, X, y, runs=7)
    return seconds, model.predict(X_test)


def quickest_peer(name, expected):
    """intelex's least time among the forms of input on which it predicts as we do."""
    peer = Peer()
    best = np.inf
    forms = [("float32", False)]
    if name not in ("covtype", "fashion-mnist"):  # Those take minutes in float64, or as sparse matrices.
        forms += [("float64", False), *([("float32", True), ("float64", True)] if name == "w8a" else [])]
    for form in forms:
        result = peer.run(fit, "sklearnex.svm", name, *form, limit=200)
        if result and np.mean(result[1] == expected) > 0.995:
            best = min(best, result[0])
    return best


@cache
def held_to_avx2():
    """A process in which our code is compiled for AVX2. intelex keeps all that the processor has."""
    os.environ.update(AVX2)
    peer = Peer()
    peer.run(int, limit=60)  # Started now, it keeps these variables.
    for variable in AVX2:
        del os.environ[variable]
    return peer


def narrow_sets():
    ratios = []
    for name in SETS:
        ours = peers.fit_here("parelab", name, {}, predict=False).seconds
        theirs = peers.fit("intelex", name).seconds
        with_avx2 = held_to_avx2().run(peers.fit_here, "parelab", name, {}, limit=100).seconds
        ratios.append([theirs / ours, theirs / with_avx2])
        yield name, f"{ours:.3g}", f"{theirs:.3g}", *(f"{ratio:.1f}×" for ratio in ratios[-1])
    yield geometric_means(ratios)


def geometric_means(ratios):
    return "**geometric mean**", "", "", *(f"**{geometric_mean(each):.1f}×**" for each in np.transpose(ratios))


def against_intelex():
    ratios = []
    for name in HARD_SETS:
        ours, predicted = fit("parelab.core.svm", name)
        theirs = quickest_peer(name, predicted)
        ratios.append([theirs / ours, theirs / held_to_avx2().run(fit, "parelab.core.svm", name, limit=200)[0]])
        yield name, f"{ours:.3g}", f"{theirs:.3g}", *(f"{ratio:.1f}×" for ratio in ratios[-1])
    yield geometric_means(ratios)


def beside(title, ours, theirs, X, y):
    with warnings.catch_warnings(action="ignore"):  # LIBLINEAR often stops at its limit of iterations.
        seconds = [timed(model.fit(X, y).fit, X, y, runs=7)[0] for model in (ours, theirs)]
    return title, *(f"{each:.3g}" for each in seconds), f"{seconds[0] / seconds[1]:.2f}"


def linear():
    for name, C in product(("reuters", "ohsumed", "w8a"), (1, 10)):
        X, y, *_ = arrays(name)
        ours = SVC(kernel="linear", C=C)
        yield beside(f"{name}, C = {C}", ours, libsvm.LinearSVC(C=C, loss="hinge"), csr_matrix(X), y)
        if name == "w8a":  # There, LIBLINEAR's default stops before it converges.
            converged = libsvm.LinearSVC(C=C, loss="hinge", tol=ours.tol, max_iter=10**6)
            yield beside(f"{name}, C = {C}, both converged", ours, converged, csr_matrix(X), y)


def fit_waveform(rows):
    data = load(Source(f"sample:waveform:{rows}")).data
    X = scale(data.values[:, :-1])
    SVC().fit(X[:30_000], data.classes[:30_000])  # One-off start-up costs.
    return timed(SVC().fit, X, data.classes)[0]


def many_classes():
    random = np.random.default_rng(0)
    for classes, rows in ((3, 20), (50, 100), (200, 5), (200, 45), (500, 2)):
        y = np.arange(classes * rows) % classes
        X = random.normal(size=(classes, 20))[y] + random.normal(size=(len(y), 20))
        yield beside(f"{classes} classes of {rows}", SVC(), libsvm.SVC(), X, y)


def exhaustive(grid, population, splits):
    """Every setting fitted exactly on every fold, and chosen by tuning's rule."""
    data = population.data
    tested = HeldOut.of(data, [np.concatenate([test for _, test in splits])])
    halves = [(data.take(training), data.take(test)) for training, test in splits]
    best = None
    for svm in grid:
        scores = [svm.fit(training, population).predictor.scores(test) for training, test in halves]
        merit = Scorecard.of_scores(tested, np.vstack(scores)).merit(balanced=False)
        if best is None or (change := merit.change_from(best[1])).value > change.error:
            best = svm, merit
    return best[0]


def raced(grid, population, splits):
    race = Race(grid[0], population, splits, 0)
    for svm in grid[1:]:
        race.enter(svm)
    return race.best


def tuning():
    for name in ("magic", "adult"):
        data = split(name)[0]
        population = Svm().population(data)
        splits = folds(data, 5, np.random.default_rng(0))
        grid = [
            Svm(C=float(C), gamma=factor * population.gamma, class_weight="none")
            for factor, C in product((1 / 16, 1 / 4, 1, 4), (1, 4, 16, 64))
        ]

        (cold, cold_choice), (ours, choice) = (timed(way, grid, population, splits) for way in (exhaustive, raced))
        yield name, cold, ours, f"{cold / ours:.1f}×", *(f"{svm.C:g}, {svm.gamma:.2g}" for svm in (cold_choice, choice))


def run():
    header = ["Set", "Ours (s)", "intelex (s)", "Times quicker", "With ours held to AVX2"]
    table("The narrow sets, C = 1", header, narrow_sets())
    table("The hard sets", header, against_intelex())
    table("Waveform, all rows", ["Rows", "Ours (s)"], [[f"{rows:,}", fit_waveform(rows)] for rows in (10**5, 10**6)])
    table("Linear kernel on sparse rows", ["Set", "Ours (s)", "LIBLINEAR (s)", "Our share of its time"], linear())
    table("Many small classes", ["Shape", "Ours (s)", "scikit-learn (s)", "Our share of its time"], many_classes())
    header = ["Set", "80 exact fits (s)", "Tuning's race (s)", "Times quicker", "Their C, gamma", "Its C, gamma"]
    table("Five folds by 16 settings", header, tuning())
