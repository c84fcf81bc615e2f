"""The solver's inner loop: sequential minimal optimisation (SMO) within one working set.

Each step raises the β of one row, i, and lowers that of another, j, by as much. The pair is chosen as in LIBSVM,
with second-order information. `reference.solve_working_set` is the same loop in plain numpy. This version scans
the rows in SIMD lanes, and computes a row of the kernel matrix only when a step first needs it.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..runtime.compiled import compiled, compiled_twin_of, inlined
from . import reference
from .blocks import as_sources, fill_tiles, kernel_lanes
from .dual import MIN_CURVATURE, Dual
from .lanes import fill, find, greatest, load, maximum, store
from .layout import Form, Sources, aligned_zeros, lane_count, tile_count
from .points import self_kernel

_MASKED = -1e30
"""Added to a score to keep its row from being picked. Lanes can add, but cannot skip a row."""
_NOT_COMPUTED = -1
_STEPS_PER_ROW = 40
"""A working set gets at most this many steps for each row, before a new one is chosen."""


class _Workspace(NamedTuple):
    """A working set's state, in the rows' precision and padded to whole tiles."""

    gradient: Floats
    diagonal: Floats
    """K(x, x)."""
    up_mask: Floats
    """0 for a row whose β can rise, else `_MASKED`."""
    down_mask: Floats
    """0 for a row whose β can fall, else `_MASKED`."""
    scores: Floats
    """What the latest choice of a row maximised."""
    block: Floats
    """Rows of the working set's kernel matrix, end to end in order of first use. Many are never used."""
    lanes: int


@inlined
def _set_masks(work: _Workspace, k: int, beta: float, lower: float, upper: float) -> None:
    work.up_mask[k] = 0 if beta < upper else _MASKED
    work.down_mask[k] = 0 if beta > lower else _MASKED


@inlined
def _row_with_score(work: _Workspace, score: float) -> int:
    for start in range(0, len(work.scores), work.lanes):
        lane: int = find(load(work.scores, start), score)
        if lane < work.lanes:
            return start + lane
    return 0  # Only if the scores are NaN, after an overflow that the caller reports.


@inlined
def _update_and_pick_i(work: _Workspace, start_i: int, start_j: int, step: float) -> int:
    """Apply the last step to the gradient, and in the same pass pick the largest among the rows that can rise.

    `start_i` and `start_j` are where the last pair's kernel rows start in the block.
    """
    best = fill(work.block, _MASKED)
    for k in range(0, len(work.scores), work.lanes):
        gradient = load(work.gradient, k)
        if step != 0:
            gradient = gradient - (load(work.block, start_i + k) - load(work.block, start_j + k)) * step
            store(work.gradient, k, gradient)
        score = gradient + load(work.up_mask, k)
        store(work.scores, k, score)
        best = maximum(best, score)
    return _row_with_score(work, greatest(best))


@inlined
def _pick_j(work: _Workspace, i: int, start_i: int) -> tuple[int, float]:
    """The partner with which row i gains most, and the working set's gap."""
    max_up = work.gradient[i] + work.up_mask[i]
    best = fill(work.block, 0.0)
    gap = fill(work.block, 0.0)
    for k in range(0, len(work.scores), work.lanes):
        slope = maximum(max_up - load(work.gradient, k) + load(work.down_mask, k), 0.0)
        curvature = load(work.diagonal, k) + work.diagonal[i] - load(work.block, start_i + k) * 2.0
        gain = slope * slope / maximum(curvature, MIN_CURVATURE)
        store(work.scores, k, gain)
        best = maximum(best, gain)
        gap = maximum(gap, slope)
    return _row_with_score(work, greatest(best)), greatest(gap)


@inlined
def _kernel_row_start(tiles: Floats, sources: Sources, form: Form, k: int, starts: Ints, block: Floats) -> int:
    """Where kernel row k starts in the block, computing it if need be. `starts[-1]` is the first unused place."""
    if starts[k] == _NOT_COMPUTED:
        starts[k] = starts[-1]
        for tile in range(len(tiles)):
            # The form is never dense here, so the last argument is not read.
            store(block, starts[-1], kernel_lanes(tiles, tile, sources, k, form, block))
            starts[-1] += tiles.shape[2]
    return int(starts[k])


@compiled_twin_of(reference.solve_working_set)
def solve_working_set(
    rows: Floats, form: Form, dual: Dual, working: Ints, bias: float, target_gap: float, max_steps: int,
    block: Floats, lines: Ints,
) -> tuple[Floats, Floats, int]:  # fmt: skip
    """The working set's new β and gradient, and the steps taken. The gradient has the rows' own precision.

    `bias` is a guess at the intercept. Taking it from the gradient changes no step, and leaves small numbers
    whose differences float32 can hold. `block` is room for the kernel matrix; for a dense form it comes filled,
    and `lines` says which of its lines is each row's.
    """
    size = len(working)
    width = rows.shape[1]
    lanes = lane_count(rows)
    padded = tile_count(rows, size) * lanes

    starts = np.zeros(size + 1, np.int64)
    for k in range(size):
        starts[k] = lines[k] * padded if form.dense else _NOT_COMPUTED
    uncomputed = working[:0] if form.dense else working
    count = tile_count(rows, len(uncomputed))
    tiles = aligned_zeros(count * width * lanes, rows).reshape((count, width, lanes))
    fill_tiles(rows, uncomputed, tiles)
    sources = as_sources(rows, uncomputed, form)

    arrays = aligned_zeros(5 * padded, rows).reshape((5, padded))
    work = _Workspace(arrays[0], arrays[1], arrays[2], arrays[3], arrays[4], block, lanes)
    beta = np.empty(size)
    lower = np.empty(size)
    upper = np.empty(size)
    for k, row in enumerate(working):
        beta[k] = dual.beta[row]
        lower[k] = dual.lower[row]
        upper[k] = dual.upper[row]
        work.gradient[k] = dual.gradient[row] - bias
        work.diagonal[k] = self_kernel(rows, row, form)
        _set_masks(work, k, beta[k], lower[k], upper[k])
    for k in range(size, padded):
        work.up_mask[k] = _MASKED
        work.down_mask[k] = _MASKED

    start_i = 0
    start_j = 0
    step = 0.0
    steps = 0
    while True:
        i = _update_and_pick_i(work, start_i, start_j, step)
        if steps == max_steps or work.up_mask[i] != 0:
            break
        start_i = _kernel_row_start(tiles, sources, form, i, starts, block)
        j, gap = _pick_j(work, i, start_i)
        if gap <= target_gap or work.down_mask[j] != 0:
            break
        steps += 1
        start_j = _kernel_row_start(tiles, sources, form, j, starts, block)
        curvature = max(work.diagonal[i] + work.diagonal[j] - 2.0 * block[start_i + j], MIN_CURVATURE)
        room_i = upper[i] - beta[i]
        room_j = beta[j] - lower[j]
        step = min((work.gradient[i] - work.gradient[j]) / curvature, min(room_i, room_j))
        # A β that reaches its bound is set to exactly that, since rounding could leave it just short, and free.
        beta[i] = upper[i] if step == room_i else min(beta[i] + step, upper[i])
        beta[j] = lower[j] if step == room_j else max(beta[j] - step, lower[j])
        _set_masks(work, i, beta[i], lower[i], upper[i])
        _set_masks(work, j, beta[j], lower[j], upper[j])

    gradient = np.empty(size)
    for k in range(size):
        gradient[k] = work.gradient[k] + bias
    return beta, gradient, steps


@compiled
def improve(
    rows: Floats, form: Form, dual: Dual, working: Ints, max_up: float, min_down: float, tolerance: float,
    max_steps: int, block: Floats,
) -> tuple[Ints, Floats, int]:  # fmt: skip
    """Optimise `dual.beta` over the working set, given the dual's `extreme_gradients`.

    Returns the rows that moved, how far the β of each fell, and the steps taken. Updating the gradient is left
    to the caller, who can share it among cores.
    """
    # Solving a working set finely is wasted if the rows outside it are about to shift its gradient.
    gap_share = 1e-4 if len(working) == len(rows) else 0.2
    target_gap = max(0.9 * tolerance, (max_up - min_down) * gap_share)
    max_steps = min(max_steps, _STEPS_PER_ROW * max(len(working), 500))
    bias = (max_up + min_down) / 2
    lines = np.arange(len(working))
    beta, _, steps = solve_working_set(rows, form, dual, working, bias, target_gap, max_steps, block, lines)

    moved = np.empty(len(working), np.int64)
    decreases = np.empty(len(working))
    count = 0
    for k, row in enumerate(working):
        if beta[k] != dual.beta[row]:
            moved[count] = row
            decreases[count] = dual.beta[row] - beta[k]
            dual.beta[row] = beta[k]
            count += 1
    return moved[:count], decreases[:count], steps
