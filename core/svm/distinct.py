"""Merging identical rows of a class into one row with their summed cost, which changes no solution."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Floats, Ints
from ..arrays.matrices import Matrix, SparseMatrix
from ..runtime.compiled import compiled, inlined, scramble
from ..runtime.parallel import parallel_ranges

_PROJECTIONS = 4
"""Sparse rows that agree in this many random projections are taken as equal. They can differ by rounding only."""


class Distinct(NamedTuple):
    """The distinct rows, ordered by a hash of their content: a shuffle that ignores the file's order."""

    rows: Ints
    """One original row for each distinct row."""
    costs: Floats
    """For each distinct row, the summed cost of its copies."""
    merged_into: Ints
    """For each original row, its distinct row; -1 if it has no cost."""
    cost_before: Floats
    """For each original row, the summed cost of its copies that come earlier."""


@compiled
def _hash_rows(bits: Array, classes: Ints, hashes: Array) -> None:
    for row in range(len(bits)):
        total = np.uint64(classes[row])
        for column in range(bits.shape[1]):
            # Round numbers differ only in their high bits, so those are folded into the low ones first.
            value = bits[row, column]
            total += scramble(column, value ^ (value >> np.uint64(32)))
        hashes[row] = scramble(1, total)


@inlined
def _are_copies(bits: Array, classes: Ints, hashes: Array, row: int, other: int) -> bool:
    if hashes[row] != hashes[other] or classes[row] != classes[other]:
        return False
    for column in range(bits.shape[1]):  # noqa: SIM110  (numba cannot compile `all` of a generator)
        if bits[row, column] != bits[other, column]:
            return False
    return True


@compiled
def _merge(bits: Array, classes: Ints, costs: Floats, hashes: Array, order: Ints) -> Distinct:
    """`order` sorts the hashes, which puts copies next to each other."""
    rows = np.empty(len(order), np.int64)
    merged_into = np.full(len(order), -1)
    count = 0
    for row in order:
        if costs[row] > 0:
            if count == 0 or not _are_copies(bits, classes, hashes, row, rows[count - 1]):
                rows[count] = row
                count += 1
            merged_into[row] = count - 1

    totals = np.zeros(count)
    cost_before = np.zeros(len(order))
    for row, distinct in enumerate(merged_into):
        if distinct >= 0:
            cost_before[row] = totals[distinct]
            totals[distinct] += costs[row]
    return Distinct(rows[:count], totals, merged_into, cost_before)


def distinct_rows(matrix: Matrix, classes: Ints, costs: Floats) -> Distinct:
    """Merge the copies among float64 rows, and drop the rows of no cost."""
    if isinstance(matrix, SparseMatrix):
        directions = np.random.default_rng(0).standard_normal((matrix.shape[1], _PROJECTIONS))
        matrix = np.asarray(matrix.deviations @ directions)
    bits = matrix.view(np.uint64)
    hashes = np.empty(len(matrix), np.uint64)
    parallel_ranges(
        lambda start, stop: _hash_rows(bits[start:stop], classes[start:stop], hashes[start:stop]),
        len(matrix),
        work=5 * matrix.size,
    )
    return _merge(bits, classes, costs, hashes, np.argsort(hashes))
