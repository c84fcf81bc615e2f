"""`SVC` in the place of scikit-learn's."""

import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sklearn.svm
from scipy.sparse import csr_array, csr_matrix, random_array
from sklearn.datasets import make_blobs, make_classification
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score

from parelab.core.svm import SVC

pytestmark = pytest.mark.filterwarnings("ignore:.*deprecated in:FutureWarning")


def noisy(rows=240, classes=3):
    return make_classification(rows, 6, n_informative=4, n_classes=classes, flip_y=0.05, random_state=0)


def test_scikit_learns_own_tests(tmp_path):
    modules = ["sklearn.svm.tests.test_svm", "sklearn.svm.tests.test_sparse"]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "patched_svc", "-p", "no:cacheprovider", "--pyargs"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    environment["PYTHONDONTWRITEBYTECODE"] = "1"
    run = subprocess.run([*command, *modules], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert int(re.search(r"(\d+) passed", run.stdout)[1]) > 125


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", ["sigmoid", "precomputed", rbf_kernel])
def test_libsvms_kernels_leave_out_rows_of_no_weight(kernel, classes):
    X, y = noisy(classes=classes)
    weights = np.random.default_rng(0).integers(0, 3, len(y))
    kept = np.flatnonzero(weights)
    ours, theirs = (kind(kernel=kernel, gamma=0.02, class_weight={0: 2}) for kind in (SVC, sklearn.svm.SVC))
    rows = rbf_kernel(X) if kernel == "precomputed" else X
    their_rows = rows[:, kept] if kernel == "precomputed" else X
    ours = pickle.loads(pickle.dumps(ours.fit(rows, y, weights)))
    theirs.fit(their_rows[kept], y[kept], weights[kept])
    np.testing.assert_array_equal(ours.support_, kept[theirs.support_])
    np.testing.assert_allclose(ours.dual_coef_, theirs.dual_coef_)
    np.testing.assert_allclose(ours.decision_function(rows), theirs.decision_function(their_rows), atol=1e-9)


def test_a_precomputed_kernel_is_split_both_ways_in_cross_validation():
    X, y = noisy()
    given = cross_val_score(SVC(kernel="precomputed", probability=True), rbf_kernel(X), y, scoring="neg_log_loss")
    named = cross_val_score(SVC(gamma="auto", probability=True), X, y, scoring="neg_log_loss")
    np.testing.assert_allclose(given, named, atol=0.005)


@pytest.mark.parametrize("container", [csr_array, csr_matrix])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "sigmoid"])
def test_wide_sparse_rows(kernel, container):
    X = container(random_array((90, 1200), density=0.02, random_state=0))
    y = np.arange(90) % 3
    ours, theirs = (kind(kernel=kernel, decision_function_shape="ovo").fit(X, y) for kind in (SVC, sklearn.svm.SVC))
    assert type(ours.dual_coef_) is container
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=0.01)


def test_small_problems_reach_the_optimum_and_never_break_the_tolerance():
    errors = []
    for seed in range(20):
        X, y = make_blobs(90, 3, cluster_std=4, random_state=seed)
        settings = {"kernel": "linear", "decision_function_shape": "ovo"}
        usual, strict = (SVC(tol=tol, **settings).fit(X, y).decision_function(X) for tol in (1e-3, 1e-10))
        errors.append(np.abs(usual - strict).max())
    assert np.median(errors) < 1e-8
    assert max(errors) < 0.02


@pytest.mark.parametrize("classes", [2, 4])
def test_probabilities_are_libsvms(classes):
    X, y = noisy(1400, classes)
    ours, theirs = (kind(probability=True, random_state=0).fit(X[:900], y[:900]) for kind in (SVC, sklearn.svm.SVC))
    found, expected = (model.predict_proba(X[900:]) for model in (ours, theirs))
    assert np.abs(found - expected).mean() < 0.015
    assert log_loss(y[900:], found) < log_loss(y[900:], expected) + 0.01
    np.testing.assert_allclose(ours.probA_, theirs.probA_, rtol=0.2)
    np.testing.assert_allclose(ours.probB_, theirs.probB_, atol=0.2)


@pytest.mark.parametrize("kernel", ["linear", "rbf", rbf_kernel])
@pytest.mark.parametrize("sizes", [(1, 1), (2, 2), (1, 30), (2, 30), (1, 3, 30)])
def test_a_tiny_class_is_likeliest_near_its_own_rows(sizes, kernel):
    X, y = make_blobs(list(sizes), centers=4 * np.eye(3)[: len(sizes)], cluster_std=0.3, random_state=0)
    probabilities = SVC(kernel=kernel, C=10, probability=True).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(y[probabilities.argmax(axis=0)], range(len(sizes)))


def test_a_class_of_no_weight_has_no_probability():
    X, y = noisy()
    assert SVC(probability=True).fit(X, y, y != 1).predict_proba(X)[:, 1].max() < 1e-5
    with pytest.raises(ValueError, match="every class needs a row of positive weight"):
        SVC(kernel="sigmoid").fit(X, y, y != 1)
