"""Narrow RBF kernels, under which most pairs of rows are too far apart to matter.

The rows are put in the order of a cluster tree, so that a tile holds neighbours. The box around a tile then bounds a
source's kernel value with all its rows at once, and the source is skipped if that bound is below a *floor*. So a
sum is off by at most the floor times its weights' absolute total, which the solver allows for.

The order pays twice, since a working set, read on from a random start, is now a neighbourhood too.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..dgsot import Growth, Tree
from ..runtime.compiled import compiled
from ..runtime.parallel import parallel_ranges
from .blocks import add_sums, as_sources
from .layout import RBF, Form, Sources, lane_count
from .points import Points

_LEAST_ROWS = 6000
_SAMPLE_ROWS = 128
_WORTH_ORDERING = 0.6
"""The share of the kernel values that must be below the floor."""
_ROWS_PER_LEAF = 32
_GROWTH = Growth(max_children=2, k_level=0, sample=64)


def is_narrow(points: Points, floor: float) -> bool:
    """Whether enough kernel values are below the floor. The rows must be shuffled, since the first are the sample."""
    if points.form.degree != RBF or points.form.dense or len(points) < _LEAST_ROWS:
        return False
    sample = np.arange(_SAMPLE_ROWS)
    return bool(np.mean(points.block(sample, points.tiles(sample + _SAMPLE_ROWS)) < floor) > _WORTH_ORDERING)


def tree_order(points: Points) -> Ints:
    """The rows, leaf after leaf of a tree, so that those close in the order are close in space."""
    tree = Tree(_places(points.rows, points.form), growth=_GROWTH)
    while tree.grow(tree.leaves[tree.nodes.weight[tree.leaves] > 2 * _ROWS_PER_LEAF], len(points)):
        pass
    return tree.depth_first_rows()


def _places(rows: Floats, form: Form) -> Floats:
    """Coordinates in which the kernel is 2**(−squared distance)."""
    places = rows[:, :-1].astype(np.float32)
    places[:, form.differenced :] *= math.sqrt(0.5)
    return places


class BoxedTiles(NamedTuple):
    tiles: Floats
    low: Floats
    """For each tile and column, the least of its rows' places."""
    high: Floats


@dataclass(frozen=True)
class LocalPoints(Points):
    """Prepared rows in tree order, whose sums leave out the kernel values below `floor`."""

    floor: float

    def take(self, chosen: Ints) -> LocalPoints:
        return replace(self, rows=super().take(chosen).rows)

    def tiles(self, chosen: Ints | None = None) -> Any:
        places = _places(self.rows if chosen is None else self.rows[chosen], self.form)
        return BoxedTiles(super().tiles(chosen), *_boxes(places, lane_count(self.rows)))

    def add_sums(self, chosen: Ints, weights: Floats, tiles: Any, sums: Floats) -> None:
        sources = as_sources(self.rows, chosen, self.form)
        places = np.ascontiguousarray(_places(self.rows[chosen], self.form).T)
        reach = 1.001 * -math.log2(self.floor)  # With a little over, for the rounding of the places.
        parallel_ranges(
            lambda start, stop: _add_near_sums(tiles, start, stop, sources, places, weights, reach, self.form, sums),
            len(tiles.tiles),
            work=len(tiles.tiles) * 2 * places.size,
        )


@compiled
def _boxes(places: Floats, lanes: int) -> tuple[Floats, Floats]:
    shape = ((len(places) + lanes - 1) // lanes, places.shape[1])
    low = np.full(shape, np.inf, np.float32)
    high = np.full(shape, -np.inf, np.float32)
    for row in range(len(places)):
        tile = row // lanes
        for column in range(places.shape[1]):
            value = places[row, column]
            low[tile, column] = value if value < low[tile, column] else low[tile, column]
            high[tile, column] = value if value > high[tile, column] else high[tile, column]
    return low, high


@compiled
def _add_near_sums(
    boxed: BoxedTiles, start: int, stop: int, sources: Sources, places: Floats, weights: Floats, reach: float,
    form: Form, sums: Floats,
) -> None:  # fmt: skip
    """`blocks.add_sums` for the sources whose squared distance from each tile's box is within reach."""
    squares = np.empty(len(weights), np.float32)
    near = np.empty(len(weights) + 1, np.int64)
    zero = np.float32(0)
    for tile in range(start, stop):
        squares[:] = 0
        for column in range(len(places)):
            low = boxed.low[tile, column]
            high = boxed.high[tile, column]
            for source in range(len(squares)):
                below = low - places[column, source]
                above = places[column, source] - high
                outside = below if below > above else above
                outside = outside if outside > zero else zero
                squares[source] += outside * outside
        count = 0
        for source, square in enumerate(squares):
            near[count] = source
            count += 1 if square < reach else 0
        add_sums(boxed.tiles, tile, tile + 1, sources, near[:count], weights.reshape(-1, 1), form, sums.reshape(1, -1))
