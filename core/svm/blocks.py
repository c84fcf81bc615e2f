"""The kernel routines that training, the guide and prediction share.

Overview
--------
Nearly all of an SVM's time goes into sums of the form Σ weight[z] · K(z, x): over a few *source* rows z, for
each of many *target* rows x. These routines evaluate one source against a *tile* of targets, one target in each
SIMD lane, and use each value while it is still in a register. That is quicker than reading a cached value back
from memory, so only the values of wide rows are cached (`row_cache.py`).

`reference.py` does the same in plain numpy, and is the place to start reading.

Formula
-------
`frame.py` prepares the rows so that one formula serves every kernel. For a target x and a source z,

    t = x[-1] + z[-1] + Σ x[k]·z[k] over multiplied k − Σ (x[k] − z[k])² over differenced k

and K(z, x) is 2**t for RBF, and t**degree otherwise. `expansion.py` derives this.

Memory layout
-------------
The same three rows in each layout, drawn with 4 lanes. A real tile has 16 to 128 (see `lanes.py`).

Rows, shaped (rows, columns), are what the rest of the solver holds:

             differenced     multiplied     additive term
    row a  [     a0      |  a1   0    a3  |      a4      ]
    row b  [     b0      |  0    b2   0   |      b4      ]
    row c  [     c0      |  c1   c2   0   |      c4      ]

Tiles, shaped (tiles, columns, lanes), hold the targets transposed, so that one load reads a column of all the
rows in a tile. Lanes beyond the last row hold zeros.

                  lane 0   1    2    3     offset in the tile
    column 0    [   a0     b0   c0   0  ]          0
    column 1    [   a1     0    c1   0  ]          4
    column 2    [   0      b2   c2   0  ]          8
    column 3    [   a3     0    0    0  ]         12
    column 4    [   a4     b4   c4   0  ]         16

Sources list each row's entries, leaving out the zeros of multiplied columns. An entry is a value, and the offset
of the tile's column that it meets:

    starts     0               4           7               11
    values   [ a0  a1  a3  a4 | b0  b2  b4 | c0  c1  c2  c4 ]
    offsets  [ 0   4   12  16 | 0   8   16 | 0   4   8   16 ]

So source b meets a whole tile in three loads: at offsets 0, 8 and 16.

Wide rows with few zeros (a *dense* form) gain nothing from the list. Their multiplied columns go to
`Sources.dense`, and are multiplied with the tile as a matrix, a batch of sources at a time.

Indices are often cast to `np.uint64`. numba tests a signed index for being negative, which slows an inner loop
and can keep it from being vectorised.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..runtime.compiled import compiled, compiled_twin_of, inlined
from . import reference
from .lanes import HAS_SPARE_REGISTERS, Lanes, exp2, fill, load, store
from .layout import RBF, Form, Sources, aligned_zeros, lane_count

_BATCH = 48
"""Sources whose terms are summed in the rows' own precision, before the subtotal moves to a float64."""
_STRIP = 32
"""Columns of a tile that stay in the first-level cache beside a batch's dot products."""
_SOURCES_PER_LOAD = 2 if HAS_SPARE_REGISTERS else 1
"""Dense sources that share each load from a tile."""
_ROWS_PER_COPY = 16
"""Rows that are transposed together, so that each write to a tile fills a cache line."""


@compiled_twin_of(reference.fill_tiles)
def fill_tiles(rows: Floats, chosen: Ints, tiles: Floats) -> None:
    """Copy the chosen rows into the tiles, one row to a lane. Lanes beyond the last row are left as they are."""
    lanes = lane_count(rows)
    for start in range(0, len(chosen), _ROWS_PER_COPY):
        tile = tiles[start // lanes]
        first_lane = start % lanes
        group = chosen[start : start + _ROWS_PER_COPY]
        for column in range(rows.shape[1]):
            for k in range(len(group)):
                tile[column, np.uint64(first_lane + k)] = rows[np.uint64(group[k]), column]


@compiled_twin_of(reference.as_sources)
def as_sources(rows: Floats, chosen: Ints, form: Form) -> Sources:
    """Pack the chosen rows as `Sources`."""
    lanes = lane_count(rows)
    width = rows.shape[1]
    additive = width - 1
    if form.dense:
        listed_columns = form.differenced
        dense_rows = len(chosen) + len(chosen) % 2
    else:
        listed_columns = additive
        dense_rows = 0
    starts = np.zeros(len(chosen) + 1, np.uint64)
    offsets = np.empty(len(chosen) * (listed_columns + 1), np.uint32)
    values = np.empty(len(offsets), rows.dtype)
    dense = np.zeros((dense_rows, width), rows.dtype)

    size = 0
    for source, row in enumerate(chosen):
        for column in range(listed_columns):
            # Every value is written, and a zero is overwritten by the next. That compiles to no jump, which
            # the processor would often mispredict.
            value = rows[row, column]
            offsets[size] = column * lanes
            values[size] = value
            if (value != 0) | (column < form.differenced):
                size += 1
        for column in range(listed_columns, additive):
            dense[source, np.uint64(column)] = rows[row, np.uint64(column)]
        offsets[size] = additive * lanes
        values[size] = rows[row, additive]
        size += 1
        starts[source + 1] = size
    return Sources(starts, offsets[:size], values[:size], dense)


@compiled
def _space_for_products(tiles: Floats, form: Form) -> Floats:
    """Where `_multiply_batch` writes. Only a dense form needs any."""
    return aligned_zeros(_BATCH * tiles.shape[2] if form.dense else 0, tiles)


@inlined
def _multiply_batch(tiles: Floats, tile: int, dense: Floats, batch: int, products: Floats) -> None:
    """Put in `products` the dot products of a tile with the batch of dense sources that starts at `batch`."""
    _, width, lanes = tiles.shape
    for strip in range(0, width, _STRIP):
        for source in range(batch, min(batch + _BATCH, len(dense)), _SOURCES_PER_LOAD):
            place = (source - batch) * lanes
            first = fill(tiles, 0.0)
            second = fill(tiles, 0.0)
            if strip > 0:  # Carry on from the earlier strips' sums.
                first = load(products, place)
                if HAS_SPARE_REGISTERS:
                    second = load(products, place + lanes)
            for column in range(strip, min(strip + _STRIP, width)):
                targets = load(tiles, (tile * width + column) * lanes)
                first = first + targets * dense[np.uint64(source), np.uint64(column)]
                if HAS_SPARE_REGISTERS:
                    second = second + targets * dense[np.uint64(source + 1), np.uint64(column)]
            store(products, place, first)
            if HAS_SPARE_REGISTERS:
                store(products, place + lanes, second)


@inlined
def kernel_lanes(tiles: Floats, tile: int, sources: Sources, source: int, form: Form, products: Floats) -> Lanes:
    """The kernel between one source and each row of one tile. A dense form needs its batch's `products`."""
    starts, offsets, values, _ = sources
    _, width, lanes = tiles.shape
    tile_start = tile * width * lanes
    first_differenced = starts[source]
    first_multiplied = first_differenced + np.uint64(form.differenced)
    additive = starts[source + 1] - np.uint64(1)

    total = load(tiles, tile_start + offsets[additive]) + values[additive]
    if form.dense:
        total = total + load(products, source % _BATCH * lanes)
    for entry in range(first_differenced, first_multiplied):
        difference = load(tiles, tile_start + offsets[entry]) - values[entry]
        total = total - difference * difference
    for entry in range(first_multiplied, additive):
        total = total + load(tiles, tile_start + offsets[entry]) * values[entry]
    return _kernel_of(total, form.degree, tiles)


@inlined
def _kernel_of(total: Lanes, degree: int, like: Floats) -> Lanes:
    if degree == RBF:
        return exp2(total)
    power = fill(like, 1.0)
    for _ in range(degree):
        power = power * total
    return power


@compiled_twin_of(reference.fill_block)
def fill_block(tiles: Floats, start: int, stop: int, sources: Sources, form: Form, block: Floats) -> None:
    """block[source, target] = K(source, target), for the targets in tiles `start` to `stop`."""
    lanes = tiles.shape[2]
    source_count, target_count = block.shape
    products = _space_for_products(tiles, form)
    for tile in range(start, stop):
        for batch in range(0, source_count, _BATCH):
            if form.dense:
                _multiply_batch(tiles, tile, sources.dense, batch, products)
            for source in range(batch, min(batch + _BATCH, source_count)):
                values = kernel_lanes(tiles, tile, sources, source, form, products)
                store(block, source * target_count + tile * lanes, values)


@compiled_twin_of(reference.add_sums)
def add_sums(
    tiles: Floats, start: int, stop: int, sources: Sources, used: Ints, weights: Floats, form: Form, sums: Floats
) -> None:
    """sums[k, target] += Σ weights[source, k] · K(source, target), for the targets in tiles `start` to `stop`.

    The sum is over the sources `used`. For a dense form, that must be all of them, in order.
    """
    lanes = tiles.shape[2]
    source_count = len(used)
    output_count = weights.shape[1]
    subtotals = aligned_zeros(output_count * lanes, tiles)
    products = _space_for_products(tiles, form)
    for tile in range(start, stop):
        for batch in range(0, source_count, _BATCH):
            if form.dense:
                _multiply_batch(tiles, tile, sources.dense, batch, products)
            for position in range(batch, min(batch + _BATCH, source_count)):
                source = used[position]
                values = kernel_lanes(tiles, tile, sources, source, form, products)
                for output in range(output_count):
                    subtotal = load(subtotals, output * lanes) + values * weights[source, output]
                    store(subtotals, output * lanes, subtotal)
            for output in range(output_count):
                _move_subtotal(subtotals, output * lanes, sums[output, tile * lanes : (tile + 1) * lanes])


@inlined
def _move_subtotal(subtotals: Floats, place: int, tile_sums: Floats) -> None:
    """Add the lanes at a place to a tile's sums, and clear them. The last tile has no sums for its padding."""
    for lane in range(len(tile_sums)):
        tile_sums[lane] += subtotals[np.uint64(place + lane)]
    store(subtotals, place, fill(subtotals, 0.0))


@compiled_twin_of(reference.add_filled_sums)
def add_filled_sums(tiles: Floats, start: int, stop: int, rows: Floats, weights: Floats, sums: Floats) -> None:
    """`add_sums` for one RBF sum, over an even number of source `rows` that have no differenced columns.

    With few zeros to skip, loading the tile is what takes the time. So two sources share each load.
    """
    _, width, lanes = tiles.shape
    additive = np.uint64(width - 1)
    subtotal = aligned_zeros(lanes, tiles)
    for tile in range(start, stop):
        tile_start = tile * width * lanes
        for batch in range(0, len(rows), _BATCH):
            for source in range(batch, min(batch + _BATCH, len(rows)), 2):
                one = np.uint64(source)
                other = np.uint64(source + 1)
                targets = load(tiles, tile_start + (width - 1) * lanes)
                first = targets + rows[one, additive]
                second = targets + rows[other, additive]
                for column in range(width - 1):
                    targets = load(tiles, tile_start + column * lanes)
                    first = first + targets * rows[one, np.uint64(column)]
                    second = second + targets * rows[other, np.uint64(column)]
                store(subtotal, 0, load(subtotal, 0) + exp2(first) * weights[one] + exp2(second) * weights[other])
            _move_subtotal(subtotal, 0, sums[tile * lanes : (tile + 1) * lanes])


@compiled_twin_of(reference.finish_kernel)
def finish_kernel(values: Floats, degree: int) -> None:
    """Turn whole tiles of the formula's t into kernel values, in place."""
    for start in range(0, len(values), lane_count(values)):
        store(values, start, _kernel_of(load(values, start), degree, values))


@compiled
def weighted_row_sums(rows: Floats, chosen: Ints, weights: Floats) -> Floats:
    """weights.T @ rows[chosen], without copying the rows."""
    sums = np.zeros((weights.shape[1], rows.shape[1]), rows.dtype)
    for output in range(len(sums)):
        for source, row in enumerate(chosen):
            for column in range(rows.shape[1]):
                sums[output, column] += weights[source, output] * rows[row, column]
    return sums
