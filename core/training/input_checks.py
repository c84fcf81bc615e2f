"""Checking the rows of a later file, for testing or predicting, against the rows that were trained on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..data import Attribute, Dataset, Kind
from ..errors import counted, listed
from ..runtime import limits

Ranges = Mapping[str, tuple[float, float]]
Typical = Mapping[str, float]

_ENOUGH_FOR_A_MEDIAN = 50_000


def training_ranges(data: Dataset) -> Ranges:
    """The lowest and highest value of each numeric predictor that varies."""
    if data.is_sparse:  # A rare word's range says nothing of what is plausible.
        return {}
    ranges = {}
    for attribute in data.predictors:
        if attribute.kind is Kind.NUMERIC:
            values, _ = data.weighted_column(attribute.name)
            low = float(np.fmin.reduce(values))
            high = float(np.fmax.reduce(values))
            if low < high:
                ranges[attribute.name] = (low, high)
    return ranges


def typical_values(data: Dataset) -> Typical:
    """The median or the commonest label of each predictor. None is given for a table too wide for a form."""
    if len(data.predictors) > limits.FORM_FIELDS.most:
        return {}
    if len(data) > _ENOUGH_FOR_A_MEDIAN:
        data = data.take(np.sort(np.random.default_rng(0).choice(len(data), _ENOUGH_FOR_A_MEDIAN, replace=False)))
    typical = {}
    for attribute in data.predictors:
        values, weights = data.weighted_column(attribute.name)
        known = ~np.isnan(values)
        if not known.any():
            continue
        values = values[known]
        weights = weights[known]
        if attribute.is_coded:
            typical[attribute.name] = float(np.bincount(values.astype(np.intp), weights).argmax())
        else:
            typical[attribute.name] = float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
    return typical


def far_outside(values: Floats, low: float, high: float) -> Mask:
    margin = (high - low) / 2  # New patients often lie a little beyond the extremes of a sample.
    return (values < low - margin) | (values > high + margin)


class InputChecks(NamedTuple):
    missing: dict[str, Mask]
    """By predictor, the rows that lack it. Predictors with no such row are not listed."""
    out_of_range: dict[str, Mask]
    """Likewise, the rows that lie far outside the training range."""
    empty: Mask
    """The rows that lack every predictor. A prediction for them would describe only the average patient."""

    @classmethod
    def of(cls, data: Dataset, predictors: Sequence[Attribute], ranges: Ranges) -> InputChecks:
        # `weighted_column` does not fill in a sparse column's zeros, so it is the quicker way to look.
        with_gaps = [a.name for a in predictors if np.isnan(data.weighted_column(a.name)[0]).any()]
        missing = {name: np.isnan(data.column(name)) for name in with_gaps}
        outside = {name: far_outside(data.column(name), *ends) for name, ends in ranges.items()}
        gaps = sum(missing.values(), np.zeros(len(data), int))
        out_of_range = {name: rows for name, rows in outside.items() if rows.any()}
        return cls(missing, out_of_range, empty=gaps == len(predictors))

    def notes(self, kind: str = "") -> list[str]:
        """`kind` goes before "row", as in "test "."""
        notes = []
        if empty := int(self.empty.sum()):
            lacking = listed(list(self.missing)) if len(self.missing) == 1 else "any predictor"
            notes.append(f"No prediction is made for {counted(empty, f'{kind}row')} with no value of {lacking}.")
        if gaps := [name for name, rows in self.missing.items() if (rows & ~self.empty).any()]:
            notes.append(f"Some {kind}rows have no value of {listed(gaps)}.")
        if remote := list(self.out_of_range):
            notes.append(
                f"Some {kind}values of {listed(remote)} lie far outside those trained on. Is the unit the same?"
            )
        return notes
