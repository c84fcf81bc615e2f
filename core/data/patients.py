"""Recognising a patient id by its values, whatever it is called.

Rows that share a patient id are alike, while rows with neighbouring ids are strangers. A measurement is different:
rows with neighbouring values are nearly as alike as rows with the same value. So each row is compared with another
of its own group and with one of the next group.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .dataset import Attribute, Dataset, Kind
from .groups import prefix_codes

_MOST_ROWS = 20_000
_GLANCE = 200
_MOST_PAIRS = 400
_FEWEST_PAIRS = 10
_FEWEST_PATIENTS = 6
_MOST_COLUMNS = 40
"""Of a wider table, the first and last columns are tried as ids, and a spread of the columns is compared."""
_ALIKE = 0.6
_CONSTANT = 0.1
"""These two are a column's mean difference within groups, over that between neighbouring groups."""
_STANDARD_ERRORS = 4


class LikelyPatient(NamedTuple):
    name: str
    by_prefix: bool
    is_strong: bool
    """Whether the rows are near copies. Otherwise they only agree in a few columns."""
    likeness: float


def likely_patient(data: Dataset, excluded: Collection[str] = ()) -> LikelyPatient | None:
    """The column that best groups the rows as a patient id would, among those whose role the user has not set."""
    if data.is_sparse or len(data) < 2 * _FEWEST_PAIRS:
        return None
    compared = list(data.predictors[:: 1 + len(data.predictors) // _MOST_COLUMNS])
    if data.roles.outcome:
        compared.append(data.attribute(data.roles.outcome))
    candidates = _candidates(data, {data.roles.outcome, *data.roles.confirmed, *excluded})
    found = [_judge(data, name, by_prefix, codes, compared) for name, by_prefix, codes in candidates]
    # An id outranks a trait that is as constant, such as the age, by coming first in the file.
    return max(filter(None, found), key=lambda each: (each.is_strong, round(each.likeness, 2)), default=None)


def _candidates(data: Dataset, excluded: Collection[str | None]) -> Iterator[tuple[str, bool, Floats]]:
    attributes = data.attributes
    if len(attributes) > _MOST_COLUMNS:
        attributes = attributes[: _MOST_COLUMNS // 2] + attributes[-_MOST_COLUMNS // 2 :]
    for attribute in attributes:
        if attribute.kind is Kind.DATE or attribute.name in excluded:
            continue
        values = data.column(attribute.name)[:_MOST_ROWS]
        if not (values[:_GLANCE] % 1 > 0).any():
            yield attribute.name, False, values
            may_have_suffix = len(attribute.labels) >= 2 * _FEWEST_PAIRS
        else:
            may_have_suffix = _has_decimal_visits(values[:_GLANCE])
        if may_have_suffix:
            yield attribute.name, True, prefix_codes(attribute, values)


def _has_decimal_visits(values: Floats) -> bool:
    """Such as 12.1, 12.2, 13.1: each value is a first visit, or follows on from the one before."""
    tenths = np.round(np.clip(values, 0, 1e12) * 10, 6)
    is_first = tenths % 10 == 1
    return bool((is_first[1:] | (np.diff(tenths) == 1)).all() and is_first.mean() > 0.15)


def _pairs(codes: Floats) -> tuple[Ints, Ints, Ints] | None:
    """Rows, with a row of the same group and a row of the next. None unless the groups are many and small."""
    known = np.flatnonzero(~np.isnan(codes))
    sizes = np.unique(codes[known], return_counts=True)[1]
    if len(known) < 0.8 * len(codes) or len(sizes) < max(_FEWEST_PATIENTS, np.sqrt(len(known)) / 2):
        return None
    if len(known) - len(sizes) < _FEWEST_PAIRS or sizes.max() > max(len(known) / 20, 4 * np.median(sizes)):
        return None
    random = np.random.default_rng(0)
    known = random.permutation(known)
    order = known[np.argsort(codes[known], kind="stable")]
    group_of = np.repeat(np.arange(len(sizes)), sizes)
    places = random.permutation(np.flatnonzero(group_of[1:] == group_of[:-1]))[:_MOST_PAIRS]
    next_group = (group_of[places] + 1) % len(sizes)
    next_places = np.cumsum(sizes)[next_group] - 1 - random.integers(sizes[next_group])
    return order[places], order[places + 1], order[next_places]


def _judge(data: Dataset, name: str, by_prefix: bool, codes: Floats, compared: list[Attribute]) -> LikelyPatient | None:
    others = [attribute for attribute in compared if attribute.name != name]
    if not others or (pairs := _pairs(codes)) is None:
        return None
    differences = np.array([_differences(attribute, data.column(attribute.name), pairs) for attribute in others])
    is_predictor = any(attribute.name == name for attribute in data.predictors)
    if not (_is_in_runs(codes) and len(np.unique(codes)) < 0.75 * len(codes)):
        # Exact copies would make an id of any column, unless the file is plainly laid out patient by patient.
        differences = differences[:, :, differences[:, 0].any(axis=0)]
    count = differences.shape[2]
    if count < _FEWEST_PAIRS:
        return None
    within, between = differences.mean(axis=2).T
    varies = np.count_nonzero(differences[:, 1], axis=1) >= count / 10
    ratios = np.where(varies, within / np.maximum(between, 1e-300), 1)
    gains = (differences[:, 1] - differences[:, 0])[varies] / between[varies, None]
    if not gains.size or gains.mean() < _STANDARD_ERRORS * gains.std() / np.sqrt(gains.size):
        return None
    alike = np.count_nonzero(ratios < _ALIKE)
    constant = np.count_nonzero(ratios < _CONSTANT)
    fixes_outcome = others[-1].name == data.roles.outcome and ratios[-1] < _CONSTANT
    is_strong = alike >= max(3, 0.6 * np.count_nonzero(varies))
    if _is_in_runs(codes) or not is_predictor:
        is_strong = is_strong or fixes_outcome or alike >= max(2, np.count_nonzero(varies) / 2)
    if is_strong or constant >= 3:
        return LikelyPatient(name, by_prefix, bool(is_strong), float(gains.mean()))
    return None


def _is_in_runs(codes: Floats) -> bool:
    """Whether each group's rows stand together in the file, as a patient's usually do."""
    known = codes[~np.isnan(codes)]
    return bool(np.count_nonzero(np.diff(known)) < 1.05 * len(np.unique(known)))


def _differences(attribute: Attribute, values: Floats, pairs: tuple[Ints, Ints, Ints]) -> Floats:
    """Two rows: each pair's difference within its group, and from the next group. Ranks tame outliers."""
    picked = values[np.array(pairs)]
    ranks = np.searchsorted(np.sort(picked, axis=None), picked)
    differences = np.abs(ranks[1:] - ranks[0])
    return np.asarray(differences > 0 if attribute.is_coded else differences, dtype=np.float64)
