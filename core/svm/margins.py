"""How far each row lies from the decision boundary, as cheaply as it can be told."""

import numpy as np

from ..arrays import Floats, Ints
from ..matrices import Matrix
from ..parallel import serial_blas
from .guide import can_be_guided, rough_guide, sharpen
from .machine import Machine
from .solver import Effort, Solution
from .training import Pair, Problem

_AFFORDABLE = 1.5e8
"""Kernel values (rows × support vectors) up to which solving costs no more than sharpening the guide."""
_STILL_LEARNING = 0.7
"""Landmarks are added again if the last ones cut the errors to this share."""
CLEAR = 1.02
"""The margin from which a row is taken to be no support vector."""
_LOOSELY = Effort(tolerance=0.1, megabytes=1, max_steps=100_000)  # Rough work goes quicker in small sets.


def estimated_margins(problem: Problem, seed: int) -> Floats:
    """For each distinct row, its y·f against the rival class that it does worst against."""
    nearest = np.full(len(problem.distinct.rows), np.inf)
    with serial_blas():
        for rows, margins in problem.each_pair(lambda pair: (pair.rows, _pair_margins(problem, pair, seed))):
            nearest[rows] = np.minimum(nearest[rows], margins)
    return nearest


def _pair_margins(problem: Problem, pair: Pair, seed: int) -> Floats:
    size = len(pair.rows)
    minority = (size - abs(pair.signs.sum())) / 2  # A small class bounds the number of support vectors.
    if size * minority < _AFFORDABLE / 3 and (solution := problem.solve(pair, _LOOSELY)).converged:
        return _margins_of(solution)
    if not can_be_guided(points := problem.points(pair)):
        return _margins_of(problem.solve(pair, Effort(_LOOSELY.tolerance)))
    guide, tiles = rough_guide(points, pair.signs, pair.costs, seed), points.tiles()
    margins = pair.signs * guide.scores(tiles, size)
    # Rows that are far out stand in for the rest through every tenth of them.
    near = np.flatnonzero((margins < 1.6) | (np.arange(size) % 10 == 0))
    if not problem.kernel.is_linear and len(near) * np.count_nonzero(margins < 1) < _AFFORDABLE:
        part = pair._replace(rows=pair.rows[near], signs=pair.signs[near], costs=pair.costs[near])
        if (solution := problem.solve(part, _LOOSELY)).converged:
            margins[near] = _margins_of(solution)
            return margins
    for _ in range(2):
        errors = pair.costs[margins < 0].sum()
        sharpen(guide, points, pair.signs, pair.costs, margins, seed)
        margins = pair.signs * guide.scores(tiles, size)
        if problem.kernel.is_linear or pair.costs[margins < 0].sum() > _STILL_LEARNING * errors:
            break
    return margins


def _margins_of(solution: Solution) -> Floats:
    """A loose solution's margins, put on the side of 1 that its support says they are."""
    return np.where(solution.alpha > 0, np.minimum(solution.margins, 1), np.maximum(solution.margins, CLEAR))


def margins_under(machine: Machine, matrix: Matrix, classes: Ints) -> Floats:
    """The same measure for a trained machine."""
    first, second = np.triu_indices(len(machine.counts), 1)
    # Line c lists the pairs that class c is in, and its sign in each.
    pairs = np.array([np.flatnonzero((first == own) | (second == own)) for own in range(len(machine.counts))])
    signs = np.where(first[pairs] == np.arange(len(pairs))[:, None], 1, -1)
    margins, step = np.empty(len(matrix)), max(1024, 20_000_000 // len(first))
    for start in range(0, len(matrix), step):
        own, decisions = classes[start : start + step], machine.decisions(matrix[start : start + step])
        margins[start : start + step] = (np.take_along_axis(decisions, pairs[own], 1) * signs[own]).min(axis=1)
    return margins
