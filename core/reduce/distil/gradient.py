"""How well the SVM on the kept rows fits the training rows, and which way the kept rows should move to improve it.

A training row's margins against its rival classes give the probability p of its own class, by a softmax whose
*sharpness* is learned along the way. Its loss is (1 − p**q) / q, the generalised cross-entropy. That is nearly
−log p, but bounded, so that a mislabelled row cannot pull without limit.

With few cases of a rare outcome, the kept rows would follow the luck of the labels. So a share of the loss may go to
a *teacher*: it is the cross-entropy with the p that the teacher's margin gives.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...runtime.parallel import parallel_map
from ...svm.gram import Coefficients, GramProblem, class_edges, margins_of, smallest_margins, solve_pairs
from ...svm.machine import all_pairs
from .backward import back_through_margins, back_through_training
from .space import Space, squared_lengths

ROBUSTNESS = 0.3
"""The q of the loss."""

_TOLERANCE = 0.01
"""The rows move again after every fit, so a finer one would be wasted."""
_ROWS_PER_TASK = 512


class Teacher(NamedTuple):
    margins: Floats
    """Of each training row, under roughly the SVM on all rows."""
    share: float


class Gradient(NamedTuple):
    kept: Floats
    """Up to a constant factor."""
    sharpness: float
    errors: Floats
    """For each row of the batch, 1 − p."""


class SmallSvm:
    """The SVM on the kept rows, which are sorted by class. Each fit starts from the last."""

    def __init__(
        self, space: Space, training_classes: Ints, kept_classes: Ints, costs: Floats, teacher: Teacher | None = None
    ) -> None:
        self._teacher = teacher
        self._space = space
        self._training_classes = training_classes
        self._costs = costs
        self._edges = class_edges(kept_classes)
        self._pairs = all_pairs(len(self._edges) - 1)
        self._svm = Coefficients.zeros(self._edges)

    def margins(self, kept: Floats, rows: Ints) -> Floats:
        """Train on the kept rows, and give each of these training rows' margin against its strongest rival."""
        self._train(kept)

        def margins_of_piece(piece: slice) -> Floats:
            kernel, _ = self._space.kernel(self._space.rows[rows[piece]], self._space.squares[rows[piece]], kept)
            return smallest_margins(kernel, self._training_classes[rows[piece]], self._edges, self._svm)

        return np.concatenate(parallel_map(margins_of_piece, _pieces(len(rows))))

    def _train(self, kept: Floats) -> tuple[Floats, Floats | float]:
        gram, slope = self._space.kernel(kept, squared_lengths(kept), kept)
        solve_pairs(GramProblem(gram, self._edges, self._costs, _TOLERANCE), self._pairs, self._svm)
        return gram, slope

    def gradient(self, kept: Floats, batch: Ints, weights: Floats, sharpness: float) -> Gradient:
        """Train on the kept rows, and differentiate the weighted loss of a batch of training rows.

        The loss depends on the kept rows in two ways: through their kernel with the batch, and through the
        coefficients that training gives them.
        """
        gram, slope = self._train(kept)
        pieces = _pieces(len(batch))
        results = parallel_map(lambda piece: self._through_batch(kept, batch[piece], weights[piece], sharpness), pieces)
        gradients, d_svms = zip(*results, strict=True)
        d_svm = Coefficients(*(np.sum(parts, axis=0) for parts in zip(*d_svms, strict=True)))

        d_gram = back_through_training(gram, self._edges, self._costs, self._svm, d_svm)
        d_gram *= slope
        d_kept = self._space.pull(kept, kept, d_gram + d_gram.T)  # A row is on both sides of the kernel matrix.
        for each in gradients:
            d_kept += each.kept
        errors = np.concatenate([each.errors for each in gradients])
        return Gradient(d_kept, sum(each.sharpness for each in gradients), errors)

    def _through_batch(
        self, kept: Floats, batch: Ints, weights: Floats, sharpness: float
    ) -> tuple[Gradient, Coefficients]:
        """The gradient with the coefficients held still, and the gradient in the coefficients."""
        rows = self._space.rows[batch]
        classes = self._training_classes[batch]
        kernel, slope = self._space.kernel(rows, self._space.squares[batch], kept)
        margins = margins_of(kernel, classes, self._edges, self._svm)

        probabilities = np.exp(sharpness * (margins.min(axis=1, keepdims=True) - margins))
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        own = probabilities[np.arange(len(batch)), classes]
        pulls = own**ROBUSTNESS
        d_sharpness = -float((weights * pulls) @ (probabilities * margins).sum(axis=1))
        if self._teacher:
            wanted_error = np.exp(-np.logaddexp(0, sharpness * self._teacher.margins[batch]))
            pulls += self._teacher.share * (1 - wanted_error / np.maximum(1 - own, 1e-12) - pulls)
        d_margins = -sharpness * probabilities * (weights * pulls)[:, None]
        d_margins[np.arange(len(batch)), classes] = 0

        d_svm = Coefficients.zeros(self._edges)
        d_kernel = back_through_margins(kernel, classes, self._edges, self._svm, d_margins, d_svm)
        d_kernel *= slope
        return Gradient(self._space.pull(rows, kept, d_kernel), d_sharpness, 1 - own), d_svm


def _pieces(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_PER_TASK) for start in range(0, count, _ROWS_PER_TASK)]


def losses(margins: Floats, sharpness: Floats | float) -> Floats:
    """The loss of rows that have these margins against a single rival."""
    return np.asarray(-np.expm1(-ROBUSTNESS * np.logaddexp(0, -sharpness * margins)) / ROBUSTNESS)
