"""The tree itself, grown one epoch at a time."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints
from ..arrays.matrices import Matrix
from ..progress import report
from ..runtime.parallel import parallel_ranges
from .distribution import Nodes, children_by_parent, distribute, group_by, summarise
from .learning import Growth, divide
from .space import Space

_MIN_ERROR_SHARE = 0.3
"""`grow_to` divides the leaves whose error is at least this share of the largest."""

# Estimates for `parallel_ranges`, in multiply-adds for each cell of a leaf's rows.
_WORK_TO_LEARN = 600
_WORK_TO_SCAN = 40


class Tree:
    """A DGSOT over the rows of a matrix. It starts as a root, and grows by `grow` or `grow_to`.

    Parameters
    ----------
    matrix : array or SparseMatrix of shape (rows, columns)
    weights : array of shape (rows,), optional
        They must be positive. By default all are 1.
    groups : int array of shape (rows,), optional
        Numbers from 0 up, to grow a forest with one root for each. Rows never move between groups.
    growth : Growth, optional
    seed : int
        The same seed gives the same tree on any number of cores.

    Attributes
    ----------
    nodes : Nodes
        All the nodes that there have been. Everything else names a node by its index here.
    leaves : int array
        The nodes that now hold rows.
    leaf_of : int array of shape (rows,)
        Each row's leaf.
    space : Space
        The coordinates of `matrix` and of the nodes' vectors.
    matrix : float32 array
        The rows in those coordinates.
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
        vectors = np.zeros((roots, self.matrix.shape[1]), np.float32)
        self.nodes = _new_nodes(vectors, parents=np.full(roots, -1), depths=np.zeros(roots, np.int64))
        self._row_counts: Ints = np.zeros(0, np.int64)
        self._update_leaves()

    def members(self, leaf: int) -> Ints:
        """The rows of a leaf."""
        return self._members.items[self._members.starts[leaf] : self._members.starts[leaf + 1]]

    def depth_first_rows(self) -> Ints:
        """All the rows, in an order in which those under any one node are together."""
        parents = self.nodes.parent
        sizes = np.bincount(self.leaf_of, minlength=len(parents)).tolist()
        for node, parent in reversed(list(enumerate(parents.tolist()))):  # A node comes after its parent.
            if parent >= 0:
                sizes[parent] += sizes[node]
        starts = np.empty(len(parents), np.int64)
        next_free = [0] * (len(parents) + 1)  # Under each node. The last entry is for the roots.
        for node, parent in enumerate(parents.tolist()):
            starts[node] = next_free[node] = next_free[parent]
            next_free[parent] += sizes[node]
        return np.argsort(starts[self.leaf_of], kind="stable")

    def divisible(self, leaves: Ints) -> Ints:
        """Those of the leaves whose rows are spread enough to be divided."""
        return leaves[self.nodes.distortion[leaves] > self.growth.min_distortion]

    def grow(self, leaves: Ints, room: int) -> bool:
        """One epoch: divide these leaves, largest error first, adding at most `room` to the number of leaves.

        Returns False if none could be divided.
        """
        leaves = self.divisible(leaves)
        waiting = leaves[np.argsort(-self.nodes.error[leaves], kind="stable")]
        vectors = []
        parents = []
        while room > 0 and len(waiting):
            # A leaf with n children adds n − 1 leaves. A batch has as many leaves as fit if each gets its maximum.
            max_children = min(self.growth.max_children, room + 1)
            batch, waiting = np.split(waiting, [room // (max_children - 1)])
            children, counts = self._divide(batch, max_children)
            failed = counts < 2  # The leaf's rows differ by rounding only.
            counts[failed] = 0
            self._mark_indivisible(batch[failed])
            vectors.append(children[np.arange(max_children) < counts[:, None]])
            parents.append(np.repeat(batch, counts))
            room -= int((counts[~failed] - 1).sum())
        if sum(map(len, parents)) == 0:
            return False
        self._add_children(np.concatenate(vectors), np.concatenate(parents))
        return True

    def grow_to(self, size: int, eligible: Callable[[], Ints] | None = None) -> None:
        """Grow until there are `size` leaves or none can be divided, always where the error is largest.

        `eligible` is asked before each epoch for the leaves that may be divided. By default all may.
        """
        while len(self.leaves) < size:
            report("Growing the tree", len(self.leaves) / size)
            leaves = self.divisible(eligible() if eligible else self.leaves)
            if not len(leaves):
                return
            errors = self.nodes.error[leaves]
            self.grow(leaves[errors >= _MIN_ERROR_SHARE * errors.max()], size - len(self.leaves))

    def _divide(self, leaves: Ints, max_children: int) -> tuple[Floats, Ints]:
        """For each leaf, `max_children` vectors, and how many of them are in use."""
        children = np.empty((len(leaves), max_children, self.matrix.shape[1]), np.float32)
        counts = np.empty(len(leaves), np.int64)

        def divide_range(start: int, stop: int) -> None:
            for k, leaf in enumerate(leaves[start:stop].tolist(), start):
                seed = (self._seed << 28) + leaf  # Each leaf has a random stream of its own.
                farthest = self.nodes.farthest[leaf]
                counts[k] = divide(
                    self.matrix, self.weights, self.members(leaf), farthest, self.growth, seed, children[k]
                )

        sampled_rows = int(np.minimum(self._row_counts[leaves], self.growth.sample).sum())
        parallel_ranges(divide_range, len(leaves), work=_WORK_TO_LEARN * sampled_rows * self.matrix.shape[1])
        return children, counts

    def _add_children(self, vectors: Floats, parents: Ints) -> None:
        """Add a node for each vector, under its parent, and hand out the parents' rows."""
        first_child = len(self.nodes.parent)
        added = _new_nodes(vectors, parents, self.nodes.depth[parents] + 1)
        self.nodes = Nodes._make(map(np.concatenate, zip(self.nodes, added, strict=True)))
        divided = np.unique(parents)
        is_leaf = np.concatenate([self._row_counts > 0, np.ones(len(parents), bool)])
        is_leaf[divided] = False
        children = children_by_parent(self.nodes)

        def distribute_rows(part: Ints) -> None:
            k_level = self.growth.k_level
            distribute(self.matrix, self.nodes, children, is_leaf, self._members, part, k_level, self.leaf_of)

        self._in_parallel(distribute_rows, divided)
        parent_row_counts = self._row_counts[parents]
        self._update_leaves()

        # A child that got all of its parent's rows would be divided in the same way for ever.
        new = np.arange(first_child, len(is_leaf))
        same_count = self._row_counts[new] == parent_row_counts
        same_error = self.nodes.error[new] == self.nodes.error[parents]
        self._mark_indivisible(new[same_count & same_error])

    def _mark_indivisible(self, leaves: Ints) -> None:
        self.nodes.distortion[leaves] = 0

    def _update_leaves(self) -> None:
        """Bring the leaves, their members and their figures into line with `leaf_of`."""
        old_counts = self._row_counts
        self._members = group_by(self.leaf_of, len(self.nodes.parent))
        self._row_counts = np.diff(self._members.starts)
        self.leaves: Ints = np.flatnonzero(self._row_counts)
        # A leaf that was not divided can only have gained rows, so its count tells whether it changed.
        changed = self._row_counts != np.pad(old_counts, (0, len(self._row_counts) - len(old_counts)))
        self._in_parallel(
            lambda part: summarise(self.matrix, self.weights, self._members, part, self.nodes),
            self.leaves[changed[self.leaves]],
        )

    def _in_parallel(self, task: Callable[[Ints], None], leaves: Ints) -> None:
        """Share the leaves among cores, for a task that scans their rows."""
        work = _WORK_TO_SCAN * int(self._row_counts[leaves].sum()) * self.matrix.shape[1]
        parallel_ranges(lambda start, stop: task(leaves[start:stop]), len(leaves), work)


def _new_nodes(vectors: Floats, parents: Ints, depths: Ints) -> Nodes:
    """Nodes whose figures are still to be filled in."""
    count = len(parents)
    return Nodes(
        vectors,
        parents,
        depths,
        weight=np.zeros(count),
        error=np.zeros(count),
        distortion=np.zeros(count),
        nearest=np.zeros(count, np.int64),
        farthest=np.zeros(count, np.int64),
    )
