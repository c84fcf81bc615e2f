"""The exact solver for two classes. `dual.py` states the problem and defines the terms.

It is a decomposition method. Each round chooses a working set (`selection.py`), optimises it by SMO (`smo.py`),
and updates the gradient of all rows (`points.py`).

It also *shrinks*: rows that have settled at a bound are set aside, recursively, and brought up to date once with
the net change. So whenever `_Decomposition.run` succeeds, the optimality conditions hold on all its rows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..progress import report
from .coordinate_descent import sparse_linear_start
from .dual import Dual, extreme_gradients, intercept, possible_violators
from .guide import linear_start, spanned_by_axes
from .layout import ALIGNMENT_SLACK, aligned, lane_count
from .local import LocalPoints, is_narrow, tree_order
from .points import Points
from .row_cache import RowCache, cache_pays
from .selection import choose_working_set
from .smo import improve
from .sparse import SparsePoints

_WORKING_SET = 2048
_DENSE_WORKING_SET = 1024
"""Smaller, because a dense form computes all of a working set's kernel matrix, used or not."""
_MAX_FLOAT32_ERROR = 20
"""float32 is used unless the error of a single term may exceed the tolerance this many times over."""
_FLOAT32_PASSES = 4
_SKIPPED_SHARE = 0.01
"""Of the tolerance: the most that leaving out the smallest values of a narrow kernel may change a gradient."""
_WORTH_SHRINKING = 0.6
"""Settled rows are set aside once no more than this share remains."""


@dataclass(frozen=True)
class SolverOptions:
    """When the solver stops, and how much memory it may use."""

    tolerance: float = 1e-3
    """The gap at which a solution counts as optimal."""
    block_megabytes: float = 200.0
    """The most that stored kernel values may take."""
    max_steps: int | None = None
    """A limit on SMO steps. By default, one that only a hopelessly ill-scaled problem reaches."""


class Solution(NamedTuple):
    alpha: Floats
    bias: float
    margins: Floats
    """Each row's y·f: its label times its decision value."""
    steps: int
    converged: bool


def most_kernel_bytes(points: Points, rows: int, cache_bytes: float) -> float:
    """The memory that kernel values may take in a fit of this many of the points. Only a dense form caches them."""
    side = rows if points.form.dense else min(rows, _WORKING_SET)
    return float(min(cache_bytes, side * side * points.rows.itemsize))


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
        self._capacity = min(
            len(points), whole_tiles * lanes, _DENSE_WORKING_SET if points.form.dense else _WORKING_SET
        )
        self._block = aligned(np.empty(self._capacity * (self._capacity + lanes) + ALIGNMENT_SLACK, points.rows.dtype))

    def _solve(self, points: Points, dual: Dual) -> bool:
        may_cache = points.form.dense
        rows_moved = 0
        working: Ints = np.empty(0, np.int64)
        tiles = None  # Made when first needed: a call that only shrinks never needs them.
        progressing = True
        while True:
            max_up, min_down = extreme_gradients(dual)
            gap = max_up - min_down
            if gap <= self._target_gap:
                return True
            if not progressing or self.steps >= self._step_limit or not math.isfinite(gap):
                return False
            if may_cache and cache_pays(points, self._block_bytes, rows_moved):
                self._improve_with_cache(points, dual)
                may_cache = False
                continue
            if len(points) > self._capacity:
                self._report(gap)
                active = possible_violators(dual, min_down, max_up)
                if len(active) <= _WORTH_SHRINKING * len(points):
                    progressing = self._solve_shrunk(active, points, dual)
                    continue

            if tiles is None:
                tiles = points.tiles()
            working = choose_working_set(dual, working, self._capacity, max_up, min_down)
            if points.form.dense:
                points.block(working, points.tiles(working), self._block)
            steps_left = self._step_limit - self.steps
            moved, decreases, steps = improve(
                points.rows, points.form, dual, working, max_up, min_down, self._target_gap, steps_left, self._block
            )
            # The gradient is y − Kβ, so it rises by K times the decrease in β.
            points.add_sums(moved, decreases, tiles, dual.gradient)
            self.steps += steps
            rows_moved += len(moved)
            progressing = len(moved) > 0

    def _improve_with_cache(self, points: Points, dual: Dual) -> None:
        error = points.rounding_error()

        def target_gap() -> float:
            """Narrowed by the rounding error if it can be, which spares computing kernel values again in float64."""
            narrowed = self.tolerance - 2 * error * math.sqrt(np.square(dual.beta).sum())
            return min(narrowed, self._target_gap) if narrowed > 0.2 * self.tolerance else self._target_gap

        cache = RowCache(points, self._block_bytes)
        self.steps += cache.improve(dual, target_gap, self._step_limit - self.steps, self._report)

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
    points: Points,
    in_float64: Callable[[Ints], Points],
    signs: Floats,
    costs: Floats,
    options: SolverOptions,
    start: Floats | None = None,
) -> Solution:
    """Solve for shuffled points. If they are float32, `in_float64` gives any of them again, should that be needed.

    `signs` are the labels, as ±1. `costs` are the upper bounds on alpha, and `start` is a guess at it.
    """
    floor = _SKIPPED_SHARE * options.tolerance / float(costs.sum())
    if not is_narrow(points, floor):
        return _solve_in_this_order(points, in_float64, signs, costs, options, start)

    def local(ordered: Points) -> Points:
        return LocalPoints(ordered.rows, ordered.form, floor)

    order = tree_order(points)
    # Each end of the gap may be off by the skipped share.
    options = replace(options, tolerance=options.tolerance * (1 - 2 * _SKIPPED_SHARE))
    solution = _solve_in_this_order(
        local(points.take(order)), lambda rows: local(in_float64(order[rows])), signs[order], costs[order], options,
        None if start is None else start[order],
    )  # fmt: skip
    back = np.argsort(order)
    return solution._replace(alpha=solution.alpha[back], margins=solution.margins[back])


def _solve_in_this_order(
    points: Points, in_float64: Callable[[Ints], Points], signs: Floats, costs: Floats, options: SolverOptions,
    start: Floats | None,
) -> Solution:  # fmt: skip
    solver = _Decomposition(options, len(signs))
    error = points.rounding_error()
    if error * costs.mean() >= _MAX_FLOAT32_ERROR * options.tolerance or not math.isfinite(error):
        points = in_float64(np.arange(len(signs)))
    # A start takes no SMO steps, so it would get round a limit that the caller has set on them.
    may_use_start = options.max_steps is None
    if may_use_start and start is None and isinstance(points, SparsePoints) and points.form.degree == 1:
        start = sparse_linear_start(points, _initial_dual(None, points, signs, costs), options.tolerance)
    dual = _initial_dual(start, points, signs, costs)
    if points.rows.dtype == np.float32:
        converged = _solve_in_mixed_precision(solver, points, in_float64, dual, signs, error)
    else:
        may_use_guide = may_use_start and spanned_by_axes(points)
        step_limit = _steps_before_guide(points) if may_use_guide else math.inf
        converged = solver.run(points, dual, options.tolerance, step_limit)
        if may_use_guide and not converged:
            dual = _initial_dual(linear_start(points, signs, costs, options.tolerance), points, signs, costs)
            converged = solver.run(points, dual, options.tolerance)
    bias = intercept(dual)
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
    solver: _Decomposition,
    single: Points,
    in_float64: Callable[[Ints], Points],
    dual: Dual,
    signs: Floats,
    error: float,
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
            needed = np.union1d(doubtful, np.flatnonzero(dual.beta))
            sums = in_float64(needed).sums(dual.beta[needed], np.searchsorted(needed, doubtful))
            dual.gradient[doubtful] = signs[doubtful] - sums
            max_up, min_down = extreme_gradients(dual)
        if max_up - min_down <= tolerance:
            return True
        target_gap = 0.9 * tolerance
    return solver.run(in_float64(np.arange(len(signs))), dual, tolerance)


def _steps_before_guide(points: Points) -> int:
    """SMO steps to try on a linear problem before turning to the guide, which costs about as much as they do."""
    rows = len(points)
    width: int = points.rows.shape[1]
    if rows > max(4000, 100 * width):  # On tall data the guide always wins.
        return 0
    return 40_000 + width**3 // 200 + rows * width // 4
