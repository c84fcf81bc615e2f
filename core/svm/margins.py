"""How far each row lies from the decision boundary, as cheaply as it can be told.

A row's *margin* is y·f, its label times its decision value. It is negative for a misclassified row, and at most
1 for a support vector.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..arrays.matrices import Matrix, SparseMatrix
from ..runtime.parallel import serial_blas
from .gram import smallest_margins
from .guide import rough_guide, sharpen
from .machine import Machine, all_pairs
from .solver import Solution, SolverOptions
from .training import Pair, Problem

CLEAR = 1.02
"""The margin from which a row is taken to be no support vector."""

_AFFORDABLE_KERNEL_VALUES = 1.5e8
"""Rows × support vectors up to which solving costs no more than sharpening the guide."""
_FAR_MARGIN = 1.6
"""A row that the rough guide puts beyond this is unlikely to be a support vector."""
_MAX_SHARPENINGS = 2
_STILL_LEARNING = 0.7
"""Landmarks are added again if the last ones cut the errors to this share."""
_LOOSE = SolverOptions(tolerance=0.1, block_megabytes=1, max_steps=100_000)
"""Small working sets reach a loose tolerance sooner."""


def estimated_margins(problem: Problem, seed: int) -> Floats:
    """For each distinct row, its margin against the rival class that it does worst against."""
    smallest = np.full(len(problem.distinct.rows), np.inf)
    on_gram_matrix = problem.solve_on_one_gram_matrix(_LOOSE.tolerance)
    if on_gram_matrix is not None and on_gram_matrix.converged.all():
        gram_problem, order, svm, *_ = on_gram_matrix
        margins = smallest_margins(gram_problem.gram, problem.distinct_classes[order], gram_problem.edges, svm)
        smallest[order] = _agreeing_with_support(margins, svm.alpha.max(axis=0))
        return smallest
    with serial_blas():
        found = problem.each_pair(lambda pair: (pair.rows, _pair_margins(problem, pair, seed)), SolverOptions())
    for rows, margins in found:
        smallest[rows] = np.minimum(smallest[rows], margins)
    return smallest


def _pair_margins(problem: Problem, pair: Pair, seed: int) -> Floats:
    """By the first of three ways that is affordable: solve all rows, solve those near the margin, or use the guide."""
    if isinstance(problem.matrix, SparseMatrix):  # There is no guide for these, and small working sets are dear.
        return _margins_of(problem.solve(pair, SolverOptions(_LOOSE.tolerance)))
    size = len(pair.rows)
    minority = (size - abs(pair.signs.sum())) / 2  # A small class bounds the number of support vectors.
    if size * minority < _AFFORDABLE_KERNEL_VALUES / 3:
        solution = problem.solve(pair, _LOOSE)
        if solution.converged:
            return _margins_of(solution)

    points = problem.points(pair)
    guide = rough_guide(points, pair.signs, pair.costs, seed)
    tiles = points.tiles()
    margins = pair.signs * guide.scores(tiles, size)
    # Every tenth of the far rows is kept too, so that the boundary cannot wander into their region.
    near = np.flatnonzero((margins < _FAR_MARGIN) | (np.arange(size) % 10 == 0))
    likely_support = np.count_nonzero(margins < 1)
    if not problem.kernel.is_linear and len(near) * likely_support < _AFFORDABLE_KERNEL_VALUES:
        solution = problem.solve(pair.take(near), _LOOSE)
        if solution.converged:
            margins[near] = _margins_of(solution)
            return margins

    for _ in range(_MAX_SHARPENINGS):
        errors_before = pair.costs[margins < 0].sum()
        sharpen(guide, points, pair.signs, pair.costs, margins, seed)
        margins = pair.signs * guide.scores(tiles, size)
        errors = pair.costs[margins < 0].sum()
        if problem.kernel.is_linear or errors > _STILL_LEARNING * errors_before:
            break
    return margins


def _margins_of(solution: Solution) -> Floats:
    return _agreeing_with_support(solution.margins, solution.alpha)


def _agreeing_with_support(margins: Floats, alpha: Floats) -> Floats:
    """A loose solution's margins, made at most 1 for a support vector, and else `CLEAR` or more."""
    return np.where(alpha > 0, np.minimum(margins, 1), np.maximum(margins, CLEAR))


def margins_under(machine: Machine, matrix: Matrix, classes: Ints) -> Floats:
    """For each row, its margin under a trained machine, against the rival class that it does worst against."""
    class_count = len(machine.counts)
    first, second = all_pairs(class_count).T
    # Line c lists the pairs that class c is in, and its sign in each.
    pairs = np.array([np.flatnonzero((first == own) | (second == own)) for own in range(class_count)])
    signs = np.where(first[pairs] == np.arange(class_count)[:, None], 1, -1)
    margins = np.empty(len(matrix))
    for piece in machine.pieces(len(matrix)):
        own = classes[piece]
        own_decisions = np.take_along_axis(machine.decisions(matrix[piece]), pairs[own], axis=1)
        margins[piece] = (own_decisions * signs[own]).min(axis=1)
    return margins
