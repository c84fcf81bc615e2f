"""A trained tree or forest."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...arrays.matrices import dense
from ...data import Dataset, Encoder
from ...runtime.parallel import parallel_map
from ...runtime.timing import one_off
from ..class_weighting import vote_scores
from ..printout import Listing
from .nodes import LEAF, Nodes
from .rules import rules

_CELLS_PER_PIECE = 2_000_000
_MOST_ATTRIBUTES_PRINTED = 50


@dataclass(frozen=True, eq=False)
class TreePredictor:
    encoder: Encoder
    """It scales nothing, so thresholds are in the attributes' own units."""
    nodes: Nodes
    class_factors: Floats
    """They multiply the leaves' shares. A class that had no rows has 0."""
    importances: Floats
    """Each column's share of the decrease in impurity."""

    def __post_init__(self) -> None:
        consistent = (
            self.nodes.columns.max() < self.encoder.width
            and self.importances.shape == (self.encoder.width,)
            and self.class_factors.shape == self.nodes.shares.shape[1:]
            and (self.class_factors[self.nodes.shares.indices] > 0).all()
        )
        if not consistent:
            raise ValueError("the tree's parts do not fit together")

    def scores(self, data: Dataset) -> Floats:
        with one_off:
            from scipy.sparse import csr_array

            from .walk import leaves_reached

        nodes = self.nodes
        matrix = self.encoder.transform(data)
        scores = np.empty((len(data), len(self.class_factors)))
        step = 1 + _CELLS_PER_PIECE // max(self.encoder.width, len(nodes.roots))

        def score(start: int) -> None:
            rows = dense(matrix[start : start + step])
            leaves = leaves_reached(rows, nodes.roots, nodes.columns, nodes.thresholds, nodes.children)
            starts = np.arange(0, leaves.size + 1, len(nodes.roots), dtype=np.int32)
            reached = csr_array(
                (np.ones(leaves.size, np.float32), leaves.ravel(), starts), (len(rows), len(nodes.sizes))
            )
            votes = (reached @ nodes.shares).toarray() * self.class_factors
            # As in Laplace's correction, one imagined row of each class makes a small leaf less sure than a large one.
            doubt = 1 / nodes.sizes[leaves].sum(axis=1, keepdims=True)
            scores[start : start + step] = vote_scores(votes, doubt, self.class_factors > 0)

        parallel_map(score, range(0, len(data), step))
        return scores

    def printout(self, columns: Dataset) -> list[Listing]:
        """A single tree's rules, or a forest's size; and the attributes that the splits rely on."""
        nodes = self.nodes
        if len(nodes.roots) == 1:
            return [rules(nodes, self.encoder, self.class_factors, columns), self._attributes_used()]
        leaves_per_tree = np.count_nonzero(nodes.columns == LEAF) / len(nodes.roots)
        size = Listing("Size", ["Trees", "Leaves per tree"], [[f"{len(nodes.roots):,}", f"{leaves_per_tree:,.0f}"]], ())
        return [self._attributes_used(), size]

    def _attributes_used(self) -> Listing:
        names, owner_of = np.unique(self.encoder.owners(), return_inverse=True)
        shares = np.bincount(owner_of, self.importances)
        largest = np.argsort(-shares, kind="stable")[:_MOST_ATTRIBUTES_PRINTED]
        lines = [[str(names[at]), f"{shares[at]:.1%}"] for at in largest if shares[at] > 0]
        title = "The attributes most used, on the training rows (one with many distinct values is favoured)"
        return Listing(title, ["Attribute", "Share of the decrease in Gini impurity"], lines)
