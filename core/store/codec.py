"""Values as JSON data and a list of arrays, in the current format.

None, booleans, text and finite numbers stand for themselves, and a JSON list for a tuple. The rest are objects:

    {"type": TAG, "fields": {...}}                       a record: an instance of a stored type
    {"array": 3}                                         an array, by its position in the list
    {"sparse": "csr", "shape": [...], "parts": [...]}    a sparse array: its values, indices and index pointers
    {"map": {...}}                                       a mapping whose keys are text
    {"number": "inf"}                                    inf, -inf or nan, which JSON has no way to write
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..errors import InputError, listed, quoted
from .catalogue import Catalogue, mismatch

_SPARSE_CLASSES = {"csr": sparse.csr_array, "csc": sparse.csc_array}


def encode(content: Any) -> tuple[Any, list[Array]]:
    """The content as JSON data, and the arrays that it refers to."""
    catalogue = Catalogue()
    arrays: list[Array] = []

    def encoded(value: Any) -> Any:
        if stored := catalogue.for_class(type(value)):
            values = stored.to_fields(value)
            return {"type": stored.tag, "fields": {name: encoded(values[name]) for name in stored.fields}}
        if isinstance(value, np.generic):
            return encoded(value.item())
        if isinstance(value, float) and not math.isfinite(value):
            return {"number": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, tuple | list):
            return [encoded(item) for item in value]
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            return {"map": {key: encoded(item) for key, item in value.items()}}
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {"array": len(arrays) - 1}
        if sparse.issparse(value) and value.format in _SPARSE_CLASSES:
            parts = encoded((value.data, value.indices, value.indptr))
            return {"sparse": value.format, "shape": encoded(value.shape), "parts": parts}
        raise InputError(
            f"It holds a value of the class {quoted(type(value).__name__)} that has no stored form. An algorithm "
            "must be registered, and must list the classes of what it learns in its stored_types."
        )

    return encoded(content), arrays


def decode(content: Any, read_array: Callable[[int], Array]) -> Any:
    """The value that `encode` gave this data for."""
    catalogue = Catalogue()

    def decoded(data: Any) -> Any:
        if isinstance(data, list):
            return tuple(decoded(item) for item in data)
        if not isinstance(data, dict):
            return data
        if "number" in data:
            return float(data["number"])
        if "map" in data:
            return {key: decoded(item) for key, item in data["map"].items()}
        if "array" in data:
            return read_array(data["array"])
        if "sparse" in data:
            matrix = _SPARSE_CLASSES[data["sparse"]](decoded(data["parts"]), shape=data["shape"])
            matrix.check_format()  # Compiled loops trust its indices.
            return matrix
        stored = catalogue.for_tag(data["type"])
        # Other packages have no migrations, so a class may say what its older files imply.
        values = dict(getattr(stored.python_class, "added_fields", {}))
        values.update({name: decoded(item) for name, item in data["fields"].items()})
        _check_fields(stored.tag, stored.fields, values)
        return stored.from_fields(values)

    return decoded(content)


def _check_fields(tag: str, declared: tuple[str, ...], values: Mapping[str, Any]) -> None:
    """A missing field never takes the class's default, which may have changed since the file was saved."""
    if unknown := [name for name in values if name not in declared]:
        raise mismatch(tag, f"{quoted(tag)} has no field {listed(unknown)}")
    if missing := [name for name in declared if name not in values]:
        raise mismatch(tag, f"{quoted(tag)} lacks a value for {listed(missing)}")
