"""The encoding that reduced rows were tested in, as the JSON that travels with them.

    {"scale": "standard", "gamma": 0.25, "columns": {
        "age": [52.1, 52.1, 13.4],                     a number's fill, offset and spread
        "sex": {"fill": "F", "columns": ["M"]}}}       the commonest label, and the labels that have a 0/1 column

Labels go by their text, so that the frame outlasts a change of their order.
"""

import json
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from .dataset import Attribute, Dataset, Kind
from .encoding import EncodedAttribute, Encoder, Scale

MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
"""What reading JSON of an unexpected shape can raise."""


@dataclass(frozen=True)
class Frame:
    """How all the training rows were filled and scaled, before they were reduced."""

    scale: Scale
    gamma: float
    """What gamma="scale" meant for them."""
    columns: Mapping[str, EncodedAttribute]

    @classmethod
    def of(cls, data: Dataset) -> Frame | None:
        """The table's frame, as far as it still fits the predictors. None if it has none, or a damaged one."""
        with suppress(*MALFORMED):
            fields = json.loads(data.frame)
            gamma = float(fields["gamma"])
            if fields["scale"] in get_args(Scale) and 0 < gamma < math.inf:
                return cls(fields["scale"], gamma, read_columns(fields["columns"], data.predictors))
        return None

    def text(self, data: Dataset) -> str:
        columns = column_records(self.columns.values(), data)
        return json.dumps({"scale": self.scale, "gamma": self.gamma, "columns": columns})

    def unknown(self, data: Dataset) -> list[str]:
        """The predictors that it says nothing of, because they were added, renamed or retyped since."""
        return [attribute.name for attribute in data.predictors if attribute.name not in self.columns]

    def encoder(self, data: Dataset) -> Encoder:
        """For the table's predictors. An unknown one is fitted to the table's own rows."""
        own = Encoder.fit(data, self.scale).attributes
        return Encoder(tuple(self.columns.get(encoded.name, encoded) for encoded in own))


def column_records(columns: Iterable[EncodedAttribute], data: Dataset) -> dict[str, Any]:
    """The columns as JSON data. `data` has their attributes."""
    return {encoded.name: _record(encoded, data.attribute(encoded.name)) for encoded in columns}


def _record(encoded: EncodedAttribute, attribute: Attribute) -> Any:
    if encoded.codes is None:
        return [encoded.fill, encoded.offset, encoded.spread]
    labels = attribute.labels or ("",)  # An attribute with no labels still has one column.
    return {"fill": labels[int(encoded.fill)], "columns": [labels[code] for code in encoded.codes]}


def read_columns(records: Mapping[str, Any], attributes: Iterable[Attribute]) -> dict[str, EncodedAttribute]:
    """What `column_records` wrote, for those of the attributes that have a record of their kind."""
    columns = {}
    for attribute in attributes:
        with suppress(*MALFORMED):
            columns[attribute.name] = _column(records[attribute.name], attribute)
    return columns


def _column(record: Any, attribute: Attribute) -> EncodedAttribute:
    if attribute.kind is Kind.NOMINAL:
        labels = attribute.labels or ("",)
        codes = tuple(map(labels.index, record["columns"]))
        if not codes:
            raise ValueError("no label has a column")
        return EncodedAttribute(attribute.name, float(labels.index(record["fill"])), codes=codes)
    fill, offset, spread = map(float, record)
    if not (math.isfinite(fill) and math.isfinite(offset) and spread > 0):
        raise ValueError("these numbers scale nothing")
    return EncodedAttribute(attribute.name, fill, offset, spread)
