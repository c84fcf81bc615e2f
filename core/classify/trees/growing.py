"""Growing trees with scikit-learn.

It rounds values to float32, and takes any within 1e-7 for equal. That would merge timestamps, molar concentrations,
or the values of a column that was scaled by one wild outlier. A tree needs only their order, so it is given ranks.
"""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array
from sklearn.tree import DecisionTreeClassifier

from ...arrays import Floats, Ints
from ...arrays.matrices import Matrix, SparseMatrix
from ...progress import report
from ...runtime.parallel import parallel_map
from .nodes import LEAF, Nodes

_ROUNDING = 1e-13
"""With fractional weights, a node of one class can seem this impure, and would be split for nothing."""


class Ranks(NamedTuple):
    """A matrix with each value replaced by its rank among the distinct values of its column."""

    matrix: Any
    values: Floats
    """The distinct values in rising order, column after column."""
    origins: Ints
    """For each column, the place in `values` that has rank 0."""

    @classmethod
    def of(cls, matrix: Matrix) -> Ranks:
        if isinstance(matrix, SparseMatrix):
            return cls._of_sparse(matrix)
        ranks = np.empty(matrix.shape, np.float32, order="F")
        distinct = []
        for column in range(matrix.shape[1]):
            values, ranks[:, column] = np.unique(matrix[:, column], return_inverse=True)
            distinct.append(values)
        return cls(ranks, np.concatenate(distinct), np.cumsum([0, *map(len, distinct[:-1])]))

    @classmethod
    def _of_sparse(cls, matrix: SparseMatrix) -> Ranks:
        """A column's base gets rank 0, which keeps the ranks sparse."""
        stored = matrix.deviations.tocsc()
        every_column = np.arange(stored.shape[1])
        columns = np.append(np.repeat(every_column, np.diff(stored.indptr)), every_column)
        deviations = np.append(stored.data, np.zeros(len(every_column)))
        # Complex numbers sort by their real part, and then by their imaginary one.
        distinct, places = np.unique(columns + 1j * deviations, return_inverse=True)
        origins = places[stored.nnz :]
        ranks = (places - origins[columns])[: stored.nnz].astype(np.float32)
        ranked = csc_array((ranks, stored.indices.astype(np.int32), stored.indptr.astype(np.int32)), stored.shape)
        return cls(ranked, distinct.imag + matrix.base[distinct.real.astype(int)], origins)

    def thresholds(self, columns: Ints, ranks: Floats) -> Floats:
        """For splits at these ranks, the values halfway between the two distinct ones on either side."""
        places = self.origins[columns] + np.floor(ranks).astype(int)
        below = self.values[places]
        above = self.values[places + 1]
        middle = below / 2 + above / 2
        return np.asarray(np.where(middle < above, middle, below))  # Neighbouring floats have nothing between them.


def grow(
    matrix: Matrix,
    classes: Ints,
    weights: Callable[[np.random.Generator], Floats],
    emphasis: Floats,
    tree_count: int,
    settings: dict[str, Any],
    seed: int,
) -> tuple[Nodes, Floats]:
    """The trees, and each column's share of their decrease in impurity.

    `weights` draws the rows' weights for one tree. `emphasis` multiplies them by class, for the choice of splits only.
    `settings` are those of `DecisionTreeClassifier`.

    Each tree is copied out as soon as it is grown, which takes less memory than scikit-learn's own forest.
    """
    ranks = Ranks.of(matrix)

    def grow_one(number: int) -> tuple[Nodes, Floats]:
        report("Growing trees", number / tree_count)
        random = np.random.default_rng([seed, number])
        model = DecisionTreeClassifier(random_state=random.integers(2**31), min_impurity_decrease=_ROUNDING, **settings)
        row_weights = weights(random) * emphasis[classes]
        model.fit(ranks.matrix, classes, row_weights / row_weights.mean(), check_input=False)
        return _copied(model, ranks, emphasis), model.feature_importances_

    with warnings.catch_warnings():  # A small reduced set has few rows for each class, and that is as it should be.
        warnings.filterwarnings("ignore", "The number of unique classes")
        trees, importances = zip(*parallel_map(grow_one, range(tree_count)), strict=True)
    total = np.sum(importances, axis=0)
    return Nodes.joined(trees), total / (total.sum() or 1)


def _copied(model: Any, ranks: Ranks, emphasis: Floats) -> Nodes:
    tree = model.tree_
    is_split = tree.children_left >= 0
    thresholds = np.zeros(tree.node_count)
    thresholds[is_split] = ranks.thresholds(tree.feature[is_split], tree.threshold[is_split])
    totals = tree.value[~is_split, 0] / emphasis[model.classes_]
    shares = np.zeros((tree.node_count, len(emphasis)), np.float32)
    shares[np.ix_(~is_split, model.classes_)] = totals / totals.sum(axis=1, keepdims=True)
    return Nodes(
        roots=np.zeros(1, np.int32),
        columns=np.where(is_split, tree.feature, LEAF).astype(np.int32),
        thresholds=thresholds,
        children=np.column_stack([tree.children_left, tree.children_right]).astype(np.int32),
        sizes=tree.n_node_samples.astype(np.int32),
        shares=csr_array(shares),
    )
