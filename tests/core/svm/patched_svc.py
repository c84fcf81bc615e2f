"""A pytest plugin that runs scikit-learn's own tests of `SVC` on ours. `test_drop_in.py` has the command."""

import inspect
import re

import pytest
import sklearn.svm

from parelab.core.svm import SVC

PRIVATE = {
    "test_tweak_params": "assigns to the private _dual_coef_",
    "test_svc_raises_error_internal_representation": "overwrites the private _n_support",
}

sklearn.svm.SVC = SVC


def uses_svc(item):
    """A test that takes an estimator as a parameter counts only when it is given ours."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    kinds = [each if isinstance(each, type) else type(each) for each in parameters]
    if estimators := [kind for kind in kinds if hasattr(kind, "fit")]:
        return SVC in estimators
    return bool(re.search(r"\bsvm\.SVC\b", inspect.getsource(item.function)))


def pytest_collection_modifyitems(items):
    items[:] = filter(uses_svc, items)
    for item in items:
        if reason := PRIVATE.get(item.originalname):
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))
