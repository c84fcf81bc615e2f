"""Sending rows down trees. It has a file of its own so that numba is loaded only when a tree is used."""

import numpy as np

from ...arrays import Floats, Ints
from ...runtime.compiled import compiled
from .nodes import LEAF


@compiled
def leaves_reached(matrix: Floats, roots: Ints, columns: Ints, thresholds: Floats, children: Ints) -> Ints:
    """Shaped (rows, trees). The arrays are those of `Nodes`."""
    leaves = np.empty((len(matrix), len(roots)), np.int32)
    for tree, root in enumerate(roots):  # Tree by tree, so that its nodes stay in the cache.
        for row in range(len(matrix)):
            node = root
            while columns[node] != LEAF:
                node = children[node, 0 if matrix[row, columns[node]] <= thresholds[node] else 1]
            leaves[row, tree] = node
    return leaves
