"""The solver's inner loop: second-order SMO within one working set."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled, inlined
from .blocks import Form, Sources, aligned_zeros, as_sources, fill_tiles, kernel_lanes, tiles_shape
from .dual import Dual
from .lanes import fill, find, greatest, load, maximum, store
from .points import self_kernel

_BARRED = -1e30
"""Added to a score to keep its row from being picked."""
_FLAT = 1e-12
"""The least curvature assumed, as in LIBSVM: duplicate rows have none."""
_STEPS_PER_ROW = 40


class _Workspace(NamedTuple):
    """A working set's state, in the rows' precision and padded to whole tiles."""

    residual: Floats
    diagonal: Floats
    rise_bar: Floats
    fall_bar: Floats
    scores: Floats
    block: Floats
    """Rows of the working set's kernel matrix, stored in order of first use; many never are used."""
    lanes: int


@inlined
def _position(work: _Workspace, best: float) -> int:
    for start in range(0, len(work.scores), work.lanes):
        lane: int = find(load(work.scores, start), best)
        if lane < work.lanes:
            return start + lane
    return 0


@inlined
def _pick_rising(work: _Workspace, row_i: int, row_j: int, step: float) -> int:
    """Apply the last step to the residuals, and pick the largest among the rows that can rise."""
    best = fill(work.block, _BARRED)
    for k in range(0, len(work.scores), work.lanes):
        residual = load(work.residual, k)
        if step:
            residual = residual - (load(work.block, row_i + k) - load(work.block, row_j + k)) * step
            store(work.residual, k, residual)
        score = residual + load(work.rise_bar, k)
        store(work.scores, k, score)
        best = maximum(best, score)
    return _position(work, greatest(best))


@inlined
def _pick_falling(work: _Workspace, i: int, row_i: int) -> tuple[int, float]:
    """The partner with which row i gains most, and the working set's gap."""
    top = work.residual[i] + work.rise_bar[i]
    best = gap = fill(work.block, 0.0)
    for k in range(0, len(work.scores), work.lanes):
        drop = maximum(top - load(work.residual, k) + load(work.fall_bar, k), 0.0)
        curvature = load(work.diagonal, k) + work.diagonal[i] - load(work.block, row_i + k) * 2.0
        gain = drop * drop / maximum(curvature, _FLAT)
        store(work.scores, k, gain)
        best, gap = maximum(best, gain), maximum(gap, drop)
    return _position(work, greatest(best)), greatest(gap)


@inlined
def _kernel_row(tiles: Floats, sources: Sources, form: Form, k: int, where: Ints, block: Floats) -> int:
    """Where row k starts in the block, computing it if need be. `where[-1]` is the first unused place."""
    if where[k] < 0:
        where[k] = where[-1]
        for tile in range(len(tiles)):
            store(block, where[-1], kernel_lanes(tiles, tile, sources, k, form, block))
            where[-1] += tiles.shape[2]
    return int(where[k])


@compiled
def _solve_working_set(
    rows: Floats, form: Form, dual: Dual, working: Ints, bias: float, target: float, most_steps: int,
    block: Floats,
) -> tuple[Floats, int]:  # fmt: skip
    """New β for the working set, and the steps taken. Each step moves the pair that gains most."""
    size, on_demand = len(working), working[: 0 if form.dense else len(working)]
    count, width, lanes = shape = tiles_shape(rows, len(on_demand))
    tiles, sources = aligned_zeros(count * width * lanes, rows).reshape(shape), as_sources(rows, on_demand, form)
    fill_tiles(rows, on_demand, tiles)
    padded = (size + lanes - 1) // lanes * lanes
    space = aligned_zeros(5 * padded, rows).reshape((5, padded))
    work = _Workspace(space[0], space[1], space[2], space[3], space[4], block, lanes)
    beta, lower, upper, where = np.empty(size), np.empty(size), np.empty(size), np.zeros(size + 1, np.int64)
    for k in range(size, len(work.scores)):
        work.rise_bar[k] = work.fall_bar[k] = _BARRED
    for k, row in enumerate(working):
        where[k] = k * padded if form.dense else -1
        beta[k], lower[k], upper[k] = dual.beta[row], dual.lower[row], dual.upper[row]
        work.residual[k], work.diagonal[k] = dual.residual[row] - bias, self_kernel(rows, row, form)
        work.rise_bar[k] = 0 if beta[k] < upper[k] else _BARRED
        work.fall_bar[k] = 0 if beta[k] > lower[k] else _BARRED

    row_i, row_j, step = 0, 0, 0.0
    for steps in range(most_steps):
        i = _pick_rising(work, row_i, row_j, step)
        row_i = _kernel_row(tiles, sources, form, i, where, block)
        j, gap = _pick_falling(work, i, row_i)
        if gap <= target:
            return beta, steps
        row_j = _kernel_row(tiles, sources, form, j, where, block)
        curvature = max(work.diagonal[i] + work.diagonal[j] - 2.0 * block[row_i + j], _FLAT)
        room_i, room_j = upper[i] - beta[i], beta[j] - lower[j]
        step = min((work.residual[i] - work.residual[j]) / curvature, min(room_i, room_j))
        beta[i] = upper[i] if step == room_i else min(beta[i] + step, upper[i])
        beta[j] = lower[j] if step == room_j else max(beta[j] - step, lower[j])
        for k in (i, j):
            work.rise_bar[k] = 0 if beta[k] < upper[k] else _BARRED
            work.fall_bar[k] = 0 if beta[k] > lower[k] else _BARRED
    return beta, most_steps


@compiled
def improve(
    rows: Floats, form: Form, dual: Dual, working: Ints, top: float, bottom: float, tolerance: float,
    most_steps: int, block: Floats,
) -> tuple[Ints, Floats, int]:  # fmt: skip
    """Optimise β over the working set, given the dual's `extremes`. For a dense form, `block` comes filled.

    Returns the rows that moved, how far each fell, and the steps taken. Updating the residuals is left
    to the caller, who can share it among cores.
    """
    # Polishing a working set is wasted while the rows outside it are about to shift its residuals.
    target = max(0.9 * tolerance, (top - bottom) * (1e-4 if len(working) == len(rows) else 0.2))
    most_steps = min(most_steps, _STEPS_PER_ROW * max(len(working), 500))
    beta, steps = _solve_working_set(rows, form, dual, working, (top + bottom) / 2, target, most_steps, block)
    moved, falls, count = np.empty(len(working), np.int64), np.empty(len(working)), 0
    for k, row in enumerate(working):
        if beta[k] != dual.beta[row]:
            moved[count], falls[count], dual.beta[row] = row, dual.beta[row] - beta[k], beta[k]
            count += 1
    return moved[:count], falls[:count], steps
