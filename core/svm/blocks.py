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
from .lanes import LANE_BYTES, SPARE_REGISTERS, Lanes, exp2, fill, load, store

RBF = -1
"""In place of a degree."""

PADDING = 16

_RUN = 48
"""Terms summed in the rows' own precision before the subtotal moves to a float64."""
_STRIP = 32
"""Columns of a tile that stay in the first-level cache beside a run's products."""


class Form(NamedTuple):
    degree: int
    differenced: int
    dense: bool
    """Whether the rows are wide and have few zeros, so that they are best multiplied as matrices."""


class Sources(NamedTuple):
    """Source rows without the zeros of their multiplied columns, which one-hot data is mostly made of."""

    starts: Ints
    offsets: Ints
    """Where each value's column begins within a tile."""
    values: Floats
    dense: Floats
    """For a dense form, the multiplied columns are here instead, in an even number of rows."""


@compiled
def aligned(spare: Floats) -> Floats:
    """All but PADDING of the array, starting on a cache line; loads that straddle two run at half speed."""
    skip = (64 - np.int64(spare.ctypes.data) % 64) % 64 // spare.itemsize
    return spare[skip : skip + len(spare) - PADDING]


@compiled
def aligned_zeros(size: int, like: Floats) -> Floats:
    return aligned(np.zeros(size + PADDING, like.dtype))


@compiled
def tiles_shape(rows: Floats, count: int) -> tuple[int, int, int]:
    """For `count` such rows: tiles, columns and lanes. Lanes beyond the last row must hold zeros."""
    lanes = LANE_BYTES // rows.itemsize
    return (count + lanes - 1) // lanes, rows.shape[1], lanes


@compiled
def fill_tiles(rows: Floats, chosen: Ints, tiles: Floats) -> None:
    lanes, width = LANE_BYTES // rows.itemsize, rows.shape[1]
    for start in range(0, len(chosen), 16):  # A cache line of each column at a time.
        tile, group = tiles[start // lanes], chosen[start : start + 16]
        for column in range(width):
            for k in range(len(group)):
                tile[column, np.uint64(start % lanes + k)] = rows[np.uint64(group[k]), column]


@compiled
def as_sources(rows: Floats, chosen: Ints, form: Form) -> Sources:
    lanes, width = LANE_BYTES // rows.itemsize, rows.shape[1]
    starts = np.zeros(len(chosen) + 1, np.uint64)
    room = len(chosen) * (form.differenced + 2 if form.dense else width)
    offsets, values = np.empty(room, np.uint32), np.empty(room, rows.dtype)
    dense = np.zeros(((len(chosen) + 1) // 2 * 2 * form.dense, width), rows.dtype)
    size = 0
    for position, row in enumerate(chosen):
        for column in range(form.differenced if form.dense else width - 1):
            offsets[size], values[size] = column * lanes, rows[row, column]
            size += (rows[row, column] != 0) | (column < form.differenced)
        for column in range(form.differenced, (width - 1) * form.dense):
            dense[position, np.uint64(column)] = rows[row, np.uint64(column)]
        offsets[size], values[size] = (width - 1) * lanes, rows[row, width - 1]
        size += 1
        starts[position + 1] = size
    return Sources(starts, offsets, values, dense)


@inlined
def _multiply_run(tiles: Floats, tile: int, dense: Floats, run: int, products: Floats) -> None:
    """The dot products of a run of dense sources with a tile. Two sources share each load if registers allow."""
    _, width, lanes = tiles.shape
    for strip in range(0, width * (len(dense) > 0), _STRIP):
        for source in range(run, min(run + _RUN, len(dense)), 1 + SPARE_REGISTERS):
            at = (source - run) * lanes
            first = load(products, at) if strip else fill(tiles, 0.0)
            second = load(products, at + lanes) if strip and SPARE_REGISTERS else fill(tiles, 0.0)
            for column in range(strip, min(strip + _STRIP, width)):
                targets = load(tiles, (tile * width + column) * lanes)
                first = first + targets * dense[np.uint64(source), np.uint64(column)]
                if SPARE_REGISTERS:
                    second = second + targets * dense[np.uint64(source + 1), np.uint64(column)]
            store(products, at, first)
            if SPARE_REGISTERS:
                store(products, at + lanes, second)


@inlined
def kernel_lanes(tiles: Floats, tile: int, sources: Sources, source: int, form: Form, products: Floats) -> Lanes:
    """The kernel between one source and each row of one tile. A dense form needs the run's `products`."""
    starts, offsets, values, _ = sources
    base = tile * tiles.shape[1] * tiles.shape[2]
    # Unsigned indices spare the inner loops numba's test for negative ones.
    first, last = starts[source], starts[source + 1] - np.uint64(1)
    middle = first + np.uint64(form.differenced)
    total = load(tiles, base + offsets[last]) + values[last]
    if form.dense:
        total = total + load(products, source % _RUN * tiles.shape[2])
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
    products = aligned_zeros(_RUN * tiles.shape[2] * form.dense, tiles)
    for tile in range(start, stop):
        for run in range(0, len(block), _RUN):
            _multiply_run(tiles, tile, sources.dense, run, products)
            for source in range(run, min(run + _RUN, len(block))):
                values = kernel_lanes(tiles, tile, sources, source, form, products)
                store(block, source * block.shape[1] + tile * tiles.shape[2], values)


@compiled
def add_sums(tiles: Floats, start: int, stop: int, sources: Sources, weights: Floats, form: Form, sums: Floats) -> None:
    """sums[k, target] += Σ weights[source, k] · K(source, target), for the targets in those tiles."""
    lanes, (count, outputs) = tiles.shape[2], weights.shape
    subtotals, products = aligned_zeros(outputs * lanes, tiles), aligned_zeros(_RUN * lanes * form.dense, tiles)
    for tile in range(start, stop):
        for run in range(0, count, _RUN):
            _multiply_run(tiles, tile, sources.dense, run, products)
            for source in range(run, min(run + _RUN, count)):
                values = kernel_lanes(tiles, tile, sources, source, form, products)
                for output in range(outputs):
                    subtotal = load(subtotals, output * lanes) + values * weights[source, output]
                    store(subtotals, output * lanes, subtotal)
            for output in range(outputs):
                targets = sums[output, tile * lanes : (tile + 1) * lanes]
                for lane in range(len(targets)):
                    targets[lane] += subtotals[np.uint64(output * lanes + lane)]
                store(subtotals, output * lanes, fill(tiles, 0.0))


@compiled
def add_rows(block: Floats, chosen: Ints, weights: Floats, sums: Floats) -> None:
    """Like `add_sums`, from a block that is at hand."""
    for position, row in enumerate(chosen):
        for target in range(len(sums)):
            sums[target] += weights[position] * block[row, target]


@compiled
def collapse(rows: Floats, chosen: Ints, weights: Floats) -> Floats:
    """Σ weights[i, k] · chosen row i, for each k: under a linear kernel, one source does the work of all."""
    sums = np.zeros((weights.shape[1], rows.shape[1]), rows.dtype)
    for output in range(len(sums)):
        for source, row in enumerate(chosen):
            for column in range(rows.shape[1]):
                sums[output, column] += weights[source, output] * rows[row, column]
    return sums
