"""The types and sizes of the kernel routines' arrays. `blocks.py` has a picture of them."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..runtime.compiled import compiled
from .lanes import LANE_BYTES

RBF = -1
"""Stands for the RBF kernel where a polynomial's degree is expected."""

ALIGNMENT_SLACK = 16
"""The extra values to allocate for an array that goes through `aligned`."""

_CACHE_LINE_BYTES = 64


class Form(NamedTuple):
    """How to compute the kernel from prepared rows."""

    degree: int
    """The polynomial's degree, 1 for a linear kernel, or `RBF`."""
    differenced: int
    """How many of the first columns are subtracted and squared, rather than multiplied."""
    dense: bool
    """Whether the rows are wide and have few zeros, so that they are best multiplied as matrices."""


class Sources(NamedTuple):
    """Source rows without the zeros of their multiplied columns, which one-hot data is mostly made of."""

    starts: Ints
    """The entries of source s are those from `starts[s]` up to `starts[s + 1]`."""
    offsets: Ints
    """For each entry, where its column begins within a tile: column × lanes."""
    values: Floats
    dense: Floats
    """For a dense form, the multiplied columns are here instead, padded to an even number of rows."""


@compiled
def aligned(buffer: Floats) -> Floats:
    """All but ALIGNMENT_SLACK of the buffer, starting on a cache line. Loads that straddle two run at half speed."""
    bytes_to_next_line = -np.int64(buffer.ctypes.data) % _CACHE_LINE_BYTES
    start = bytes_to_next_line // buffer.itemsize
    return buffer[start : start + len(buffer) - ALIGNMENT_SLACK]


@compiled
def aligned_zeros(size: int, like: Floats) -> Floats:
    """Zeros in the precision of the array `like`, starting on a cache line."""
    return aligned(np.zeros(size + ALIGNMENT_SLACK, like.dtype))


@compiled
def lane_count(like: Floats) -> int:
    """The rows in a tile, in the precision of this array."""
    return LANE_BYTES // like.itemsize


@compiled
def tile_count(like: Floats, row_count: int) -> int:
    """The tiles that this many rows need, in the precision of the array `like`."""
    lanes = lane_count(like)
    return (row_count + lanes - 1) // lanes
