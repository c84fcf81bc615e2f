"""Clustering each class, as imbalanced-learn's `ClusterCentroids` does, but with row weights and valid labels."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...runtime.parallel import serial_blas, serial_openmp
from ...runtime.timing import one_off
from ..base import Reduction, Task
from ..budget import share_out
from ..representatives import GroupingReducer
from .base import points_of
from .forecast import announce_or_refuse, max_minutes_option


@dataclass(kw_only=True)
class KMeans(GroupingReducer):
    """Clusters each class by k-means, and keeps a row for each cluster."""

    name = "kmeans"
    title = "k-means"

    max_minutes: float = max_minutes_option()

    def _shrink(self, task: Task, budget: int) -> Reduction:
        data = task.data
        points = points_of(task)

        def cluster(rows: Ints) -> Ints:
            cluster_count = budget * len(rows) // len(data)
            return _clusters(points[rows], data.classes[rows], data.weights[rows], cluster_count, task.seed)

        announce_or_refuse(self.name, cluster, len(data), self.max_minutes)
        groups = cluster(np.arange(len(data)))
        first_members = np.unique(groups, return_index=True)[1]
        return self._represent(task, groups, data.classes[first_members])


def _clusters(points: Floats, classes: Ints, weights: Floats, count: int, seed: int) -> Ints:
    """Each row's cluster, numbered without gaps. The classes share `count` clusters by their weight."""
    with one_off:
        from sklearn import cluster

    shares = share_out(count, np.bincount(classes, weights).astype(np.float64), np.bincount(classes))
    groups = np.empty(len(points), np.intp)
    for code in np.flatnonzero(shares):
        members = np.flatnonzero(classes == code)
        # Copies become one heavier point, because there can be no more clusters than distinct points.
        distinct, copy_of = np.unique(points[members], axis=0, return_inverse=True)
        labels = np.arange(len(distinct))
        if shares[code] < len(distinct):
            k_means = cluster.KMeans(shares[code], n_init=1, random_state=seed)
            with serial_blas(), serial_openmp():
                labels = k_means.fit_predict(distinct, sample_weight=np.bincount(copy_of.ravel(), weights[members]))
        groups[members] = shares[:code].sum() + labels[copy_of.ravel()]
    return np.unique(groups, return_inverse=True)[1]
