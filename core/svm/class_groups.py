"""Deciding which classes share a Gram matrix, and solving their pairs on it with `gram.py`."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..progress import report
from ..runtime.parallel import parallel_ranges
from .gram import Coefficients, GramProblem, solve_pairs
from .points import Points
from .solver import SolverOptions

_PAIR_ROWS = 256
_PAIR_ROWS_IF_WIDE = 1500
"""In larger pairs, the many rows that never become support vectors would waste too much of a Gram matrix."""
_WORK_PER_PAIR_ROW = 10_000


class GramSolution(NamedTuple):
    problem: GramProblem
    order: Ints
    """The point that each row of the Gram matrix is."""
    svm: Coefficients
    steps: Ints
    converged: Mask


def class_groups(points: Points, members: list[Ints], options: SolverOptions) -> list[Ints]:
    """Groups of classes whose Gram matrices fit the memory allowed, such that each pair is together in some group.

    There are none unless that pays: when kernel values are dear, or the pairs are tiny.
    """
    sizes = np.array([len(rows) for rows in members])
    if not sizes.all() or options.max_steps is not None:
        return []
    pair_rows = 2 * sizes.mean()
    rows_that_fit = math.isqrt(int(options.block_megabytes * 2**20 / points.rows.itemsize))
    if sizes.sum() <= rows_that_fit:
        most_rows = _PAIR_ROWS_IF_WIDE if points.form.dense else _PAIR_ROWS
        return [np.arange(len(sizes))] if pair_rows <= most_rows else []

    # Cut the classes into bands, any two of which fit. A band may overrun its share of the rows by one class.
    rows_per_band = rows_that_fit // 2 - sizes.max()
    if pair_rows > _PAIR_ROWS or rows_per_band < sizes.max():
        return []
    band_of_class = (np.cumsum(sizes) - sizes) // rows_per_band
    return [np.flatnonzero(np.isin(band_of_class, two)) for two in combinations(np.unique(band_of_class), 2)]


def solve_group(points: Points, members: list[Ints], costs: Floats, pairs: Ints, tolerance: float) -> GramSolution:
    """Solve the `pairs` of a group on one Gram matrix. They index `members`, which has each class's points."""
    order = np.concatenate(members)
    points = points.take(order)
    edges = np.cumsum([0, *map(len, members)])
    gram = points.block(np.arange(len(order)), points.tiles())
    problem = GramProblem(gram, edges, costs[order], float(tolerance), points.rounding_error())
    svm = Coefficients.zeros(edges)
    steps = np.empty(len(pairs), np.int64)
    converged = np.empty(len(pairs), bool)

    def solve_range(start: int, stop: int) -> None:
        report("Solving", start / len(pairs))
        steps[start:stop], converged[start:stop] = solve_pairs(problem, pairs[start:stop], svm)

    parallel_ranges(solve_range, len(pairs), work=_WORK_PER_PAIR_ROW * len(pairs) * len(order) / len(members))
    return GramSolution(problem, order, svm, steps, converged)
