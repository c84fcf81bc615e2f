"""The kernels that the solver lacks, which LIBSVM fits: the sigmoid, and any whose values the user supplies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.svm import SVC  # Bound now, since a program may later put our own in its place.
from sklearn.utils.extmath import safe_sparse_dot

from ..arrays import Floats, Ints
from ..errors import InputError
from .machine import OneAgainstOne, all_pairs

_KERNEL_VALUES_PER_PIECE = 4_000_000


@dataclass(frozen=True, eq=False)
class Sigmoid:
    """Gives tanh(gamma·x·z + coef0) for rows x and support vectors z."""

    vectors: Any
    gamma: float
    coef0: float

    def __call__(self, rows: Any) -> Floats:
        products = safe_sparse_dot(rows, self.vectors.T, dense_output=True)
        return np.asarray(np.tanh(self.gamma * products + self.coef0))


@dataclass(frozen=True, eq=False)
class Precomputed:
    """Picks the support vectors' columns from the kernel values against all the training rows."""

    support: Ints

    def __call__(self, rows: Floats) -> Floats:
        return rows[:, self.support]


@dataclass(frozen=True, eq=False)
class LibsvmMachine(OneAgainstOne):
    """Laid out as a `Machine` is."""

    kernel: Sigmoid | Precomputed
    counts: Ints
    coefficients: Floats
    intercepts: Floats

    def decisions(self, matrix: Any) -> Floats:
        first, second = all_pairs(len(self.counts)).T
        vectors_by_class = np.split(np.arange(self.counts.sum()), np.cumsum(self.counts)[:-1])
        decisions = np.empty((matrix.shape[0], len(first)))
        step = max(1, _KERNEL_VALUES_PER_PIECE // max(int(self.counts.sum()), len(self.counts) ** 2))
        for start in range(0, len(decisions), step):
            values = self.kernel(matrix[start : start + step])
            sums = np.array([self.coefficients[:, vectors] @ values[:, vectors].T for vectors in vectors_by_class])
            decisions[start : start + step] = (sums[first, second - 1] + sums[second, first]).T
        return decisions + self.intercepts


@dataclass(frozen=True, eq=False)
class LibsvmResult:
    """Has the fields of a `TrainingResult`."""

    machine: LibsvmMachine
    support: Ints
    steps: Ints
    converged: bool


def train_with_libsvm(matrix: Any, classes: Ints, costs: Floats, settings: dict[str, Any]) -> LibsvmResult:
    """`settings` are those of scikit-learn's `SVC`. Unless their kernel is the sigmoid, `matrix` holds its values."""
    # LIBSVM would drop the rows of no cost itself, but then number its support vectors among those that are left.
    rows = np.flatnonzero(costs > 0)
    if len(np.unique(classes[rows])) <= classes.max():
        raise InputError("With this kernel, every class needs a row of positive weight.")
    is_sigmoid = settings["kernel"] == "sigmoid"
    training = matrix
    if len(rows) < len(costs):
        training = matrix[rows] if is_sigmoid else matrix[np.ix_(rows, rows)]
    model = SVC(C=1, **settings).fit(training, classes[rows], costs[rows])

    support = rows[model.support_]
    kernel = Sigmoid(matrix[support], model.gamma, model.coef0) if is_sigmoid else Precomputed(support)
    coefficients = model.dual_coef_.toarray() if issparse(model.dual_coef_) else model.dual_coef_
    sign = published_sign(len(model.classes_))
    machine = LibsvmMachine(kernel, model.n_support_, sign * coefficients, sign * model.intercept_)
    return LibsvmResult(machine, support, model.n_iter_, converged=model.fit_status_ == 0)


def published_sign(class_count: int) -> int:
    """scikit-learn negates LIBSVM's two-class decision, so that a positive one means the second class."""
    return -1 if class_count == 2 else 1
