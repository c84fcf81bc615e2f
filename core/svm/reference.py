"""The kernel routines and the SMO loop in plain numpy. Read these before their quick versions.

A function here does the same as its namesake in `blocks.py` or `smo.py`, from the same arguments. The tests hold
the compiled versions to these, and these run in their place when NUMBA_DISABLE_JIT=1. All arithmetic here is in
float64, so for float32 rows the two differ by rounding.
"""

import numpy as np

from ..arrays import Floats, Ints
from .dual import MIN_CURVATURE, Dual
from .layout import RBF, Form, Sources, lane_count, tile_count


def kernel_matrix(sources: Floats, targets: Floats, form: Form) -> Floats:
    """K(source, target) for all pairs of prepared rows: the formula at the top of `blocks.py`."""
    sources = sources.astype(np.float64)
    targets = targets.astype(np.float64)
    multiplied = slice(form.differenced, -1)
    total: Floats = np.add.outer(sources[:, -1], targets[:, -1])
    total += sources[:, multiplied] @ targets[:, multiplied].T
    for column in range(form.differenced):
        total -= np.subtract.outer(sources[:, column], targets[:, column]) ** 2
    finish_kernel(total, form.degree)
    return total


def finish_kernel(values: Floats, degree: int) -> None:
    """Turn the formula's t into kernel values, in place."""
    values[:] = np.exp2(values) if degree == RBF else values**degree


def fill_tiles(rows: Floats, chosen: Ints, tiles: Floats) -> None:
    """Copy the chosen rows into the tiles, one row to a lane."""
    tile, lane = np.divmod(np.arange(len(chosen)), lane_count(rows))
    tiles[tile, :, lane] = rows[chosen]


def rows_in_tiles(tiles: Floats) -> Floats:
    """The inverse of `fill_tiles`, with a row for each lane of padding too."""
    return tiles.transpose(0, 2, 1).reshape(-1, tiles.shape[1])


def as_sources(rows: Floats, chosen: Ints, form: Form) -> Sources:
    """Pack the chosen rows as `Sources`."""
    rows = rows[chosen]
    multiplied = slice(form.differenced, -1)
    listed = np.ones(rows.shape, bool)
    if form.dense:
        listed[:, multiplied] = False
        dense = np.zeros((len(rows) + len(rows) % 2, rows.shape[1]), rows.dtype)
        dense[: len(rows), multiplied] = rows[:, multiplied]
    else:
        listed[:, multiplied] = rows[:, multiplied] != 0
        dense = np.zeros((0, rows.shape[1]), rows.dtype)
    starts = np.append(0, np.cumsum(listed.sum(axis=1)))
    _, columns = np.nonzero(listed)
    return Sources(starts, columns * lane_count(rows), rows[listed], dense)


def rows_in_sources(sources: Sources, form: Form) -> Floats:
    """The inverse of `as_sources`."""
    count = len(sources.starts) - 1
    rows = np.zeros((count, sources.dense.shape[1]), sources.values.dtype)
    if form.dense:
        rows[:] = sources.dense[:count]
    row_of_entry = np.repeat(np.arange(count), np.diff(sources.starts).astype(np.intp))
    column_of_entry = sources.offsets // lane_count(rows)
    rows[row_of_entry, column_of_entry] = sources.values
    return rows


def fill_block(tiles: Floats, start: int, stop: int, sources: Sources, form: Form, block: Floats) -> None:
    """block[source, target] = K(source, target), for the targets in tiles `start` to `stop`."""
    lanes = lane_count(tiles)
    targets = rows_in_tiles(tiles[start:stop])
    block[:, start * lanes : stop * lanes] = kernel_matrix(rows_in_sources(sources, form), targets, form)


def add_sums(
    tiles: Floats, start: int, stop: int, sources: Sources, used: Ints, weights: Floats, form: Form, sums: Floats
) -> None:
    """sums[k, target] += Σ weights[source, k] · K(source, target), for the targets in tiles `start` to `stop`."""
    lanes = lane_count(tiles)
    source_rows = rows_in_sources(sources, form)[used]
    for tile in range(start, stop):  # A tile at a time, so that memory stays linear in the data.
        tile_sums = sums[:, tile * lanes : (tile + 1) * lanes]
        targets = rows_in_tiles(tiles[tile : tile + 1])[: tile_sums.shape[1]]
        tile_sums += weights[used].T @ kernel_matrix(source_rows, targets, form)


def add_filled_sums(tiles: Floats, start: int, stop: int, rows: Floats, weights: Floats, sums: Floats) -> None:
    """sums[target] += Σ weights[source] · K(source, target), under an RBF kernel with no differenced columns."""
    form = Form(RBF, differenced=0, dense=False)
    used = np.arange(len(rows))
    add_sums(tiles, start, stop, as_sources(rows, used, form), used, weights[:, None], form, sums[None])


def solve_working_set(
    rows: Floats, form: Form, dual: Dual, working: Ints, bias: float, target_gap: float, max_steps: int,
    block: Floats, lines: Ints,
) -> tuple[Floats, Floats, int]:  # fmt: skip
    """The working set's new β and gradient, and the steps taken: SMO with second-order choice of the pair."""
    size = len(working)
    if form.dense:  # The caller has computed the kernel matrix, with its lines padded to whole tiles.
        padded = tile_count(rows, size) * lane_count(rows)
        kernel = np.zeros((size, size))
        for k in np.flatnonzero(lines >= 0):  # A row that cannot move needs no line.
            kernel[k] = block[lines[k] * padded :][:size]
    else:
        kernel = kernel_matrix(rows[working], rows[working], form).astype(np.float64)
    beta, gradient, lower, upper = dual.take(working)
    gradient -= bias

    for steps in range(max_steps):
        # Raise the β with the largest gradient, among those that can rise.
        rising = np.where(beta < upper, gradient, -np.inf)
        i = np.argmax(rising)
        # Lowering β[j] by as much keeps Σβ at 0. Along that line the objective is a parabola.
        slope = np.where(beta > lower, np.maximum(rising[i] - gradient, 0), 0)
        curvature = np.maximum(kernel[i, i] + kernel.diagonal() - 2 * kernel[i], MIN_CURVATURE)
        if slope.max() <= target_gap:
            return beta, gradient + bias, steps
        # Take the j whose parabola has the highest peak, and go to that peak or to the first bound on the way.
        j = np.argmax(slope**2 / curvature)
        room_i = upper[i] - beta[i]
        room_j = beta[j] - lower[j]
        step = min(slope[j] / curvature[j], room_i, room_j)
        beta[i] = upper[i] if step == room_i else min(beta[i] + step, upper[i])
        beta[j] = lower[j] if step == room_j else max(beta[j] - step, lower[j])
        gradient -= step * (kernel[i] - kernel[j])
    return beta, gradient + bias, max_steps
