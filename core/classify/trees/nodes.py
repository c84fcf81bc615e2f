"""Trees as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Floats, Ints

LEAF = -1
"""Takes the place of a column."""


@dataclass(frozen=True, eq=False)
class Nodes:
    """The nodes of one or more trees. A row goes to a node's first child if its value is at most the threshold."""

    roots: Ints
    columns: Ints
    """The column of the encoded matrix that each node tests, or `LEAF`."""
    thresholds: Floats
    children: Ints
    """Shaped (nodes, 2). A child always comes after its parent."""
    sizes: Ints
    """The training rows that reached each node."""
    shares: Any
    """A `csr_array` of each class's share of each leaf's weight. Most of a forest's leaves hold one class."""

    def __post_init__(self) -> None:
        # The compiled walk trusts these, and they may come from a file.
        if not (self._has_right_types() and self._is_forest() and self._leaves_have_shares()):
            raise ValueError("the tree's parts do not fit together")

    def _has_right_types(self) -> bool:
        count = len(self.columns)
        return (
            all(each.dtype.kind == "i" for each in (self.roots, self.columns, self.children, self.sizes))
            and self.thresholds.dtype == np.float64
            and self.columns.shape == self.thresholds.shape == self.sizes.shape == (count,)
            and self.children.shape == (count, 2)
            and self.roots.shape == (self.roots.size,)
            and self.shares.format == "csr"
            and self.shares.shape[0] == count
        )

    def _is_forest(self) -> bool:
        """Whether every node is reached in exactly one way, and every step leads onwards, so that a walk must end."""
        splits = np.flatnonzero(self.columns != LEAF)
        children = self.children[splits]
        reached = np.sort(np.append(self.roots, children))
        return bool(
            len(self.roots) > 0
            and np.array_equal(reached, np.arange(len(self.columns)))
            and (children > splits[:, None]).all()
            and (self.columns[splits] >= 0).all()
            and np.isfinite(self.thresholds).all()
        )

    def _leaves_have_shares(self) -> bool:
        totals = self.shares.sum(axis=1)
        return bool(
            np.allclose(totals, self.columns == LEAF, atol=1e-4) and self.shares.min() >= 0 and self.sizes.min() > 0
        )

    @classmethod
    def joined(cls, trees: Sequence[Nodes]) -> Nodes:
        from scipy.sparse import vstack

        starts = np.cumsum([0, *(len(tree.columns) for tree in trees[:-1])], dtype=np.int32)
        return cls(
            roots=np.concatenate([tree.roots + start for tree, start in zip(trees, starts, strict=True)]),
            columns=np.concatenate([tree.columns for tree in trees]),
            thresholds=np.concatenate([tree.thresholds for tree in trees]),
            children=np.concatenate([tree.children + start for tree, start in zip(trees, starts, strict=True)]),
            sizes=np.concatenate([tree.sizes for tree in trees]),
            shares=vstack([tree.shares for tree in trees], format="csr"),
        )
