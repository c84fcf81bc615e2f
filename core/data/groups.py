"""The one definition of rows that belong together, which splits, tuning, calibration and intervals share."""

import re
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Array, Floats, Ints
from .dataset import Attribute, Dataset
from .duplicates import compared_columns, row_hashes

_SUFFIX = re.compile(
    r"(?<=\w)[-_./: #]+[^\W\d_]*[-_ ]?\d{0,3}$"  # K07_2, K07-left, K07 visit 2
    r"|(?<=\d)[^\W\d_]+\d{0,3}$"  # K07b, K07V2
)
_FILE_TYPE = re.compile(r"(?<=\d)\.[A-Za-z]{3,4}$")

_known: WeakKeyDictionary[Dataset, Ints] = WeakKeyDictionary()


def prefix_of(label: str) -> str:
    """An id without the suffix that numbers a visit or a sample."""
    return _SUFFIX.sub("", _FILE_TYPE.sub("", label), count=1)


def prefix_codes(attribute: Attribute, values: Floats) -> Floats:
    """A number for each value's prefix, in the prefixes' order."""
    if not attribute.is_coded:
        return np.floor(values)  # 12.1 and 12.2 are visits of patient 12.
    known = ~np.isnan(values)
    used, label_of = np.unique(values[known].astype(np.intp), return_inverse=True)
    prefixes = [prefix_of(attribute.labels[code]) for code in used.tolist()]
    codes = np.full(len(values), np.nan)
    codes[known] = _numbered(np.array(prefixes, dtype=object))[label_of]
    return codes


def patient_codes(data: Dataset) -> Floats:
    """A number for each row's patient, or NaN. The data must have a patient id."""
    name = str(data.roles.patient)
    values = data.column(name)
    return prefix_codes(data.attribute(name), values) if data.roles.by_prefix else values


def has_groups(data: Dataset) -> bool:
    return bool(data.roles.patient) or data.roles.groups_duplicates


def groups_of(data: Dataset) -> Ints:
    """A number from 0 for each row's group: a patient's rows, with any copies of them. Other rows stand alone."""
    if not has_groups(data):
        return np.arange(len(data))
    if data not in _known:
        groups = _find_groups(data)
        groups.flags.writeable = False
        _known[data] = groups
    return _known[data]


def _find_groups(data: Dataset) -> Ints:
    if not data.roles.groups_duplicates:
        return _numbered(patient_codes(data))
    # Numbered by their first rows, so that the folds do not depend on the hash function.
    hashes = row_hashes(data, compared_columns(data))
    _, first_rows, copy_of = np.unique(hashes, return_index=True, return_inverse=True)
    copies = _numbered(first_rows[copy_of])
    return _merged(_numbered(patient_codes(data)), copies) if data.roles.patient else copies


def _numbered(values: Array) -> Ints:
    return np.unique(values, return_inverse=True, equal_nan=False)[1]


def _merged(patients: Ints, copies: Ints) -> Ints:
    """Two patients who share a copied row become one group."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = len(patients)
    links = coo_array((np.ones(rows), (patients, rows + copies)), shape=(2 * rows, 2 * rows))
    return _numbered(connected_components(links, directed=False)[1][patients])
