"""The kernel routine that training, the guide and prediction share.

It evaluates one *source* row against a *tile* of target rows, one target per SIMD lane, and uses each
value while it is still in a register. That is quicker than reading a cached value back from memory,
so there is no kernel cache and memory stays linear in the data.

Rows come from `Kernel.prepare`: first the `differenced` columns, then the multiplied ones, last an
additive term. For a target x and a source z,

    t = x[-1] + z[-1] + Σ x[k]·z[k] over multiplied k − Σ (x[k] − z[k])² over differenced k

and the kernel's value is 2**t for RBF, and t**degree otherwise.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import compiled, inlined
from .lanes import LANE_BYTES, Lanes, exp2, fill, load, store

RBF = -1
"""In place of a degree."""

PADDING = 16

_RUN = 48
"""Terms summed in the rows' own precision before the subtotal moves to a float64."""


class Form(NamedTuple):
    degree: int
    differenced: int


class Sources(NamedTuple):
    """Source rows without the zeros of their multiplied columns, which one-hot data is mostly made of."""

    starts: Ints
    offsets: Ints
    """Where each value's column begins within a tile."""
    values: Floats


@compiled
def aligned(spare: Floats) -> Floats:
    """All but PADDING of the array, starting on a cache line; loads that straddle two run at half speed."""
    skip = (64 - np.int64(spare.ctypes.data) % 64) % 64 // spare.itemsize
    return spare[skip : skip + len(spare) - PADDING]


@compiled
def aligned_zeros(size: int, like: Floats) -> Floats:
    return aligned(np.zeros(size + PADDING, like.dtype))


@compiled
def as_tiles(rows: Floats, chosen: Ints) -> Floats:
    """The chosen rows as an array of (tile, column, lane), padded with zeros."""
    lanes, width = LANE_BYTES // rows.itemsize, rows.shape[1]
    count = (len(chosen) + lanes - 1) // lanes
    tiles = aligned_zeros(count * width * lanes, rows).reshape((count, width, lanes))
    for start in range(0, len(chosen), 16):  # A cache line of each column at a time.
        tile, group = tiles[start // lanes], chosen[start : start + 16]
        for column in range(width):
            for k in range(len(group)):
                tile[column, np.uint64(start % lanes + k)] = rows[np.uint64(group[k]), column]
    return tiles


@compiled
def as_sources(rows: Floats, chosen: Ints, form: Form) -> Sources:
    lanes, width = LANE_BYTES // rows.itemsize, rows.shape[1]
    starts = np.zeros(len(chosen) + 1, np.uint64)
    offsets, values = np.empty(len(chosen) * width, np.uint32), np.empty(len(chosen) * width, rows.dtype)
    size = 0
    for position, row in enumerate(chosen):
        for column in range(width):
            offsets[size], values[size] = column * lanes, rows[row, column]
            size += (rows[row, column] != 0) | (column < form.differenced) | (column == width - 1)
        starts[position + 1] = size
    return Sources(starts, offsets, values)


@inlined
def kernel_lanes(tiles: Floats, tile: int, sources: Sources, source: int, form: Form) -> Lanes:
    """The kernel between one source and each row of one tile."""
    starts, offsets, values = sources
    base = tile * tiles.shape[1] * tiles.shape[2]
    # Unsigned indices spare the inner loops numba's test for negative ones.
    first, last = starts[source], starts[source + 1] - np.uint64(1)
    middle = first + np.uint64(form.differenced)
    total = load(tiles, base + offsets[last]) + values[last]
    for entry in range(first, middle):
        difference = load(tiles, base + offsets[entry]) - values[entry]
        total = total - difference * difference
    for entry in range(middle, last):
        total = total + load(tiles, base + offsets[entry]) * values[entry]
    if form.degree == RBF:
        return exp2(total)
    power = fill(tiles, 1.0)
    for _ in range(form.degree):
        power = power * total
    return power


@compiled
def fill_block(tiles: Floats, start: int, stop: int, sources: Sources, form: Form, block: Floats) -> None:
    """block[source, target] = K(source, target), for the targets in tiles `start` to `stop`."""
    for tile in range(start, stop):
        for source in range(len(block)):
            values = kernel_lanes(tiles, tile, sources, source, form)
            store(block, source * block.shape[1] + tile * tiles.shape[2], values)


@compiled
def add_sums(tiles: Floats, start: int, stop: int, sources: Sources, weights: Floats, form: Form, sums: Floats) -> None:
    """sums[k, target] += Σ weights[source, k] · K(source, target), for the targets in those tiles."""
    lanes, (count, outputs) = tiles.shape[2], weights.shape
    subtotals = aligned_zeros(outputs * lanes, tiles)
    for tile in range(start, stop):
        for run in range(0, count, _RUN):
            for source in range(run, min(run + _RUN, count)):
                values = kernel_lanes(tiles, tile, sources, source, form)
                for output in range(outputs):
                    subtotal = load(subtotals, output * lanes) + values * weights[source, output]
                    store(subtotals, output * lanes, subtotal)
            for output in range(outputs):
                targets = sums[output, tile * lanes : (tile + 1) * lanes]
                for lane in range(len(targets)):
                    targets[lane] += subtotals[np.uint64(output * lanes + lane)]
                store(subtotals, output * lanes, fill(tiles, 0.0))


@compiled
def collapse(rows: Floats, chosen: Ints, weights: Floats) -> Floats:
    """Σ weights[i, k] · chosen row i, for each k: under a linear kernel, one source does the work of all."""
    sums = np.zeros((weights.shape[1], rows.shape[1]), rows.dtype)
    for output in range(len(sums)):
        for source, row in enumerate(chosen):
            for column in range(rows.shape[1]):
                sums[output, column] += weights[source, output] * rows[row, column]
    return sums
