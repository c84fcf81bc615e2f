"""Fitting each SVM library the same way."""

from functools import cache
from importlib import import_module
from types import SimpleNamespace

import numpy as np
from common import Peer, matrices, timed

MODULES = {"parelab": "parelab.core.svm", "sklearn": "sklearn.svm", "intelex": "sklearnex.svm"}
LIMIT = 100
"""Seconds, after which a peer's fit is stopped and counted as that long."""

_peer = Peer()


def fit_here(library, name, settings, dtype="float64", rows=None, predict=True):
    kind = import_module(MODULES[library]).SVC
    X, y, X_test, _ = matrices(name)
    if rows:
        chosen = np.random.default_rng(0).permutation(len(X))[:rows]
        X, y, X_test = X[chosen], y[chosen], X_test[:rows]
    X, X_test = X.astype(dtype), X_test.astype(dtype)
    few = X[:: len(y) // 100]
    kind(**settings).fit(few, np.arange(few.shape[0]) % 2)  # One-off start-up costs.
    if library == "parelab":  # Code that only this fit reaches is compiled now.
        kind(**settings).fit(X, y)
    seconds, model = timed(kind(**settings).fit, X, y, runs=3 if len(y) > 1000 else 15)
    predict_seconds, predicted = timed(model.predict, X_test) if predict else (None, None)
    parts = {name: getattr(model, name) for name in ("dual_coef_", "support_vectors_", "n_support_") if rows}
    return SimpleNamespace(
        seconds=seconds, predict_seconds=predict_seconds, predicted=predicted, variance=rows and X.var(), **parts
    )


@cache
def _fit(library, name, settings, rows):
    if library != "intelex":
        return _peer.run(fit_here, library, name, dict(settings), "float64", rows, limit=2 * LIMIT)
    single = _peer.run(fit_here, library, name, dict(settings), "float32", limit=LIMIT)
    # float64 only matters if it is quicker, so it gets little more time than float32 took.
    double = _peer.run(fit_here, library, name, dict(settings), limit=1.1 * single.seconds + 2 if single else LIMIT)
    return min(filter(None, (single, double)), key=lambda result: result.seconds, default=None)


def fit(library, name, rows=None, **settings):
    """A peer's result, measured once per run; None if it ran out of time. intelex's is its quicker precision."""
    return _fit(library, name, tuple(settings.items()), rows)
