"""Logistic regression: the comparator of clinical prediction studies."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..algorithm import Names, option
from ..arrays import Floats, Ints
from ..arrays.matrices import Matrix, SparseMatrix, dense, is_mostly_zeros
from ..data import Dataset, Encoder
from ..runtime.parallel import serial_blas, serial_openmp
from ..runtime.timing import one_off
from ..scoring.calibration import Calibration
from .base import Classifier, FitResult, Population
from .likelihood import MOST_COLUMNS, PATIENTS_PER_COEFFICIENT, LikelihoodFit, with_references
from .printout import Listing
from .svm import Svm
from .validation import has_rare_class, minority_patients

_LEAST_PATIENTS_PER_COLUMN = 2
"""Of the rarer class. With fewer, maximum likelihood mostly fits noise."""
_MOST_ITERATIONS = 5000
_MOST_PRINTED = 500


@dataclass(frozen=True, eq=False)
class LogisticPredictor:
    encoder: Encoder
    weights: Floats
    """A row per encoded column and a column per class."""
    intercepts: Floats
    log_priors: Floats
    """Taken off the log-odds, so that the best score is the class that a balanced decision calls. Otherwise 0."""
    is_calibrated: bool
    """Whether its own probabilities can stand as risks."""

    def scores(self, data: Dataset) -> Floats:
        with serial_blas():
            return np.asarray(self.encoder.transform(data) @ self.weights + self.intercepts - self.log_priors)

    @property
    def calibration(self) -> Calibration | None:
        """The map from its scores back to its own probabilities, if those can stand as risks."""
        return Calibration(offsets=tuple(self.log_priors.tolist())) if self.is_calibrated else None

    def printout(self, columns: Dataset) -> list[Listing]:
        """Its equation, in the attributes' own units."""
        first, *others = np.flatnonzero(np.isfinite(self.intercepts)).tolist()
        coefficients = self.weights[:, others] - self.weights[:, [first]]
        encoded = [each for each in self.encoder.attributes for _ in range(each.width)]
        per_unit = coefficients / np.array([[each.spread] for each in encoded])
        intercepts = self.intercepts[others] - self.intercepts[first] - [each.offset for each in encoded] @ per_unit
        shown = np.sort(np.argsort(-np.abs(coefficients).max(axis=1), kind="stable")[:_MOST_PRINTED])
        names = self.encoder.column_names(columns)
        lines = [("(intercept)", intercepts), *((names[at], per_unit[at]) for at in shown)]
        labels = columns.outcome.labels
        title = f"Log-odds against {labels[first]}, per unit"
        if len(shown) < len(names):
            title += f" (the {len(shown)} largest of {len(names):,})"
        rows = [[name, *(f"{value:z.6g}" for value in values)] for name, values in lines]
        return [Listing(title, ["Term", *(labels[own] for own in others)], rows)]


@dataclass(kw_only=True)
class Logistic(Classifier):
    """Adds up each attribute's effect on the odds. It gives odds ratios, and is the usual model to compare with.

    Parameters
    ----------
    ridge : float or "auto", default="auto"
        The penalty is ridge / 2 times the sum of the squared coefficients, of standardised numbers and 0/1 labels.
        "auto" is 0, which is maximum likelihood, for two classes with at least 2 patients of the rarer for each of
        at most 400 columns. Otherwise it is 1.
    reference : tuple of str, default=()
        Such as ("sex=male", "stage=I"): the label that an attribute's others are compared with. By default it is the
        first of two labels, or the commonest of more.
    balance : bool or "auto", default="auto"
        Call a class where its probability is furthest above its share of the rows, and not only where it is the
        likeliest. It changes no coefficient or probability. "auto" does so if a class is rare.

    Examples
    --------
    >>> Logistic(reference=("sex=male",)).spec
    'logistic reference=sex=male'
    """

    name = "logistic"
    title = "Logistic regression"

    ridge: float | Literal["auto"] = option(
        "auto", "Ridge", "Shrinks the coefficients. auto is 0 for two classes and patients enough, or else 1.",
        least=0, advanced=True,
    )  # fmt: skip
    reference: Names = option(
        (), "Reference labels", "Such as sex=male, stage=I. Otherwise the first of two, or the commonest of more.",
        advanced=True,
    )  # fmt: skip
    balance: bool | Literal["auto"] = option(
        "auto", "Balance", "Call a class once its risk passes its share of the rows. auto does so if a class is rare.",
        advanced=True,
    )  # fmt: skip

    @property
    def balances_classes(self) -> bool:
        return self.balance is True

    def population(self, data: Dataset) -> Population:
        return Svm().population(data)  # It leaves sparse data unscaled, where a rare word would become huge.

    def plain(self) -> Logistic:
        return self.replace(balance=False) if self.balance == "auto" else self

    def settled(self, population: Population, seed: int) -> Logistic:
        return self.replace(balance=has_rare_class(population.data)) if self.balance == "auto" else self

    def ridge_for(self, data: Dataset, columns: int) -> float:
        """The penalty with which these rows are fitted."""
        if self.ridge != "auto":
            return self.ridge
        has_enough = minority_patients(data) >= _LEAST_PATIENTS_PER_COLUMN * columns
        return 0.0 if has_enough and _can_solve_exactly(data, columns) else 1.0

    def _fit(self, data: Dataset, population: Population, seed: int) -> FitResult:
        encoder = with_references(population, self.reference)[0]
        matrix = encoder.transform(data)
        ridge = self.ridge_for(data, encoder.width)
        present, classes = np.unique(data.classes, return_inverse=True)
        # Survey weights add no information, whereas a reducer's weights stand for rows that were there.
        row_weights = data.weights / (1.0 if population.data.reduced_by else population.data.weights.mean())

        # A class with no training rows scores minus infinity, so it is never predicted.
        coefficients = np.zeros((1 + encoder.width, len(data.outcome.labels)))
        coefficients[0] = -np.inf
        coefficients[0, present] = 0
        is_calibrated = False
        if _can_solve_exactly(data, encoder.width):
            fit = LikelihoodFit.of(dense(matrix), classes == 1, row_weights, ridge)
            coefficients[:, present[1]] = fit.coefficients
            is_sample = data is population.data and not data.reduced_by
            has_enough = minority_patients(data) >= PATIENTS_PER_COEFFICIENT * fit.size
            is_calibrated = is_sample and has_enough and not (ridge or fit.separated.all())
        else:
            coefficients[:, present] = _by_quasi_newton(matrix, classes, row_weights, ridge)

        log_priors = np.zeros(len(data.outcome.labels))
        if self.settled(population, seed).balances_classes:
            log_priors[present] = np.log(data.class_weights()[present] / data.weights.sum())
        notes: tuple[str, ...] = ()
        if self.ridge == "auto" and ridge and len(present) == 2:
            notes = ("There are too many columns for plain logistic regression, so it has a ridge penalty of 1.",)
        return FitResult(
            LogisticPredictor(encoder, coefficients[1:], coefficients[0], log_priors, is_calibrated), notes
        )


def _can_solve_exactly(data: Dataset, columns: int) -> bool:
    return data.classes_present() == 2 and columns <= MOST_COLUMNS and not data.is_sparse


def _by_quasi_newton(matrix: Matrix, classes: Ints, weights: Floats, ridge: float) -> Floats:
    """For many classes or columns. It gives the intercepts and then a row per column, with a column per class."""
    with one_off:
        from sklearn.linear_model import LogisticRegression

    if not isinstance(matrix, SparseMatrix) and is_mostly_zeros(matrix.shape, int(np.count_nonzero(matrix))):
        matrix = SparseMatrix.about(np.zeros(matrix.shape[1]), matrix)  # As with many labels. It is far quicker so.
    model = LogisticRegression(C=1 / max(ridge, 1e-12), max_iter=_MOST_ITERATIONS)
    with serial_blas(), serial_openmp():
        model.fit(matrix.deviations if isinstance(matrix, SparseMatrix) else matrix, classes, weights)
        intercepts = model.intercept_ - (model.coef_ @ matrix.base if isinstance(matrix, SparseMatrix) else 0)
    coefficients = np.vstack([intercepts, model.coef_.T])
    # Of two classes, scikit-learn gives only the second's.
    return np.pad(coefficients, [(0, 0), (1, 0)]) if len(intercepts) == 1 else coefficients
