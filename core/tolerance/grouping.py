"""Who stands for whom under a profile."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Array, Floats, Ints
from ..data import Attribute, Dataset, Kind
from ..errors import InputError
from ..parallel import parallel_map
from .cover import bins, cover
from .profile import Profile, Tolerance

_DAY = 86_400_000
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
        return float(np.fmax.reduce(np.abs(values - values[self.stand_ins]), initial=0)) / unit_of(data.attribute(name))


def unit_of(attribute: Attribute) -> float:
    """A tolerance of 1, in stored units."""
    return _DAY if attribute.kind is Kind.DATE else 1.0


def group_rows(data: Dataset, profile: Profile) -> Groups:
    if not profile.tolerances:
        raise InputError("The profile lists no attributes, so every row would count as the same. Choose some.")
    chosen = [(tolerance, tolerance.check(data), data.column(tolerance.attribute)) for tolerance in profile.tolerances]
    walls = [_walls(*parts) for parts in chosen]
    amounts = [
        (values, tolerance.absolute * unit_of(attribute), tolerance.percent / 100)
        for tolerance, attribute, values in chosen
        if tolerance.absolute or tolerance.percent
    ]
    if profile.rule == "paper":
        return _middle_of_each_bin(
            _joined([*walls, *(_binned(*parts) for parts in amounts)]), [v for _, _, v in chosen]
        )
    blocks = _joined([data.classes + 1, *walls])
    # A fixed shuffle keeps the search tree shallow on sorted files, and the result free of any seed.
    order = np.random.default_rng(0).permutation(len(data))
    order = order[np.argsort(blocks[order], kind="stable")]
    values = np.empty((len(data), len(amounts)))
    for target, (column, _, _) in zip(values.T, amounts, strict=True):
        target[:] = np.nan_to_num(column[order], copy=False)
    absolute, share = (np.array([amount[part] for amount in amounts], np.float64) for part in (1, 2))
    stand_ins = np.empty(len(data), np.intp)
    blocks = blocks[order]

    def cover_part(part: slice) -> None:
        stand_ins[order[part]] = order[part][cover(values[part], blocks[part], absolute, share)]

    # Blocks are independent, so parts that end where a block does can be covered side by side.
    edges = np.unique([0, *np.searchsorted(blocks, blocks[::_ROWS_PER_PART]), len(blocks)])
    parallel_map(cover_part, [slice(start, stop) for start, stop in pairwise(edges)])
    return Groups(stand_ins)


def _walls(tolerance: Tolerance, attribute: Attribute, values: Floats) -> Ints:
    """A number per row that two rows must share to be merged; 0 stands for a missing value."""
    if attribute.is_coded:
        merged = np.arange(len(attribute.labels) + 1)
        for labels in filter(None, tolerance.same):
            codes = [attribute.code(label) + 1 for label in labels]
            merged[codes] = codes[0]
        return merged[np.nan_to_num(values + 1).astype(np.intp)]
    edges = np.unique(tolerance.cutoffs if tolerance.absolute or tolerance.percent else values)
    return np.where(np.isnan(values), 0, 1 + np.searchsorted(edges, values, side="right"))


def _binned(values: Floats, absolute: float, share: float) -> Ints:
    distinct, place = np.unique(values, return_inverse=True)
    return bins(distinct, float(absolute), share)[place]


def _joined(keys: Iterable[Ints]) -> Ints:
    """One number per row, equal for two rows just when all their keys are."""
    joined: Array = np.zeros(1, np.int64)
    span = 1
    for key in keys:
        size = int(key.max(initial=0)) + 1
        if span * size >= 2**62:
            joined, span = np.unique(joined, return_inverse=True)[1], len(key)
        joined, span = joined * size + key, span * size
    return joined


def _middle_of_each_bin(groups: Ints, columns: list[Floats]) -> Groups:
    order = np.lexsort([*reversed(columns), groups])
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    stand_ins = np.empty(len(groups), np.intp)
    stand_ins[order] = np.repeat(order[starts + sizes // 2], sizes)
    return Groups(stand_ins)
