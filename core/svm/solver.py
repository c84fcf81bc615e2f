"""The exact solver for two classes. `dual.py` states the problem and defines the terms.

It is a decomposition method. Each round chooses a working set (`selection.py`), optimises it by SMO (`smo.py`),
and updates the gradient of all rows (`points.py`).

It also *shrinks*: rows that have settled at a bound are set aside, recursively, and brought up to date once with
the net change. So whenever `_Decomposition.run` succeeds, the optimality conditions hold on all its rows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..progress import report
from .blocks import add_block_rows
from .dual import Dual, extreme_gradients, possible_violators
from .guide import linear_start, spanned_by_axes
from .layout import ALIGNMENT_SLACK, aligned, lane_count
from .points import Points
from .selection import choose_working_set
from .smo import improve

_WORKING_SET = 2048
_DENSE_WORKING_SET = 1024
"""Smaller, because a dense form computes all of a working set's kernel matrix, used or not."""
_MAX_FLOAT32_ERROR = 20
"""float32 is used unless the error of a single term may exceed the tolerance this many times over."""
_FLOAT32_PASSES = 4
_WORTH_SHRINKING = 0.6
"""Settled rows are set aside once no more than this share remains."""


@dataclass(frozen=True)
class SolverOptions:
    """When the solver stops, and how much memory it may use."""

    tolerance: float = 1e-3
    """The gap at which a solution counts as optimal."""
    block_megabytes: float = 200.0
    """The most that one working set's kernel matrix may take."""
    max_steps: int | None = None
    """A limit on SMO steps. By default, one that only a hopelessly ill-scaled problem reaches."""


class Solution(NamedTuple):
    alpha: Floats
    bias: float
    margins: Floats
    """Each row's y·f: its label times its decision value."""
    steps: int
    converged: bool


class _Decomposition:
    """The rounds of one fit. It counts steps and reports progress across all calls of `run`."""

    def __init__(self, options: SolverOptions, rows: int) -> None:
        self.tolerance = options.tolerance
        self.max_steps = max(30_000_000, 2000 * rows) if options.max_steps is None else options.max_steps
        self.steps = 0
        self._block_bytes = options.block_megabytes * 2**20
        self._progress = 0.0

    def run(self, points: Points, dual: Dual, target_gap: float, step_limit: float = math.inf) -> bool:
        """Improve `dual` in place. True once its gap is within the target; False after `step_limit` steps in all."""
        self._target_gap = target_gap
        self._step_limit = int(min(step_limit, self.max_steps))
        self._allocate_block(points)
        return self._solve(points, dual)

    def _allocate_block(self, points: Points) -> None:
        """Size the working sets to the memory allowed, and make room for the kernel matrix of one."""
        lanes = lane_count(points.rows)
        rows_that_fit = math.isqrt(int(self._block_bytes / points.rows.itemsize))
        whole_tiles = max(1, rows_that_fit // lanes)
        self._max_block_rows = min(len(points), whole_tiles * lanes)
        if points.form.dense:
            self._capacity = min(self._max_block_rows, _DENSE_WORKING_SET)
            side = self._max_block_rows  # See `_whole_matrix_pays`.
        else:
            self._capacity = min(self._max_block_rows, _WORKING_SET)
            side = self._capacity
        self._block = aligned(np.empty(side * (side + lanes) + ALIGNMENT_SLACK, points.rows.dtype))

    def _solve(self, points: Points, dual: Dual) -> bool:
        working: Ints = np.empty(0, np.int64)
        tiles = None  # Made when first needed: a call that only shrinks never needs them.
        progressing = True
        rows_moved = 0
        while True:
            max_up, min_down = extreme_gradients(dual)
            gap = max_up - min_down
            if gap <= self._target_gap:
                return True
            if not progressing or self.steps >= self._step_limit or not math.isfinite(gap):
                return False
            if len(points) > self._capacity:
                self._report(gap)
                active = possible_violators(dual, min_down, max_up)
                if len(active) <= _WORTH_SHRINKING * len(points):
                    progressing = self._solve_shrunk(active, points, dual)
                    continue

            if tiles is None:
                tiles = points.tiles()
            whole_matrix = self._whole_matrix_pays(points, rows_moved)
            capacity = len(points) if whole_matrix else self._capacity
            working = choose_working_set(dual, working, capacity, max_up, min_down)
            if points.form.dense:
                block = points.block(working, tiles if whole_matrix else points.tiles(working), self._block)
            steps_left = self._step_limit - self.steps
            moved, decreases, steps = improve(
                points.rows, points.form, dual, working, max_up, min_down, self._target_gap, steps_left, self._block
            )
            # The gradient is y − Kβ, so it rises by K times the decrease in β.
            if whole_matrix:
                add_block_rows(block, moved, decreases, dual.gradient)
            else:
                points.add_sums(moved, decreases, tiles, dual.gradient)
            self.steps += steps
            rows_moved += len(moved)
            progressing = len(moved) > 0

    def _whole_matrix_pays(self, points: Points, rows_moved: int) -> bool:
        """Whether to compute the kernel between all rows at once, and make them all the working set.

        The kernel values of wide dense rows are slow to compute, and each round computes them anew for every
        row that moved. Once that has cost about a quarter of the whole matrix, the matrix is the cheaper way on.
        """
        if not points.form.dense or len(points) > self._max_block_rows:
            return False
        return len(points) <= 2 * self._capacity + 4 * rows_moved

    def _solve_shrunk(self, active: Ints, points: Points, dual: Dual) -> bool:
        """Solve for the active rows alone, then bring the gradient of the others up to date."""
        shrunk = dual.take(active)
        solved = self._solve(points.take(active), shrunk)

        decreases = dual.beta[active] - shrunk.beta
        moved = np.flatnonzero(decreases)
        inactive = np.delete(np.arange(len(points)), active)
        inactive_gradient = dual.gradient[inactive]
        points.add_sums(active[moved], decreases[moved], points.tiles(inactive), inactive_gradient)
        dual.gradient[inactive] = inactive_gradient
        dual.gradient[active] = shrunk.gradient
        dual.beta[active] = shrunk.beta
        return solved

    def _report(self, gap: float) -> None:
        # The gap starts at 2 and falls about geometrically, so progress is measured on a log scale.
        fraction = math.log(2 / gap) / math.log(2 / min(self.tolerance, 1))
        self._progress = max(self._progress, fraction)
        report("Solving", min(self._progress, 1.0))


def solve(
    single: Points | None,
    make_double: Callable[[], Points],
    signs: Floats,
    costs: Floats,
    options: SolverOptions,
    start: Floats | None = None,
) -> Solution:
    """Solve for the rows `single`, in float32. `make_double` gives the same rows in float64, if they are needed.

    `single` is None if there are no float32 rows. `signs` are the labels, as ±1. `costs` are the upper bounds on
    alpha, and `start` is a guess at it.
    """
    solver = _Decomposition(options, len(signs))
    error = math.inf if single is None else single.single_precision_error()
    if single is not None and error * costs.mean() < _MAX_FLOAT32_ERROR * options.tolerance:
        dual = _initial_dual(start, single, signs, costs)
        converged = _solve_in_mixed_precision(solver, single, cache(make_double), dual, signs, error)
    else:
        points = make_double()
        dual = _initial_dual(start, points, signs, costs)
        # The guide takes no SMO steps, so it would get round a limit that the caller has set on them.
        may_use_guide = spanned_by_axes(points) and options.max_steps is None
        step_limit = _steps_before_guide(points) if may_use_guide else math.inf
        converged = solver.run(points, dual, options.tolerance, step_limit)
        if may_use_guide and not converged:
            dual = _initial_dual(linear_start(points, signs, costs, options.tolerance), points, signs, costs)
            converged = solver.run(points, dual, options.tolerance)
    bias = dual.bias()
    margins = 1 - signs * (dual.gradient - bias)
    return Solution(np.abs(dual.beta), bias, margins, solver.steps, converged)


def _initial_dual(alpha: Floats | None, points: Points, signs: Floats, costs: Floats) -> Dual:
    """The dual's state at a guess of alpha, once that is made feasible, or else at zero."""
    bounds = signs * costs
    dual = Dual(np.zeros(len(signs)), signs.copy(), np.minimum(bounds, 0), np.maximum(bounds, 0))
    if alpha is not None:
        dual.beta[:] = signs * _feasible(alpha, signs, costs)
        dual.gradient[:] -= points.sums(dual.beta, np.arange(len(signs)))
    return dual


def _feasible(alpha: Floats, signs: Floats, costs: Floats) -> Floats:
    """Alpha cut to its bounds, and then lowered in one class until both classes sum alike."""
    alpha = np.minimum(alpha, costs)
    excess = float((alpha * signs).sum())
    donors = np.flatnonzero(alpha * signs * excess > 0)
    # Free rows give first, because a row that was guessed to be at its bound most likely belongs there.
    donors = donors[np.argsort(alpha[donors] == costs[donors], kind="stable")]
    alpha[donors] = np.clip(np.cumsum(alpha[donors]) - abs(excess), 0, alpha[donors])
    return alpha


def _solve_in_mixed_precision(
    solver: _Decomposition, single: Points, make_double: Callable[[], Points], dual: Dual, signs: Floats, error: float
) -> bool:
    """Solve in float32, and recompute in float64 the gradients in which rounding might hide a violation.

    Rounding error is in proportion to the change in β. So the first pass, which makes nearly all the
    change, aims no finer than its own error, and each further one adds less.
    """
    tolerance = solver.tolerance
    largest_change = math.sqrt(np.square(dual.upper - dual.lower).sum())
    target_gap = max(min(0.1, error * largest_change / 4), 0.9 * tolerance)
    for _ in range(_FLOAT32_PASSES):
        solver.run(single, dual, target_gap)
        gradient_error = error * math.sqrt(np.square(dual.beta).sum())
        max_up, min_down = extreme_gradients(dual)
        if max_up - min_down + 2 * gradient_error > tolerance:
            low = min(max_up, min_down) - 3 * gradient_error
            high = max(max_up, min_down) + 3 * gradient_error
            doubtful = possible_violators(dual, low, high)
            dual.gradient[doubtful] = signs[doubtful] - make_double().sums(dual.beta, doubtful)
            max_up, min_down = extreme_gradients(dual)
        if max_up - min_down <= tolerance:
            return True
        target_gap = 0.9 * tolerance
    return solver.run(make_double(), dual, tolerance)


def _steps_before_guide(points: Points) -> int:
    """SMO steps to try on a linear problem before turning to the guide, which costs about as much as they do."""
    rows = len(points)
    width: int = points.rows.shape[1]
    if rows > max(4000, 100 * width):  # On tall data the guide always wins.
        return 0
    return 40_000 + width**3 // 200 + rows * width // 4
