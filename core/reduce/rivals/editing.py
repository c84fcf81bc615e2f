"""Methods that remove the rows which their neighbours contradict. imbalanced-learn does the work."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ...algorithm import option
from ...arrays import Floats, Ints, Mask
from ...runtime.parallel import serial_blas, serial_openmp
from ...runtime.timing import one_off
from .base import NeighbourReducer

Spare = Literal["none", "rarest"]

_SAMPLING_STRATEGIES = {"none": "all", "rarest": "not minority"}
"""In imbalanced-learn's terms, the classes that may lose rows."""


def neighbours_option() -> Any:
    return option(3, "Neighbours", "How many nearest rows vote on a row's class.", least=1, most=100)


def wilson_editing(points: Floats, classes: Ints, neighbours: int, spare: Spare = "none") -> Mask:
    """The rows whose class wins the vote of their nearest neighbours."""
    with one_off:
        from imblearn.under_sampling import EditedNearestNeighbours

    sampler = EditedNearestNeighbours(n_neighbors=min(neighbours, len(points) - 1), kind_sel="mode")
    return _kept_by(sampler, points, classes, spare)


def _kept_by(sampler: Any, points: Floats, classes: Ints, spare: Spare) -> Mask:
    if classes.min() == classes.max():  # A sample taken for the forecast may have one class only.
        return np.ones(len(points), np.bool_)
    with serial_blas(), serial_openmp():
        sampler.set_params(sampling_strategy=_SAMPLING_STRATEGIES[spare]).fit_resample(points, classes)
    return np.isin(np.arange(len(points)), sampler.sample_indices_)


@dataclass(kw_only=True)
class _EditingReducer(NeighbourReducer):
    spare: Spare = option("none", "Spare a class", "rarest removes no row of the rarest class.")


@dataclass(kw_only=True)
class Enn(_EditingReducer):
    """Removes each row that its nearest neighbours outvote (Wilson's editing). It cleans more than it shrinks."""

    name = "enn"
    title = "Edited nearest neighbours"

    neighbours: int = neighbours_option()

    def _select(self, points: Floats, classes: Ints, random: np.random.Generator) -> Mask:
        return wilson_editing(points, classes, self.neighbours, self.spare)


@dataclass(kw_only=True)
class Tomek(_EditingReducer):
    """Removes pairs of rows of different classes that are nearest to each other. It cleans more than it shrinks."""

    name = "tomek"
    title = "Tomek links"

    def _select(self, points: Floats, classes: Ints, random: np.random.Generator) -> Mask:
        with one_off:
            from imblearn.under_sampling import TomekLinks

        return _kept_by(TomekLinks(), points, classes, self.spare)
