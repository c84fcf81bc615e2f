"""How far each row lies from the decision boundary, as cheaply as it can be told."""

import numpy as np

from ..arrays import Floats, Ints
from ..parallel import serial_blas
from .guide import rough_guide, sharpen
from .machine import Machine
from .solver import Effort
from .training import Pair, Problem

_AFFORDABLE = 5e8
"""Kernel values (rows × support vectors) up to which solving costs no more than sharpening the guide."""
_LOOSELY = Effort(tolerance=0.1, max_steps=100_000)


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
    if size * minority < _AFFORDABLE / 10 and (solution := problem.solve(pair, _LOOSELY)).converged:
        return solution.margins
    points = problem.points(pair)
    guide, tiles = rough_guide(points, pair.signs, pair.costs, seed), points.tiles()
    margins = pair.signs * guide.scores(tiles, size)
    # Rows that are far out stand in for the rest through every tenth of them.
    near = np.flatnonzero((margins < 2) | (np.arange(size) % 10 == 0))
    if not problem.kernel.is_linear and len(near) * np.count_nonzero(margins < 1) < _AFFORDABLE:
        part = pair._replace(rows=pair.rows[near], signs=pair.signs[near], costs=pair.costs[near])
        if (solution := problem.solve(part, _LOOSELY)).converged:
            margins[near] = solution.margins
            return margins
    sharpen(guide, points, pair.signs, pair.costs, margins, seed)
    return pair.signs * guide.scores(tiles, size)


def margins_under(machine: Machine, matrix: Floats, classes: Ints) -> Floats:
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
