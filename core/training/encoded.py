"""The last step of an export for another tool: the rows become the very numbers that the classifier was given.

Other tools fill and scale by the rows in the file, and reduced rows have other means and spreads than those that they
were chosen from. Encoded rows leave them nothing to decide.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..arrays.matrices import Matrix, SparseMatrix
from ..data import Attribute, Dataset, Encoder, Kind
from ..data.conversion import as_labels, read_value
from ..data.encoding import EncodedAttribute
from ..data.matching import positions_in
from ..data.names import unique_names
from ..data.storage import Storage, stored
from ..data.weights import WEIGHT_COLUMN


@dataclass(frozen=True)
class Encoding:
    """Replaces the predictors by the encoder's columns, under names that every reader of ARFF takes."""

    encoder: Encoder
    outcome: Attribute
    target: str
    """The tool that the rows are for."""
    rescaled: bool
    """Whether an earlier step has scaled the numbers."""

    @property
    def class_labels(self) -> list[str]:
        """The outcome's labels as they are written. scipy reads only those in ASCII that need no quotes."""
        labels = self.outcome.labels
        if self.target == "weka":
            return list(labels)
        plain = [re.sub(r"[^\w.<>=+-]+", "_", label, flags=re.ASCII) for label in labels]
        is_lost = any(not new.strip("_") for new in plain)
        # LIBSVM cuts a class's number down to a whole one.
        is_fraction = self.target == "libsvm" and any((read_value(label, Kind.NUMERIC) or 0) % 1 for label in labels)
        if is_lost or is_fraction:
            return [f"class{number}" for number in range(1, len(labels) + 1)]
        return unique_names(plain)

    @property
    def outcome_name(self) -> str:
        return _plain_name(self.outcome.name)

    def apply(self, data: Dataset) -> Dataset:
        """Other columns than the predictors and the outcome are dropped."""
        names = [name for encoded in self.encoder.attributes for name in self._names(encoded, data)]
        attributes = tuple(map(Attribute, unique_names(names, taken={self.outcome_name, WEIGHT_COLUMN})))
        roles = data.roles.renamed(lambda name: None)
        encoded = replace(data, attributes=attributes, storage=_storage(self.encoder.transform(data)), roles=roles)
        at = positions_in(list(data.positions), [self.outcome.name])[0]
        if at is None:
            return encoded
        outcome = self._outcome_column(data.attributes[at], data.storage.column(at))
        positive = dict(zip(self.outcome.labels, self.class_labels, strict=True)).get(data.roles.positive or "")
        encoded = encoded.with_columns([*encoded.columns_except(()), outcome])
        return encoded.with_roles(outcome=self.outcome_name, positive=positive)

    def _names(self, encoded: EncodedAttribute, data: Dataset) -> list[str]:
        if encoded.codes is not None:
            labels = data.attribute(encoded.name).labels or ("",)
            return [_plain_name(f"{encoded.name}={labels[code]}") for code in encoded.codes]
        # Under a new name, so that a tool refuses a raw test file instead of scoring nonsense on it.
        is_scaled = self.rescaled or encoded.offset != 0 or encoded.spread not in (1, np.inf)
        return [_plain_name(f"{encoded.name}_scaled" if is_scaled else encoded.name)]

    def _outcome_column(self, attribute: Attribute, values: Floats) -> tuple[Attribute, Floats]:
        """A class that the training data lacks keeps its label."""
        labels, codes = as_labels(attribute, values)
        written = self.class_labels
        places = positions_in(self.outcome.labels, labels)
        renamed = [label if at is None else written[at] for label, at in zip(labels, places, strict=True)]
        return Attribute(self.outcome_name, Kind.NOMINAL, tuple(renamed)), codes


def _plain_name(name: str) -> str:
    return re.sub(r"[^\w.<>=+-]+", "_", name) or "_"


def _storage(matrix: Matrix) -> Storage:
    if isinstance(matrix, SparseMatrix):
        return stored(SparseMatrix.about(np.zeros(matrix.shape[1]), matrix).deviations)
    return stored(matrix)
