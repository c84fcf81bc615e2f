"""Weighted k-means, for the few clusters per class that the RBF network needs."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Ints

_MOST_ROUNDS = 100


def k_means(matrix: Floats, weights: Floats, count: int, random: np.random.Generator) -> Ints:
    """Each row's cluster, by Lloyd's algorithm from rows drawn at random. Duplicate rows may leave one empty."""
    centres, remaining = matrix[:0], weights.copy()
    while len(centres) < count and remaining.any():
        drawn = matrix[random.choice(len(matrix), p=remaining / remaining.sum())]
        centres = np.vstack([centres, drawn])
        remaining[(matrix == drawn).all(axis=1)] = 0

    clusters = np.full(len(matrix), -1)
    for _ in range(_MOST_ROUNDS):
        nearest = (np.square(centres).sum(axis=1) - 2 * (matrix @ centres.T)).argmin(axis=1)
        if np.array_equal(nearest, clusters):
            break
        clusters = nearest
        members = (clusters == np.arange(len(centres))[:, None]) * weights
        totals = members.sum(axis=1, keepdims=True)
        np.divide(members @ matrix, totals, out=centres, where=totals > 0)
    return clusters
