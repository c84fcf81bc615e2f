"""The exact solver for two classes.

Rows that have settled at a bound are set aside, recursively, and brought up to date once with the net
change. So whenever `_Descent.run` returns, the optimality conditions have been checked on all its rows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..progress import report
from .blocks import PADDING, add_rows, aligned
from .dual import Dual, extremes, unsettled
from .guide import linear_start, spanned_by_axes
from .lanes import LANE_BYTES
from .points import Points
from .selection import choose_working_set
from .smo import improve

_WORKING_SET, _DENSE_WORKING_SET = 2048, 1024
_SINGLE_PRECISION_REACH = 20
"""float32 is used unless the error of a single term may exceed the tolerance this many times over."""
_WORTH_SHRINKING = 0.6
"""Settled rows are set aside once no more than this share remains."""


@dataclass(frozen=True)
class Effort:
    tolerance: float = 1e-3
    megabytes: float = 200.0
    """The most that one working set's kernel block may take."""
    max_steps: int | None = None
    """By default a limit that only a hopelessly ill-scaled problem reaches."""


class Solution(NamedTuple):
    alpha: Floats
    bias: float
    margins: Floats
    """Each row's y·f."""
    steps: int
    converged: bool


class _Descent:
    def __init__(self, effort: Effort, rows: int) -> None:
        self.tolerance = effort.tolerance
        self.max_steps = max(30_000_000, 2000 * rows) if effort.max_steps is None else effort.max_steps
        self.steps = 0
        self._bytes = effort.megabytes * 2**20
        self._reported = 0.0

    def run(self, points: Points, dual: Dual, aim: float, patience: float = math.inf) -> bool:
        """Improve `dual` in place; True once its gap is within `aim`. Gives up after `patience` steps in all."""
        lanes = LANE_BYTES // points.rows.itemsize
        affordable = max(lanes, math.isqrt(int(self._bytes / points.rows.itemsize)) // lanes * lanes)
        self._affordable = min(len(points), affordable)
        self._capacity = min(self._affordable, _DENSE_WORKING_SET if points.form.dense else _WORKING_SET)
        side = self._affordable if points.form.dense else self._capacity
        self._block = aligned(np.empty(side * (side + lanes) + PADDING, points.rows.dtype))
        self._aim, self._limit = aim, int(min(patience, self.max_steps))
        return self._descend(points, dual)

    def _descend(self, points: Points, dual: Dual) -> bool:
        working: Ints = np.empty(0, np.int64)
        tiles, moving, updates = None, True, 0
        while True:
            top, bottom = extremes(dual)
            if top - bottom <= self._aim:
                return True
            if not moving or self.steps >= self._limit or not math.isfinite(top - bottom):
                return False
            if len(points) > self._capacity:
                self._report(top - bottom)
                active = unsettled(dual, bottom, top)
                if len(active) <= _WORTH_SHRINKING * len(points):
                    moving = self._descend_on(active, points, dual)
                    continue
            tiles = points.tiles() if tiles is None else tiles
            # Dense kernel values are dear. Once rounds would cost a fair part of the whole matrix, buy it.
            whole = points.form.dense and len(points) <= min(self._affordable, 2 * self._capacity + 4 * updates)
            working = choose_working_set(dual, working, len(points) if whole else self._capacity, top, bottom)
            if points.form.dense:
                block = points.block(working, tiles if whole else points.tiles(working), self._block)
            moved, falls, steps = improve(
                points.rows, points.form, dual, working, top, bottom, self._aim, self._limit - self.steps, self._block
            )
            if whole:
                add_rows(block, moved, falls, dual.residual)
            else:
                points.add_sums(moved, falls, tiles, dual.residual)
            self.steps, moving, updates = self.steps + steps, len(moved) > 0, updates + len(moved)

    def _descend_on(self, active: Ints, points: Points, dual: Dual) -> bool:
        part = dual.take(active)
        solved = self._descend(points.take(active), part)
        changes = dual.beta[active] - part.beta
        moved, rest = np.flatnonzero(changes), np.delete(np.arange(len(points)), active)
        residual = dual.residual[rest]
        points.add_sums(active[moved], changes[moved], points.tiles(rest), residual)
        dual.residual[rest], dual.residual[active], dual.beta[active] = residual, part.residual, part.beta
        return solved

    def _report(self, gap: float) -> None:
        # The gap starts at 2 and falls about geometrically.
        self._reported = max(self._reported, math.log(2 / gap) / math.log(2 / min(self.tolerance, 1)))
        report("Solving", min(self._reported, 1.0))


def _dual_at(alpha: Floats | None, points: Points, signs: Floats, costs: Floats) -> Dual:
    bounds = signs * costs
    dual = Dual(np.zeros(len(signs)), signs.copy(), np.minimum(bounds, 0), np.maximum(bounds, 0))
    if alpha is not None:
        dual.beta[:] = signs * _balanced(np.minimum(alpha, costs), signs, costs)
        dual.residual[:] -= points.sums(dual.beta, np.arange(len(signs)))
    return dual


def _balanced(alpha: Floats, signs: Floats, costs: Floats) -> Floats:
    """Make both classes' coefficients sum alike, taking the excess from free rows first."""
    excess = float((alpha * signs).sum())
    heavy = np.flatnonzero(alpha * signs * excess > 0)
    heavy = heavy[np.argsort(alpha[heavy] == costs[heavy], kind="stable")]
    alpha[heavy] = np.clip(np.cumsum(alpha[heavy]) - abs(excess), 0, alpha[heavy]) if len(heavy) else 0
    return alpha


def solve(
    single: Points | None,
    double: Callable[[], Points],
    signs: Floats,
    costs: Floats,
    effort: Effort,
    start: Floats | None = None,
) -> Solution:
    """Solve for rows given in float32 (None for a linear kernel) and, on demand, in float64.

    `costs` are the upper bounds on alpha, and `start` is a guess at it.
    """
    descent = _Descent(effort, len(signs))
    error = single.single_precision_error() if single else math.inf
    if single and error * costs.mean() < _SINGLE_PRECISION_REACH * effort.tolerance:
        dual = _dual_at(start, single, signs, costs)
        converged = _refine(descent, single, cache(double), dual, signs, error)
    else:
        points = double()
        dual = _dual_at(start, points, signs, costs)
        guided = spanned_by_axes(points) and effort.max_steps is None
        converged = descent.run(points, dual, effort.tolerance, _steps_worth_a_guide(points) if guided else math.inf)
        if guided and not converged:
            dual = _dual_at(linear_start(points, signs, costs, effort.tolerance), points, signs, costs)
            converged = descent.run(points, dual, effort.tolerance)
    bias = dual.bias()
    return Solution(np.abs(dual.beta), bias, 1 - signs * (dual.residual - bias), descent.steps, converged)


def _refine(
    descent: _Descent, single: Points, double: Callable[[], Points], dual: Dual, signs: Floats, error: float
) -> bool:
    """Descend in float32, and recompute in float64 the residuals in which rounding might hide a violation.

    Rounding error is in proportion to the change in β. So the first descent, which makes nearly all the
    change, aims no finer than its error, and each further one adds less.
    """
    tolerance = descent.tolerance
    aim = min(0.1, error * math.sqrt(np.square(dual.upper - dual.lower).sum()) / 4)
    for _ in range(4):
        descent.run(single, dual, max(aim, 0.9 * tolerance))
        drift = error * math.sqrt(np.square(dual.beta).sum())
        top, bottom = extremes(dual)
        if top - bottom + 2 * drift > tolerance:
            close = unsettled(dual, min(top, bottom) - 3 * drift, max(top, bottom) + 3 * drift)
            dual.residual[close] = signs[close] - double().sums(dual.beta, close)
            top, bottom = extremes(dual)
        if top - bottom <= tolerance:
            return True
        aim = 0.0
    return descent.run(double(), dual, tolerance)


def _steps_worth_a_guide(points: Points) -> int:
    """SMO steps to try on a linear problem before turning to Newton's method, which costs about as much."""
    rows, width = points.rows.shape
    return 0 if rows > max(4000, 100 * width) else 40_000 + width**3 // 200 + rows * width // 4
