"""A trained SVM."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Ints
from ..arrays.matrices import Matrix, SparseMatrix
from ..runtime.parallel import parallel_map, serial_blas
from .expansion import Expansion
from .frame import Frame, as_matrix, frame_for
from .kernel import Kernel
from .points import Points
from .sparse import SparseFrame

_MAX_DECISION_ERROR = 2e-3
"""Decisions are computed in float32 if its rounding error is estimated to stay below this."""
_FEW_VECTORS = 128
"""Up to this many support vectors, float32 would save too little to be worth its rounding."""
_VALUES_PER_TASK = 200_000
"""The prepared values, or sums, that one thread works on at a time, so that they stay in its cache."""
_DECISIONS_PER_PIECE = 20_000_000
"""With many classes, the decisions of all pairs for all rows would not fit in memory at once."""


def all_pairs(class_count: int) -> Ints:
    """The first and second class of each pair, in the order of `Machine`."""
    return np.column_stack(np.triu_indices(class_count, 1))


class OneAgainstOne(ABC):
    """An SVM for each pair of classes, and their vote. `Machine` describes the attributes."""

    counts: Ints
    coefficients: Floats
    intercepts: Floats

    @abstractmethod
    def decisions(self, matrix: Matrix) -> Floats:
        """The decision value of each pair of classes, shaped (rows, pairs)."""

    def scores(self, matrix: Matrix, zero_favours_first: bool = False) -> Floats:
        """A score per class, highest for the predicted one, shaped (rows, classes).

        Two classes' scores differ by the decision. With more, a score is the class's votes, give or take 1/3.
        """
        if len(self.counts) == 2:
            return self.decisions(matrix) * [0.5, -0.5]
        pieces = self.pieces(matrix.shape[0])
        return np.vstack([self.votes(self.decisions(matrix[piece]), zero_favours_first) for piece in pieces])

    def pieces(self, row_count: int) -> list[slice]:
        """The rows in at least one piece, each small enough for all its decisions to be held at once."""
        step = max(1024, _DECISIONS_PER_PIECE // len(self.intercepts))
        return [slice(start, start + step) for start in range(0, max(row_count, 1), step)]

    def votes(self, decisions: Floats, zero_favours_first: bool = False) -> Floats:
        """Each class's votes, plus its summed decision values squeezed into ±1/3 to break ties.

        LIBSVM gives a decision of exactly 0 to the second class of the pair, and scikit-learn's scores to the first.
        """
        class_count = len(self.counts)
        votes = np.zeros((class_count, len(decisions)))
        confidence = np.zeros_like(votes)
        # Class 0 is first in the first classes − 1 pairs, class 1 in the next classes − 2, and so on.
        edges = np.cumsum(np.arange(class_count - 1, 1, -1))
        for own, against_later in enumerate(np.split(np.ascontiguousarray(decisions.T), edges)):
            wins = against_later >= 0 if zero_favours_first else against_later > 0
            votes[own] += wins.sum(axis=0)
            votes[own + 1 :] += ~wins
            confidence[own] += against_later.sum(axis=0)
            confidence[own + 1 :] -= against_later
        tie_breaks = confidence / (3 * (np.abs(confidence) + 1))
        return np.asarray(votes + tie_breaks).T


@dataclass(frozen=True, eq=False)
class Machine(OneAgainstOne):
    """One-against-one SVMs in LIBSVM's layout.

    Pairs of classes run (0, 1), (0, 2), … (1, 2), …, and a positive decision favours the first of the pair.

    Attributes
    ----------
    kernel : Kernel
    vectors : array or SparseMatrix of shape (vectors, columns)
        The support vectors, grouped by class.
    counts : int array of shape (classes,)
        The support vectors of each class.
    coefficients : array of shape (classes − 1, vectors)
        Column v holds vector v's signed coefficient against each other class, in order. So a vector of class c
        has its coefficient against class r in line r if r < c, and in line r − 1 otherwise.
    intercepts : array of shape (pairs,)
    """

    kernel: Kernel
    vectors: Matrix
    counts: Ints
    coefficients: Floats
    intercepts: Floats

    def __post_init__(self) -> None:
        # The compiled loops trust these shapes, and a machine may come from a file.
        class_count = len(self.counts)
        vector_count = len(self.vectors)
        consistent = (
            len(self.vectors.shape) == 2
            and self.coefficients.shape == (class_count - 1, vector_count)
            and self.intercepts.shape == (class_count * (class_count - 1) // 2,)
            and self.counts.sum() == vector_count
            and self.kernel.degree >= 0
        )
        if not consistent:
            raise ValueError("the SVM's parts do not fit together")

    def decisions(self, matrix: Matrix) -> Floats:
        if matrix.shape[1] != self.vectors.shape[1]:
            raise ValueError(f"the SVM takes {self.vectors.shape[1]} columns, not {matrix.shape[1]}")
        if not self.kernel.is_linear:
            return np.asarray(self._kernel_sums(as_matrix(matrix)) + self.intercepts)
        with serial_blas():
            return np.asarray(matrix @ self.normals.T + self.intercepts)

    @cached_property
    def normals(self) -> Floats:
        """For a linear kernel, each pair's weight vector."""
        # A pair's coefficients sum to 0, so shifting all vectors changes nothing. Shifting them to near the
        # origin keeps a large common offset from cancelling the digits that matter.
        vectors = self.vectors
        shifted = vectors.deviations if isinstance(vectors, SparseMatrix) else vectors - vectors[:1]
        edges = [0, *np.cumsum(self.counts).tolist()]
        with serial_blas():
            sums = [self.coefficients[:, start:stop] @ shifted[start:stop] for start, stop in pairwise(edges)]
        normals = [sums[first][second - 1] + sums[second][first] for first, second in all_pairs(len(sums))]
        return np.multiply(normals, Expansion.of(self.kernel).gain)

    @cached_property
    def _prepared(self) -> tuple[Frame | SparseFrame, Points]:
        """A frame, and the support vectors in it: in float32 if that is precise enough."""
        # A fit that was allowed no steps has no vectors, but a frame needs a row.
        vectors = as_matrix(self.vectors if len(self.vectors) else np.zeros((1, self.vectors.shape[1])))
        frame = frame_for(self.kernel, vectors)
        if len(vectors) > _FEW_VECTORS:
            single = frame.prepare(vectors, dtype=np.float32)
            coefficient_norm = np.sqrt(np.square(self.coefficients).sum(axis=1).max())
            if single.rounding_error() * coefficient_norm < _MAX_DECISION_ERROR:
                return frame, single
        return frame, frame.prepare(vectors)

    def _kernel_sums(self, matrix: Matrix) -> Floats:
        """The decisions without their intercepts."""
        frame, points = self._prepared
        class_count = len(self.counts)
        first, second = all_pairs(class_count).T
        vectors_by_class = np.split(np.arange(len(self.vectors)), np.cumsum(self.counts)[:-1])
        decisions = np.empty((len(matrix), len(first)))
        values_per_row = max(matrix.shape[1], class_count**2)
        step = max(1024, min(8192, _VALUES_PER_TASK // values_per_row))
        step -= step % 128  # Whole tiles, on any processor.

        def decide(start: int) -> None:
            rows = matrix[start : start + step]
            tiles = frame.prepare(rows, dtype=points.rows.dtype).tiles()
            # Each kernel value is computed once, and used for all the pairs that its vector is in.
            sums = np.zeros((class_count, class_count - 1, len(rows)))
            for own, vectors in enumerate(vectors_by_class):
                points.add_sums(vectors, self.coefficients[:, vectors].T, tiles, sums[own])
            decisions[start : start + step] = (sums[first, second - 1] + sums[second, first]).T

        starts = range(0, len(matrix), step)
        if len(starts) > 4:
            parallel_map(decide, starts)
        else:  # Too few tasks to keep the cores equally busy. Run in turn, each spreads its sums over all cores.
            for start in starts:
                decide(start)
        return decisions
