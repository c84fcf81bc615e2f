"""Finding rows that are exact copies, and telling accidents from rows that agree by chance."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, Floats
from .dataset import Dataset
from .text_columns import comparable_values, prose_columns

_FEWEST_ROWS = 20
_FIRST_COLUMNS = 4
"""Fine measurements often tell all rows apart, and the other columns then need no look."""
_MOST_ROWS_JUDGED = 20_000
_MOST_COLUMNS_JUDGED = 100
_TELLING_COLUMNS = 4
"""Columns are correlated, so the chance of a match is multiplied over only the few that vary most."""
_UNLIKELY = 0.01
_MOST_COPIES = 20
"""A row that occurs more often is a common case, not a slip."""
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def row_hashes(data: Dataset, names: Sequence[str]) -> Array:
    """A 64-bit number for each row. Rows that agree in these columns get the same one."""
    if data.is_sparse:
        return _sparse_hashes(data, names)
    return _hashes([comparable_values(data, name) for name in names], len(data))


def _hashes(columns: Sequence[Floats], rows: int) -> Array:
    hashes = np.zeros(rows, np.uint64)
    for values in columns:
        hashes ^= np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)  # One NaN, one zero.
        hashes ^= hashes >> np.uint64(32)
        hashes *= _ODD_MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
    return hashes


def _sparse_hashes(data: Dataset, names: Sequence[str]) -> Array:
    """A random projection, which never fills in the zeros."""
    matrix = data.storage.matrix[:, [data.index(name) for name in names]]  # type: ignore[union-attr]
    matrix.data = np.nan_to_num(matrix.data, nan=np.pi)
    return _hashes([matrix @ np.random.default_rng(0).random(len(names))], len(data))


def compared_columns(data: Dataset) -> list[str]:
    """Copies agree in the predictors and the outcome. Their identifiers may differ."""
    names = [attribute.name for attribute in data.predictors or prose_columns(data)]
    return [*names, data.roles.outcome] if data.roles.outcome else names


def count_repeats(hashes: Array) -> int:
    """How many rows repeat an earlier one."""
    ascending = np.sort(hashes)
    return int(np.count_nonzero(ascending[1:] == ascending[:-1]))


def accidental_copies(data: Dataset) -> int:
    """How many rows repeat an earlier one, or 0 if chance explains that, as it does in a few coarse columns."""
    if not data.predictors and prose_columns(data):  # Whole sentences do not agree by chance.
        return count_repeats(row_hashes(data, compared_columns(data)))
    if len(data) < _FEWEST_ROWS or data.is_sparse or len(data.predictors) < 2:
        return 0
    names = compared_columns(data)
    if not count_repeats(row_hashes(data, names[:_FIRST_COLUMNS])):
        return 0
    hashes = row_hashes(data, names)
    repeats = count_repeats(hashes)
    if not repeats:
        return 0
    step = -(-len(names) // _MOST_COLUMNS_JUDGED)
    columns = [data.column(name) for name in names[::step]]
    return repeats if _are_accidents(columns, hashes, repeats) else 0


def _are_accidents(columns: list[Floats], hashes: Array, repeats: int) -> bool:
    """Chance makes copies of rows with common values, and makes near misses too. Accidents do neither."""
    _, first_rows, sizes = np.unique(hashes, return_index=True, return_counts=True)
    copied = np.flatnonzero(sizes > 1)
    if np.average(sizes[copied] > _MOST_COPIES, weights=sizes[copied]) > 0.5:
        return False
    copied = copied[:: 1 + len(copied) // 500]
    shares = np.array([_share_of_others(values, first_rows[copied], sizes[copied]) for values in columns])
    by_variety = np.argsort(np.median(shares, axis=1), kind="stable").tolist()

    def near_misses(position: int) -> int:
        """The rows that differ from an earlier one in this column alone."""
        return count_repeats(_hashes(columns[:position] + columns[position + 1 :], len(hashes))) - repeats

    expected_twins = len(hashes) * np.sort(shares, axis=0)[:_TELLING_COLUMNS].prod(axis=0)
    if np.median(expected_twins) < _UNLIKELY:
        return near_misses(by_variety[0]) <= repeats
    # Many coarse columns, as in a questionnaire, rule out chance only together. That takes stricter proof.
    if np.median(len(hashes) * shares.prod(axis=0)) > _UNLIKELY**2:
        return False
    return sum(map(near_misses, by_variety[: 2 * _TELLING_COLUMNS])) <= repeats / 50


def _share_of_others(values: Floats, rows: Array, copies: Array) -> Floats:
    """For each of these rows, the share of all rows that have its value, with its own copies counted once."""
    step = 1 + len(values) // _MOST_ROWS_JUDGED
    ascending = np.sort(values[::step])
    matches = np.searchsorted(ascending, values[rows], "right") - np.searchsorted(ascending, values[rows], "left")
    return np.asarray(np.maximum(1, matches * step - copies + 1) / len(values))
