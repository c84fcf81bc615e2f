"""With NUMBA_DISABLE_JIT=1, the numpy twins and plain Python give the compiled code's results, with no warning."""

import json
import os
import pickle
import subprocess
import sys

import numpy as np
from click.testing import CliRunner
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.datasets import make_classification

from parelab.core.cli import cli
from parelab.core.svm import SVC

FIT_ALL = """
import pickle, sys
from parelab.core.svm import blocks, reference

assert blocks.add_sums.__wrapped__ is reference.add_sums
cases = pickle.load(sys.stdin.buffer)
pickle.dump([model.fit(X, y).decision_function(X) for model, X, y in cases], sys.stdout.buffer)
"""


def run_without_numba(folder, *arguments, stdin=None):
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, "-W", "error::RuntimeWarning", *arguments]
    done = subprocess.run(command, input=stdin, env=environment, cwd=folder, capture_output=True)
    complaints = [line for line in done.stderr.decode().splitlines() if not line.startswith("Note: ")]
    assert (done.returncode, complaints) == (0, [])
    return done.stdout


def test_svc(tmp_path):
    narrow, y = make_classification(90, 5, n_informative=3, n_classes=3, random_state=0)
    wide = np.hstack([narrow, np.random.default_rng(0).normal(0, 0.1, (90, 70))])
    sparse = csr_array(np.hstack([narrow, np.eye(1000)[np.arange(90) % 40]]))
    cases = [
        (SVC(kernel=kernel, gamma=0.1, coef0=1, tol=1e-5, decision_function_shape="ovo"), X, y)
        for kernel in ("rbf", "linear", "poly")
        for X in (narrow, wide, sparse)
    ]
    # So small a block holds one tile, which makes the solver choose working sets and shrink.
    cases.append((SVC(tol=1e-5, cache_size=0.001), *make_classification(300, 5, random_state=0)))
    plain = pickle.loads(run_without_numba(tmp_path, "-c", FIT_ALL, stdin=pickle.dumps(cases)))
    for (model, X, y), decisions in zip(cases, plain, strict=True):
        np.testing.assert_allclose(decisions, clone(model).fit(X, y).decision_function(X), atol=1e-3)


def test_evaluating_the_boundary_reducer(tmp_path):
    arguments = [
        "evaluate",
        "sample:waveform:150",
        "--reduce",
        "boundary keep=15",
        "--classifier",
        "svm C=1",
        "--cv",
        "2",
        "--json",
    ]
    plain = json.loads(run_without_numba(tmp_path, "-m", "parelab.main", *arguments))
    quick = json.loads(CliRunner().invoke(cli, arguments).stdout)
    assert plain["accuracy"] > 0.6
    assert abs(plain["accuracy"] - quick["accuracy"]) < 0.05
