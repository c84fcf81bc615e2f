"""Finding the rows whose class is contradicted by boosted trees that never saw them.

This is Wilson's editing with a stronger judge than nearest neighbours. On a rare outcome the likeliest class is "no"
for nearly every case, so being misclassified is not enough. A row is contradicted only if its class also loses when
all classes are taken to be equally common: a case, only if its risk is below the prevalence.
"""

from typing import Any

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...arrays.matrices import Matrix, SparseMatrix
from ...classify.validation import can_hold_out, thinned
from ...data import Dataset
from ...data.splits import Split, folds
from ...runtime.parallel import parallel_map, serial_blas, serial_openmp
from ..representatives import class_totalled

_FOLDS = 3
_FEWEST_IN_CLASS = 20
"""Training rows, below which a class cannot fill a leaf, and so is not judged."""
_TIE = 1e-6

# These bound the cost of a judge, whatever the size of the data.
_MOST_ROWS = 20_000
_MOST_COLUMNS = 100
_MOST_CLASSES = 30
_MOST_ROUNDS = 60
_MOST_TREES = 600
"""A round grows a tree for each class."""
_BATCH_ROWS = 50_000


def held_out_margins(data: Dataset, matrix: Matrix, random: np.random.Generator) -> Floats:
    """For each row, the log odds of its class against the best other one, or 0 if it could not be judged.

    A patient's rows share a fold, or each visit would vouch for the next.
    """
    margins = np.zeros(len(data))
    if not can_hold_out(data, _FOLDS):
        return margins

    def judge_fold(fold: Split) -> None:
        training, held_out = fold
        judge = _Judge(data, matrix, training)
        rows = held_out[np.isin(data.classes[held_out], judge.classes)]
        for start in range(0, len(rows), _BATCH_ROWS):
            batch = rows[start : start + _BATCH_ROWS]
            margins[batch] = judge.margins(batch)

    splits = [(_training_rows(data, rest, random), held_out) for rest, held_out in folds(data, _FOLDS, random)]
    parallel_map(judge_fold, [split for split in splits if np.count_nonzero(data.class_counts(split[0])) > 1])
    return margins


def uncontradicted(margins: Floats, weights: Floats, least: int) -> Ints:
    """Which of one class's rows remain. To leave at least `least`, the least contradicted are let back in."""
    stands = margins > -_TIE
    if np.average(stands, weights=weights) < 0.5:  # Then it is the judge that has not learned the class.
        return np.arange(len(margins))
    count = int(stands.sum())
    return np.sort(np.argsort(-margins, kind="stable")[: max(count, least)])


def _training_rows(data: Dataset, rows: Ints, random: np.random.Generator) -> Ints:
    """A bounded sample of the rows, from the classes that are large enough to learn."""
    counts = data.class_counts(rows)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_CLASSES]
    learnable = commonest[counts[commonest] >= _FEWEST_IN_CLASS]
    rows = rows[np.isin(data.classes[rows], learnable)]
    return _repeated_by_weight(data, thinned(data, rows, _MOST_ROWS, balanced=True, random=random))


def _repeated_by_weight(data: Dataset, rows: Ints) -> Ints:
    """As many rows of each class, each as often as its weight says. scikit-learn bins weighted rows very slowly."""
    rows = rows[np.argsort(data.classes[rows], kind="stable")]
    shares = class_totalled(data.weights[rows], data.classes[rows], data.class_counts(rows))
    copies = np.diff(np.cumsum(shares).round(), prepend=0).astype(np.intp)
    return np.sort(rows.repeat(copies))


class _Judge:
    """Boosted trees, trained on some of the rows."""

    def __init__(self, data: Dataset, matrix: Matrix, rows: Ints) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        self._data = data
        # Trees are blind to a shift of a column, so a sparse matrix's base can be left out.
        self._cells = matrix.deviations if isinstance(matrix, SparseMatrix) else matrix
        self.classes, codes, self._sample_counts = np.unique(
            data.classes[rows], return_inverse=True, return_counts=True
        )
        self._columns = _telling_columns(self._cells[rows], codes)
        rounds = min(_MOST_ROUNDS, len(rows) // _FEWEST_IN_CLASS, _MOST_TREES // len(self.classes))
        self._model = HistGradientBoostingClassifier(
            learning_rate=0.15,
            max_iter=rounds,
            max_leaf_nodes=16,
            l2_regularization=1.0,
            early_stopping=False,
            random_state=0,
        )
        with serial_openmp():
            self._model.fit(self._features(rows), codes)

    def margins(self, rows: Ints) -> Floats:
        """The better of each row's two margins: with classes equally common, and as common as they are."""
        with serial_openmp():
            probabilities = self._model.predict_proba(self._features(rows))
        log_likelihoods = np.log(probabilities.clip(min=np.finfo(float).tiny)) - np.log(self._sample_counts)
        log_posteriors = log_likelihoods + np.log(self._data.class_weights()[self.classes])
        is_own = self._data.classes[rows, None] == self.classes
        return np.maximum(_lead(log_likelihoods, is_own), _lead(log_posteriors, is_own))

    def _features(self, rows: Ints) -> Floats:
        cells = self._cells[rows][:, self._columns]
        return cells if isinstance(cells, np.ndarray) else cells.toarray()


def _telling_columns(cells: Any, classes: Ints) -> Ints:
    """The columns that go most with the class, if there are too many to use all."""
    from sklearn.feature_selection import chi2

    if cells.shape[1] <= _MOST_COLUMNS:
        return np.arange(cells.shape[1])
    with serial_blas():
        scores, _ = chi2(abs(cells), classes)
    return np.argsort(-scores, kind="stable")[:_MOST_COLUMNS]  # An empty column scores NaN, which sorts last.


def _lead(scores: Floats, is_own: Mask) -> Floats:
    return np.asarray(scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1))
