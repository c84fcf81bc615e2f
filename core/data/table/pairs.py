"""Two measurements in one cell, as a blood pressure of 140/90 is."""

from collections.abc import Container

import numpy as np
import pyarrow.compute as pc

from ...io.questions import Interview
from ..units import split_unit
from .column import Column
from .missing import are_values

_PAIR = r"([1-9]\d{1,2}) ?/ ?([1-9]\d{1,2})( ?mm ?Hg)?"
_LOWEST_SYSTOLIC = 50


def split_pairs(column: Column, names: Container[str], expected: Container[str], interview: Interview) -> list[Column]:
    """The column as two, NAME_1 and NAME_2, if it holds such pairs and those `names` are free. Otherwise itself."""
    is_expected_split = f"{column.name}_1" in expected or f"{column.name}_2" in expected
    if not is_expected_split and (column.name in expected or not _holds_pressures(column)):
        return [column]
    new_names = [f"{column.name}_1", f"{column.name}_2"]
    if any(name in names for name in new_names) or interview.given_for_column("text", column.name) == "labels":
        return [column]
    interview.notes.append(f"{column.name}: values such as 120/80 are split into {' and '.join(new_names)}.")
    parts = []
    for number, name in enumerate(new_names, 1):
        texts = pc.replace_substring_regex(column.texts, f"(?i)^{_PAIR}$", rf"\{number}")
        part = Column.of(name, texts.take(column.codes), column.lines)
        part.unit = column.unit or split_unit(column.name)[1]
        parts.append(part)
    return parts


def _holds_pressures(column: Column) -> bool:
    """The first number is large, and the larger: not so in an acuity of 20/40, a score of 28/30, or 11/21."""
    if not column.has(_PAIR) or column.declared:
        return False
    pairs = column.matching(_PAIR)
    if column.count(pairs) <= column.count(column.computed(are_values)) / 2:
        return False
    found = column.texts.filter(pairs)
    first = pc.replace_substring_regex(found, f"(?i)^{_PAIR}$", r"\1").cast("int64").to_numpy()
    second = pc.replace_substring_regex(found, f"(?i)^{_PAIR}$", r"\2").cast("int64").to_numpy()
    return bool(np.mean((first > second) & (first >= _LOWEST_SYSTOLIC)) > 0.8)
