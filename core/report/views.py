"""Results cut down to what a plot needs, so that little has to travel to the window."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..arrays.matrices import Matrix
from ..data import Dataset
from ..evaluate import Recipe, prepare
from ..preprocess.pca import Components
from ..preprocess.ranking import Rank, rank_attributes
from ..progress import stage
from ..reduce import Reduction
from ..reduce.base import Trace
from ..runtime.parallel import cache_sized
from ..training.pipeline import TrainingSet

_MOST_COMPONENTS = 40
_MOST_POINTS = 20_000


@dataclass(frozen=True, eq=False)
class Cloud:
    """Rows in the plane of two components."""

    points: Floats
    classes: Ints

    @classmethod
    def of(cls, data: Dataset, plane: Components) -> Cloud:
        data = _sample(data)
        classes = data.classes if data.has_classes else np.zeros(len(data), np.intp)
        return cls(_in_plane(plane, plane.encoder.transform(data)), classes)


def _sample(data: Dataset) -> Dataset:
    if len(data) <= _MOST_POINTS:
        return data
    rows = np.random.default_rng(0).choice(len(data), _MOST_POINTS, replace=False)
    return data.take(np.sort(rows))


def _in_plane(components: Components, matrix: Matrix) -> Floats:
    """Scores on the first two components. If there is only one, the second is 0."""
    points = replace(components, axes=components.axes[:2]).project(matrix)
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])


@dataclass(frozen=True, eq=False)
class PcaView:
    """What the PCA page shows."""

    components: Components
    ranks: list[Rank]
    cloud: Cloud


def pca_view(data: Dataset) -> PcaView:
    components = Components.fit(data, _MOST_COMPONENTS)
    return PcaView(components, rank_attributes(data, components), Cloud.of(data, components))


@dataclass(frozen=True, eq=False)
class ReductionView:
    """What the Reduce tab shows."""

    reduction: Reduction
    seconds: float
    before: Cloud
    after: Cloud
    choices: tuple[str, ...]
    trace: Trace | None
    """With its vectors in the clouds' plane."""
    motion: tuple[Cloud, ...]
    """The same rows at each stage of their way, if the reducer moved them."""


def _trace_in_plane(trace: Trace, plane: Components) -> Trace:
    assert trace.as_rows is not None
    # In batches, because all the nodes of a tree on wide data may not fit in memory as encoded rows.
    batches = cache_sized(len(trace.vectors), len(plane.centre))
    points = [_in_plane(plane, trace.as_rows(trace.vectors[batch])) for batch in batches]
    return replace(trace, vectors=np.vstack(points), as_rows=None)


def reduction_view(data: Dataset, recipe: Recipe) -> ReductionView:
    with stage("Reducing", 0, 0.9):
        prepared = prepare(data, recipe)
    return view_of(prepared)


def view_of(prepared: TrainingSet) -> ReductionView:
    reduction = prepared.reduction
    task = prepared.task
    plane = Components.fit(_sample(task.data), most=2, encoder=task.population.encoder)
    return ReductionView(
        reduction=replace(reduction, trace=None, motion=()),
        seconds=prepared.seconds,
        before=Cloud.of(task.data, plane),
        after=Cloud.of(reduction.data, plane),
        choices=prepared.choices,
        trace=_trace_in_plane(reduction.trace, plane) if reduction.trace else None,
        motion=tuple(Cloud.of(rows, plane) for rows in reduction.motion),
    )
