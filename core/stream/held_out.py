"""Keeping the test rows, their patients' other rows and their copies out of every later pass."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Ints, Mask
from ..data import Dataset
from ..data.conversion import as_labels, recoded
from ..data.duplicates import compared_columns, row_hashes
from ..data.groups import prefix_of


@dataclass(frozen=True, eq=False)
class Exclusion:
    """The test rows, in terms that mean the same in every piece."""

    row_ids: Ints
    patients: frozenset[str]
    hashes: Array | None
    """Of the rows' values, if copies belong together."""

    @classmethod
    def for_test(cls, test: Dataset) -> Exclusion:
        patients, codes = _patients(test)
        present = np.unique(codes[~np.isnan(codes)]).astype(np.intp)
        hashes = row_hashes(test, compared_columns(test)) if test.roles.groups_duplicates else None
        return cls(test.row_ids, frozenset(patients[code] for code in present.tolist()), hashes)

    def of(self, data: Dataset) -> Mask:
        """Which of these rows must not be learned from."""
        patients, codes = _patients(data)
        excluded = np.isin(data.row_ids, self.row_ids)
        excluded |= recoded(codes, [patient in self.patients for patient in patients]) == 1
        if self.hashes is not None:
            excluded |= np.isin(row_hashes(data, compared_columns(data)), self.hashes)
        return excluded


def _patients(data: Dataset) -> tuple[list[str], Array]:
    """The patients' ids as text, and for each row an index into them, or NaN."""
    name = data.roles.patient
    if name is None:
        return [], np.full(len(data), np.nan)
    labels, codes = as_labels(data.attribute(name), data.column(name))
    return list(map(prefix_of, labels) if data.roles.by_prefix else labels), codes
