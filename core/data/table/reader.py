"""Columns of text as a Dataset."""

from collections.abc import Sequence
from dataclasses import replace

from ...arrays import Floats
from ...errors import InputError
from ...io.questions import Interview
from ..conversion import converted
from ..dataset import Attribute, Dataset, Kind, Roles
from ..weights import WEIGHT_COLUMN
from .column import Column
from .inference import infer_columns


def as_dataset(
    name: str, columns: list[Column], expected: Sequence[Attribute], point_is_decimal: bool, interview: Interview
) -> Dataset:
    """`point_is_decimal` says how to take 1.234 if nothing in the file tells."""
    attributes, values = infer_columns(columns, expected, point_is_decimal, interview)
    weights = None
    if columns[0].name == WEIGHT_COLUMN and len(columns) > 1:  # One of our own exports.
        weights = read_weights(attributes.pop(0), values[:, 0])
        values = values[:, 1:]
        interview.notes.append(f"The column {WEIGHT_COLUMN} is read as the rows' weights.")
    data = Dataset.of(name, attributes, values, weights)

    outcomes = [column.name for column in columns if column.is_outcome and column.name in data.positions]
    ignored = [column.name for column in columns if column.is_ignored and column.name in data.positions]
    usable = [name for name in data.positions if name not in ignored] or [attributes[-1].name]
    outcome = outcomes[0] if outcomes else usable[-1]
    return replace(data, roles=Roles(outcome, ignored=tuple(name for name in ignored if name != outcome)))


def read_weights(attribute: Attribute, values: Floats) -> Floats:
    _, weights = converted(attribute, values, Kind.NUMERIC)
    if not (weights >= 0).all():
        raise InputError(f"The column {WEIGHT_COLUMN} has a missing or negative weight.")
    return weights
