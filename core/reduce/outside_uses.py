"""Contests that judge rows as another tool would use them, once it has dropped their weights."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..arrays.matrices import Matrix, SparseMatrix
from ..classify import Population, Predictor, Svm
from ..data import Dataset, Encoder
from .contest import Contest


class SameSettings(Contest):
    """By the SVM that the rows were chosen for."""

    def _learn(self, data: Dataset) -> Predictor:
        return super()._learn(_unweighted(data))


class OwnDefaults(Contest):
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
        return (np.asarray(super().transform(data)) - self.means) / self.spreads


class _AllStandardised(Population):
    """Standardises the 0/1 columns of labels too, which makes rare labels loud."""

    @cached_property
    def encoder(self) -> Encoder:
        encoder = Encoder.fit(self.data, self.scale)
        matrix = encoder.transform(self.data)
        if isinstance(matrix, SparseMatrix):
            return encoder
        spreads = matrix.std(axis=0)
        return _RescaledEncoder(encoder.attributes, np.where(spreads > 0, spreads, 1), matrix.mean(axis=0))
