"""The tree itself, grown one epoch at a time."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, Floats, Ints
from ..matrices import Matrix
from ..parallel import parallel_ranges
from ..progress import report
from .distribution import Nodes, distribute, group_by, summarise
from .learning import Growth, divide
from .space import Space

_URGENT = 0.3
"""`grow_to` divides the leaves whose error is at least this share of the largest."""


class Tree:
    """A DGSOT over the rows of a matrix, or a forest with one root for each of the `groups`.

    `leaf_of` gives each row's leaf and `leaves` lists them, as indices into `nodes`. Rows never move
    between groups. Weights must be positive.
    """

    def __init__(
        self,
        matrix: Matrix,
        weights: Floats | None = None,
        groups: Ints | None = None,
        growth: Growth | None = None,
        seed: int = 0,
    ) -> None:
        self.space = Space.of(matrix)
        self.matrix = self.space.coordinates(matrix)
        self.weights = np.ones(len(matrix)) if weights is None else np.array(weights, np.float64)
        self.growth = growth or Growth()
        self.leaf_of: Ints = np.zeros(len(matrix), np.int64) if groups is None else groups.astype(np.int64)
        self._seed = seed
        roots = int(self.leaf_of.max()) + 1
        self.nodes = _new_nodes(np.zeros((roots, self.matrix.shape[1]), np.float32), np.full(roots, -1), 0)
        self._counts: Ints = np.zeros(0, np.int64)
        self._regroup()

    def members(self, leaf: int) -> Ints:
        return self._members.items[self._members.starts[leaf] : self._members.starts[leaf + 1]]

    def divisible(self, leaves: Ints) -> Ints:
        return leaves[self.nodes.distortion[leaves] > self.growth.min_distortion]

    def grow(self, leaves: Ints, room: int) -> bool:
        """One epoch: divide these leaves, worst first, adding at most `room` to the number of leaves.

        Returns False if none could be divided.
        """
        leaves = self.divisible(leaves)
        waiting = leaves[np.argsort(-self.nodes.error[leaves], kind="stable")]
        vectors, parents = [], []
        while room > 0 and len(waiting):
            most = min(self.growth.max_children, room + 1)
            batch, waiting = np.split(waiting, [room // (most - 1)])
            children, counts = self._divide(batch, most)
            counts[counts < 2] = 0
            self.nodes.distortion[batch[counts == 0]] = 0  # Its rows differ by rounding only.
            vectors.append(children[np.arange(most) < counts[:, None]])
            parents.append(np.repeat(batch, counts))
            room -= int(np.maximum(counts - 1, 0).sum())
        if not sum(map(len, parents)):
            return False
        self._adopt(np.concatenate(vectors), np.concatenate(parents))
        return True

    def grow_to(self, size: int, eligible: Callable[[], Ints] | None = None) -> None:
        """Grow until there are `size` leaves or none can be divided, always where the error is largest."""
        while len(self.leaves) < size:
            report("Growing the tree", len(self.leaves) / size)
            leaves = self.divisible(eligible() if eligible else self.leaves)
            if not len(leaves):
                return
            errors = self.nodes.error[leaves]
            self.grow(leaves[errors >= _URGENT * errors.max()], size - len(self.leaves))

    def _divide(self, leaves: Ints, most: int) -> tuple[Floats, Ints]:
        children = np.empty((len(leaves), most, self.matrix.shape[1]), np.float32)
        counts = np.empty(len(leaves), np.int64)

        def run(start: int, stop: int) -> None:
            for k, leaf in enumerate(leaves[start:stop].tolist(), start):
                seed, farthest = (self._seed << 28) + leaf, self.nodes.farthest[leaf]
                counts[k] = divide(
                    self.matrix, self.weights, self.members(leaf), farthest, self.growth, seed, children[k]
                )

        sampled = np.minimum(self._counts[leaves], self.growth.sample).sum()
        parallel_ranges(run, len(leaves), work=600 * int(sampled) * self.matrix.shape[1])
        return children, counts

    def _adopt(self, vectors: Floats, parents: Ints) -> None:
        born = _new_nodes(vectors, parents, self.nodes.depth[parents] + 1)
        self.nodes = Nodes._make(map(np.concatenate, zip(self.nodes, born, strict=True)))
        divided = np.unique(parents)
        alive = np.concatenate([self._counts, np.ones(len(parents), np.int64)])
        alive[divided] = 0
        family = group_by(self.nodes.parent + 1, len(alive) + 1)
        self._share(
            divided,
            lambda part: distribute(
                self.matrix, self.nodes, family, alive, self._members, part, self.growth.k_level, self.leaf_of
            ),
        )
        before = self._counts[divided]
        self._regroup()
        # A child that inherits everything would be divided the same way for ever.
        heirs = np.arange(len(alive) - len(parents), len(alive))
        stuck = self._counts[heirs] == before[np.searchsorted(divided, parents)]
        self.nodes.distortion[heirs[stuck & (self.nodes.error[heirs] == self.nodes.error[parents])]] = 0

    def _regroup(self) -> None:
        self._members = group_by(self.leaf_of, len(self.nodes.parent))
        before, self._counts = self._counts, np.diff(self._members.starts)
        self.leaves: Ints = np.flatnonzero(self._counts)
        # An older leaf can only have gained rows, so its count tells whether it changed.
        changed = self._counts != np.pad(before, (0, len(self._counts) - len(before)))
        self._share(
            self.leaves[changed[self.leaves]],
            lambda part: summarise(self.matrix, self.weights, self._members, part, self.nodes),
        )

    def _share(self, leaves: Ints, task: Callable[[Ints], None]) -> None:
        work = 40 * int(self._counts[leaves].sum()) * self.matrix.shape[1]
        parallel_ranges(lambda start, stop: task(leaves[start:stop]), len(leaves), work)


def _new_nodes(vectors: Floats, parents: Ints, depth: Array | int) -> Nodes:
    figures, rows = np.zeros((3, len(parents))), np.zeros((2, len(parents)), np.int64)
    return Nodes(vectors, parents, np.zeros_like(parents) + depth, *figures, *rows)
