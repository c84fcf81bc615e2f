"""A random sample of each class, drawn in one pass without knowing how many rows will come.

Every row gets a random key, and each class keeps its rows with the lowest keys. That is a uniform sample whatever
the order of the file. The classes share the room equally, and what a rare one cannot use goes to the others. So
a rare class is held whole, even if it turns up only at the end.

A class's *bar* is the lowest key that it has turned away. Bars only fall, so a worker that is told an earlier bar
can drop most of its rows unsent, and the sample is the same however old that bar is.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..data import Attribute, Dataset
from ..data.pieces.labels import joined, relabelled, without_unused_text
from .held_out import Exclusion
from .large_file import LargeFile

_SLACK = 1.3
"""Rows are let in until there are so many times as many as there is room for, and are then thinned at once."""


class Sample(NamedTuple):
    """Rows with an outcome, in the file's order and with their own weights, and what they were drawn from."""

    rows: Dataset
    counts: Ints
    """The rows of each class in the file."""
    totals: Floats
    """Their weight."""
    unused: int
    """The rows without an outcome or a weight."""


class _Offer(NamedTuple):
    """What goes with the rows that a piece offers."""

    keys: Floats
    counts: Ints
    totals: Floats
    labels: tuple[str, ...]
    unused: int


@dataclass(frozen=True, eq=False)
class Draw:
    """The job that gives a piece's rows their keys, and offers those below the bar."""

    seed: int
    excluded: Exclusion | None = None

    def __call__(self, data: Dataset, number: int, bars: Mapping[str, float]) -> tuple[Dataset, _Offer]:
        labels = data.outcome.labels
        keys = np.random.default_rng([self.seed, number]).random(len(data))
        usable = (data.classes >= 0) & (data.weights > 0)
        unused = len(data) - int(np.count_nonzero(usable))
        if self.excluded:
            usable &= ~self.excluded.of(data)
        counts = np.bincount(data.classes[usable], minlength=len(labels))
        totals = np.bincount(data.classes[usable], data.weights[usable], len(labels)).astype(np.float64)

        bar_of = np.array([*(bars.get(label, np.inf) for label in labels), 0])[data.classes]
        rows = np.flatnonzero(usable & (keys <= bar_of))
        return data.take(rows), _Offer(keys[rows], counts, totals, labels, unused)


def equal_shares(room: int, counts: Ints) -> Ints:
    """The same for every class, as high as the room allows, but no more than a class has."""
    ascending = np.sort(counts)
    taken_by_smaller = np.cumsum(ascending) - ascending
    levels = (room - taken_by_smaller) // np.arange(len(counts), 0, -1)
    return np.minimum(counts, max(1, int(levels.max())))


def drawn(file: LargeFile, title: str, draw: Draw, room: int, shares: Ints | None = None) -> Sample | None:
    """One pass. The classes get equal shares of the room, unless a later pass gives others. None if there is no row."""
    reservoir = _Reservoir(room, shares)
    for rows, offer in file.scan(title, draw, reservoir.bars):
        reservoir.add(rows, offer)
    return reservoir.sample(file)


class _Reservoir:
    def __init__(self, room: int, shares: Ints | None) -> None:
        self._room = room
        self._shares = shares
        self._labels: tuple[str, ...] = ()
        self._counts: Ints = np.zeros(0, np.int64)
        self._totals: Floats = np.zeros(0)
        self._bars: Floats = np.zeros(0)
        self._unused = 0
        self._parts: list[tuple[Dataset, Floats]] = []
        """Rows, with their keys."""

    def bars(self) -> dict[str, float]:
        return dict(zip(self._labels, self._bars.tolist(), strict=True))

    def add(self, rows: Dataset, offer: _Offer) -> None:
        self._labels = rows.outcome.labels  # They only grow, at the end.
        new = (0, len(self._labels) - len(self._counts))
        self._counts = np.pad(self._counts, new)
        self._totals = np.pad(self._totals, new)
        self._bars = np.pad(self._bars, new, constant_values=np.inf)
        places = places_among(self._labels, offer.labels)
        np.add.at(self._counts, places, offer.counts)
        np.add.at(self._totals, places, offer.totals)
        self._unused += offer.unused
        self._parts.append((rows, offer.keys))
        if sum(len(keys) for _, keys in self._parts) > _SLACK * self._room:
            self._thin()

    def _thin(self) -> None:
        classes = np.concatenate([rows.classes for rows, _ in self._parts])
        keys = np.concatenate([keys for _, keys in self._parts])
        shares = equal_shares(self._room, self._counts) if self._shares is None else self._shares
        for code, share in enumerate(shares):
            own = keys[classes == code]
            if len(own) > share:
                self._bars[code] = min(self._bars[code], np.partition(own, share)[share])
        for at, (rows, keys) in enumerate(self._parts):
            kept = np.flatnonzero(keys < self._bars[rows.classes])
            if len(kept) < len(rows):
                self._parts[at] = (without_unused_text(rows.take(kept)), keys[kept])
        self._parts = [part for part in self._parts if len(part[1])]

    def sample(self, file: LargeFile) -> Sample | None:
        if not self._counts.any():
            return None
        self._thin()
        rows = file.completed(joined([rows for rows, _ in self._parts]))
        order = places_among(self._labels, rows.outcome.labels)
        return Sample(rows, self._counts[order], self._totals[order], self._unused)


def places_among(known: tuple[str, ...], labels: tuple[str, ...]) -> Ints:
    """Where each label stands in `known`, as it is or else in another spelling."""
    codes = np.arange(len(labels), dtype=np.float64)
    return relabelled(Attribute("", labels=known), Attribute("", labels=labels), codes, exact=False)[1].astype(np.intp)
