"""Contests that judge rows as another tool would use them, once it has dropped their weights."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..arrays.matrices import Matrix, SparseMatrix, dense
from ..classify import Population, Predictor, Svm
from ..data import Dataset, Encoder
from .base import Reduction, Task
from .contest import Contest


def outside_uses(task: Task, sample: Reduction, weighted: bool) -> list[Contest]:
    """Those that differ from the task's own use of the rows."""
    uses: list[Contest] = []
    if not isinstance(task.matrix, SparseMatrix):  # Nobody standardises word counts.
        uses.append(_OwnDefaults(task, sample))
    if weighted:
        uses.append(_SameSettings(task, sample))
    return uses


class _SameSettings(Contest):
    """By the SVM that the rows were chosen for."""

    def _learn(self, data: Dataset) -> Predictor:
        return super()._learn(_unweighted(data))


class _OwnDefaults(Contest):
    """By scikit-learn's StandardScaler and SVC(), fitted on the kept rows alone."""

    def _learn(self, data: Dataset) -> Predictor:
        rows = _unweighted(data)
        return Svm().plain().fit(rows, _AllStandardised(rows, "standard"), self.task.seed).predictor


def _unweighted(data: Dataset) -> Dataset:
    return replace(data, weights=np.ones(len(data)))


@dataclass(frozen=True)
class _RescaledEncoder(Encoder):
    spreads: Floats
    means: Floats

    def transform(self, data: Dataset) -> Matrix:
        return np.asarray((dense(super().transform(data)) - self.means) / self.spreads)


class _AllStandardised(Population):
    """Standardises the 0/1 columns of labels too, which makes rare labels loud."""

    @cached_property
    def encoder(self) -> Encoder:
        encoder = Encoder.fit(self.data, self.scale)
        matrix = dense(encoder.transform(self.data))
        spreads = matrix.std(axis=0)
        return _RescaledEncoder(encoder.attributes, np.where(spreads > 0, spreads, 1), matrix.mean(axis=0))
