"""Grouping the rows that a profile counts as the same, and choosing the row that stands for each group.

Some differences always keep two rows apart: their class, a label, a cut-off between them, a value missing from
one. Rows that agree in all of those form a *block*. Within a block, `cover.py` compares the numeric attributes.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Floats, Ints
from ..data import Attribute, Dataset, Kind
from ..runtime.parallel import parallel_map
from .cover import bins, cover
from .profile import Profile, Tolerance

_MILLISECONDS_PER_DAY = 86_400_000
_ROWS_PER_PART = 20_000


@dataclass(frozen=True, eq=False)
class Groups:
    stand_ins: Ints
    """For each row, the kept row that stands for it; a kept row stands for itself."""

    @property
    def kept(self) -> Ints:
        return np.flatnonzero(self.stand_ins == np.arange(len(self.stand_ins)))

    def deviation(self, data: Dataset, name: str) -> float:
        """The furthest that any row's value lies from its stand-in's, in the tolerance's unit."""
        values = data.column(name)
        largest = np.fmax.reduce(np.abs(values - values[self.stand_ins]), initial=0)  # fmax skips missing values.
        return float(largest) / unit_of(data.attribute(name))


class _TolerantColumn(NamedTuple):
    """An attribute whose values may differ within a group, with its tolerances as `cover.py` takes them."""

    values: Floats
    absolute: float
    share: float


def unit_of(attribute: Attribute) -> float:
    """A tolerance of 1, in stored units."""
    return _MILLISECONDS_PER_DAY if attribute.kind is Kind.DATE else 1.0


def group_rows(data: Dataset, profile: Profile, required: Ints | None = None) -> Groups:
    """Group the rows by the profile's rule. Attributes that it does not list are ignored.

    Under the guaranteed rule, the `required` rows are kept, and are the first to stand for others.
    """
    profile.check(data)
    columns = []
    keys = []
    tolerant = []
    for tolerance in profile.tolerances:
        attribute = data.attribute(tolerance.attribute)
        values = data.column(tolerance.attribute)
        columns.append(values)
        keys.append(_block_key(tolerance, attribute, values))
        if tolerance.absolute or tolerance.percent:
            tolerant.append(_TolerantColumn(values, tolerance.absolute * unit_of(attribute), tolerance.percent / 100))
    if profile.rule == "paper":  # Li and Yang group by bins alone, and do not keep the classes apart.
        return _middle_of_each_group(_combined_key([*keys, *map(_bin_numbers, tolerant)]), columns)
    return _cover_blocks(_combined_key([data.classes + 1, *keys]), tolerant, required)


def _cover_blocks(blocks: Ints, columns: list[_TolerantColumn], required: Ints | None) -> Groups:
    """The greedy cover of each block. `blocks` has a number for each row."""
    # A fixed shuffle keeps the search tree shallow on sorted files, and the result free of any seed.
    order = np.random.default_rng(0).permutation(len(blocks))
    if required is not None:
        order = order[np.argsort(~np.isin(order, required), kind="stable")]
    order = order[np.argsort(blocks[order], kind="stable")]
    blocks = blocks[order]
    values = np.empty((len(blocks), len(columns)))
    for k, column in enumerate(columns):
        # In a block, a value is missing from all rows or from none, so any number can take its place.
        values[:, k] = np.nan_to_num(column.values[order], copy=False)
    absolute = np.array([column.absolute for column in columns], np.float64)
    share = np.array([column.share for column in columns], np.float64)
    stand_ins = np.empty(len(blocks), np.intp)

    def cover_part(part: slice) -> None:
        rows = order[part]
        stand_ins[rows] = rows[cover(values[part], blocks[part], absolute, share)]

    # Blocks are independent, so parts that end where a block does can be covered side by side.
    edges = np.unique([0, *np.searchsorted(blocks, blocks[::_ROWS_PER_PART]), len(blocks)])
    parallel_map(cover_part, [slice(start, stop) for start, stop in pairwise(edges)])
    if required is not None:  # One may have joined another's group. Nothing relies on it there, so it can leave.
        stand_ins[required] = required
    return Groups(stand_ins)


def _block_key(tolerance: Tolerance, attribute: Attribute, values: Floats) -> Ints:
    """A number per row that two rows must share to be merged; 0 stands for a missing value."""
    if attribute.is_coded:
        key_of_code = np.arange(len(attribute.labels) + 1)
        for same_labels in filter(None, tolerance.same):
            codes = [attribute.code(label) + 1 for label in same_labels]
            key_of_code[codes] = codes[0]
        return key_of_code[np.nan_to_num(values + 1).astype(np.intp)]
    # With no tolerance the values must be equal, so each distinct one acts as a cut-off.
    cutoffs = np.unique(tolerance.cutoffs if tolerance.absolute or tolerance.percent else values)
    return np.where(np.isnan(values), 0, 1 + np.searchsorted(cutoffs, values, side="right"))


def _bin_numbers(column: _TolerantColumn) -> Ints:
    distinct, position = np.unique(column.values, return_inverse=True)
    return bins(distinct, float(column.absolute), column.share)[position]


def _combined_key(keys: Iterable[Ints]) -> Ints:
    """One number per row, equal for two rows just when all their keys are. The keys become its digits."""
    combined: Array = np.zeros(1, np.int64)
    bound = 1  # All of `combined` is below this.
    for key in keys:
        base = int(key.max(initial=0)) + 1
        if bound * base >= 2**62:  # Another digit could overflow, so first renumber the values that occur from 0 up.
            combined = np.unique(combined, return_inverse=True)[1]
            bound = len(key)
        combined = combined * base + key
        bound *= base
    return combined


def _middle_of_each_group(groups: Ints, columns: list[Floats]) -> Groups:
    """Let the middle row of each group stand for it, with its rows sorted by the columns in turn."""
    order = np.lexsort([*reversed(columns), groups])
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    stand_ins = np.empty(len(groups), np.intp)
    stand_ins[order] = np.repeat(order[starts + sizes // 2], sizes)
    return Groups(stand_ins)
