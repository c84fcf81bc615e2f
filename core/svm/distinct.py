"""Merging identical rows of a class into one row with their summed cost, which changes no solution."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Floats, Ints
from ..compiled import compiled, scramble
from ..matrices import Matrix, SparseMatrix
from ..parallel import parallel_ranges


class Distinct(NamedTuple):
    """The distinct rows, ordered by a hash of their content: a shuffle that ignores the file's order."""

    rows: Ints
    """One original row for each distinct row."""
    costs: Floats
    merged_into: Ints
    """For each original row, its distinct row; -1 if it has no cost."""
    cost_before: Floats
    """For each original row, the summed cost of its copies that come earlier."""


@compiled
def _hash(bits: Array, classes: Ints, hashes: Array) -> None:
    for row in range(len(bits)):
        total = np.uint64(classes[row])
        for column in range(bits.shape[1]):
            total += scramble(column, bits[row, column] ^ (bits[row, column] >> np.uint64(32)))
        hashes[row] = scramble(1, total)


@compiled
def _merge(bits: Array, classes: Ints, costs: Floats, hashes: Array, order: Ints) -> Distinct:
    count, first = 0, -1
    rows, merged_into = np.empty(len(order), np.int64), np.full(len(order), -1)
    for row in order:
        if costs[row] > 0:
            same = first >= 0 and hashes[row] == hashes[first] and classes[row] == classes[first]
            if same:
                for column in range(bits.shape[1]):
                    same &= bits[row, column] == bits[first, column]
            if not same:
                rows[count], first, count = row, row, count + 1
            merged_into[row] = count - 1
    totals, before = np.zeros(count), np.zeros(len(order))
    for row, target in enumerate(merged_into):
        if target >= 0:
            before[row] = totals[target]
            totals[target] += costs[row]
    return Distinct(rows[:count], totals, merged_into, before)


def distinct_rows(matrix: Matrix, classes: Ints, costs: Floats) -> Distinct:
    if isinstance(matrix, SparseMatrix):  # Rows that agree in four random projections are equal, but for rounding.
        matrix = np.asarray(matrix.deviations @ np.random.default_rng(0).standard_normal((matrix.shape[1], 4)))
    bits, hashes = matrix.view(np.uint64), np.empty(len(matrix), np.uint64)
    parallel_ranges(
        lambda start, stop: _hash(bits[start:stop], classes[start:stop], hashes[start:stop]),
        len(matrix),
        work=5 * matrix.size,
    )
    return _merge(bits, classes, costs, hashes, np.argsort(hashes))
