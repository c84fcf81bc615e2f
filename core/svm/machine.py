"""A trained SVM."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np

from ..arrays import Floats, Ints
from ..matrices import Matrix, SparseMatrix
from ..parallel import parallel_map, serial_blas
from .frame import Frame, as_matrix, frame_for
from .kernel import Kernel
from .points import Points
from .sparse import SparseFrame

_SCORE_PRECISION = 2e-3
_FEW_VECTORS = 128
_VALUES_PER_PIECE = 200_000


@dataclass(frozen=True, eq=False)
class Machine:
    """One-against-one SVMs in LIBSVM's layout.

    Support vectors are grouped by class, `counts` of each. Column v of `coefficients` holds vector v's
    signed coefficient against each other class in order. Pairs run (0, 1), (0, 2), … (1, 2), …, and a
    positive decision favours the first of the pair.
    """

    kernel: Kernel
    vectors: Matrix
    counts: Ints
    coefficients: Floats
    intercepts: Floats

    def __post_init__(self) -> None:
        # The compiled loops trust these shapes, and a machine may come from a file.
        classes, vectors = len(self.counts), len(self.vectors)
        shapes = (len(self.vectors.shape), self.coefficients.shape, self.intercepts.shape, self.counts.sum())
        if shapes != (2, (classes - 1, vectors), (classes * (classes - 1) // 2,), vectors) or self.kernel.degree < 0:
            raise ValueError("the SVM's parts do not fit together")

    @cached_property
    def _prepared(self) -> tuple[Frame | SparseFrame, Points]:
        vectors = as_matrix(self.vectors if len(self.vectors) else np.zeros((1, self.vectors.shape[1])))
        frame = frame_for(self.kernel, vectors)
        points = frame.prepare(vectors, dtype=np.float32)
        size = np.sqrt(np.square(self.coefficients).sum(axis=1).max())
        precise = len(points) > _FEW_VECTORS and points.single_precision_error() * size < _SCORE_PRECISION
        return frame, points if precise else frame.prepare(vectors)

    def decisions(self, matrix: Matrix) -> Floats:
        """The decision value of each pair of classes, for each row."""
        if matrix.shape[1] != self.vectors.shape[1]:
            raise ValueError(f"the SVM takes {self.vectors.shape[1]} columns, not {matrix.shape[1]}")
        if not self.kernel.is_linear:
            return np.asarray(self._kernel_sums(matrix) + self.intercepts)
        with serial_blas():
            return np.asarray(matrix @ self.normals.T + self.intercepts)

    @cached_property
    def normals(self) -> Floats:
        """For a linear kernel, each pair's weight vector."""
        # A pair's coefficients sum to 0, so any shift is free, and this one keeps a far offset from costing digits.
        vectors, edges = self.vectors, [0, *np.cumsum(self.counts).tolist()]
        shifted = vectors.deviations if isinstance(vectors, SparseMatrix) else vectors - vectors[:1]
        with serial_blas():
            sums = [self.coefficients[:, a:b] @ shifted[a:b] for a, b in pairwise(edges)]
        normals = [sums[first][second - 1] + sums[second][first] for first, second in combinations(range(len(sums)), 2)]
        return np.multiply(normals, self.kernel.gamma if self.kernel.name == "poly" else 1.0)

    def _kernel_sums(self, matrix: Matrix) -> Floats:
        matrix, (frame, points), classes = as_matrix(matrix), self._prepared, len(self.counts)
        first, second = np.triu_indices(classes, 1)
        owned = np.split(np.arange(len(self.vectors)), np.cumsum(self.counts)[:-1])
        decisions = np.empty((len(matrix), len(first)))
        step = max(1024, min(8192, _VALUES_PER_PIECE // max(matrix.shape[1], classes**2)) // 128 * 128)

        def decide(start: int) -> None:
            piece = matrix[start : start + step]
            tiles = frame.prepare(piece, dtype=points.rows.dtype).tiles()
            sums = np.zeros((classes, classes - 1, len(piece)))
            for own, vectors in enumerate(owned):
                points.add_sums(vectors, self.coefficients[:, vectors].T, tiles, sums[own])
            decisions[start : start + step] = (sums[first, second - 1] + sums[second, first]).T

        starts = range(0, len(matrix), step)
        if len(starts) > 4:
            parallel_map(decide, starts)
        else:  # Too few pieces to share out evenly, so each is shared out by itself.
            for start in starts:
                decide(start)
        return decisions

    def tally(self, decisions: Floats) -> tuple[Floats, Floats]:
        """Each class's votes, and its summed decision values squeezed into ±1/3 to break ties."""
        classes, by_pair = len(self.counts), np.ascontiguousarray(decisions.T)
        votes, confidence = np.zeros((2, classes, len(decisions)))
        for own, pairs in enumerate(np.split(by_pair, np.cumsum(np.arange(classes - 1, 1, -1)))):
            wins = pairs > 0
            votes[own] += wins.sum(axis=0)
            votes[own + 1 :] += ~wins
            confidence[own] += pairs.sum(axis=0)
            confidence[own + 1 :] -= pairs
        return votes.T, (confidence / (3 * (np.abs(confidence) + 1))).T

    def scores(self, matrix: Matrix) -> Floats:
        """A score per class, highest for the predicted one. For two classes they differ by the decision."""
        if len(self.counts) == 2:
            return self.decisions(matrix) * [0.5, -0.5]
        step = max(1024, 20_000_000 // len(self.intercepts))
        pieces = (matrix[start : start + step] for start in range(0, max(len(matrix), 1), step))
        return np.vstack([np.add(*self.tally(self.decisions(piece))) for piece in pieces])
