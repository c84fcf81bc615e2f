"""Putting a later file's percentages on the scale that a model was trained on: 6.5, or 0.065."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data import Attribute, Dataset
from ..data.matching import column_positions
from ..data.units import fractions
from ..errors import quoted
from ..preprocess import Edit
from ..preprocess.history import original_name
from .input_checks import Ranges

_HALFWAY = 10
"""The two scales differ 100-fold, so values are nearer the other scale once they are 10-fold off."""


def on_training_scale(
    data: Dataset, predictors: Sequence[Attribute], ranges: Ranges, edits: Sequence[Edit] = (),
    sample: Dataset | None = None,
) -> tuple[Dataset, list[str]]:  # fmt: skip
    """The data, still before its edits, and notes.

    A predictor that was trained on with no unit may have been a fraction, as every workbook's percentage was in
    PareLab 0.1. Its training range tells, beside the values of the file's `sample` if the data is only a piece.
    """
    notes = []
    names = [original_name(predictor.name, edits) for predictor in predictors]
    for predictor, at in zip(predictors, column_positions(list(data.positions), names), strict=True):
        if at is None or predictor.is_coded or data.attributes[at].is_coded:
            continue
        here = data.attributes[at]
        if {here.unit, predictor.unit} != {"%", ""}:
            continue
        name = quoted(predictor.name)
        if predictor.name not in ranges:
            if here.unit:
                notes.append(f"{name} is a percentage here. If 6.5% was 0.065 in training, use --percent fraction.")
            continue
        sizes = np.abs((sample if sample and here.name in sample.positions else data).column(here.name))
        sizes = sizes[sizes > 0]
        if not len(sizes):
            continue
        low, high = ranges[predictor.name]
        trained_size = (abs(low) + abs(high)) / 2
        # Training values that never pass 1 may be fractions of any size, so any larger percentage tells.
        largest_plausible = 1 if max(-low, high) <= 1 else _HALFWAY * trained_size
        if here.unit and np.quantile(sizes, 0.75) > largest_plausible:
            data = data.changed([here.name], lambda old, values: (replace(old, unit=""), fractions(values)))
            notes.append(f"{name} was a fraction in training, so a percentage such as 6.5% is read as 0.065.")
        elif not here.unit and sizes.max() <= 1 and sizes.max() < trained_size / _HALFWAY:
            notes.append(f"{name} was a percentage in training, but looks like a fraction here. Is the unit the same?")
    return data, notes
