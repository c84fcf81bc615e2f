"""Taking rows from the top of a ranking without letting one class take all the places."""

import math

import numpy as np

from ..arrays import Ints


def rank_in_class(classes: Ints) -> Ints:
    """For each position, how many earlier ones have the same class."""
    order = np.argsort(classes, kind="stable")
    ranks = np.empty(len(classes), np.int64)
    ranks[order] = np.arange(len(classes)) - np.searchsorted(classes[order], classes[order])
    return ranks


def across_classes(classes: Ints, count: int, most_shares: float = 2) -> Ints:
    """The first `count` positions, but a class gets more than so many equal shares only if no other can use them.

    Among many classes, the one that gained all the rows would swamp the rest. By default, two are taken as they come.
    """
    most = math.ceil(most_shares * count / max(1, len(np.unique(classes))))
    return np.argsort(rank_in_class(classes) >= most, kind="stable")[:count]
