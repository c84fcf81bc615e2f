"""The files of SPSS, Stata and SAS as columns, with their value labels and declared missing values."""

import io
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyreadstat

from ...errors import InputError, LayoutError, counted
from ...io.files import read_bytes
from ...io.questions import Interview
from ...runtime import limits
from ..dataset import Kind
from ..units import split_unit
from .cell_text import cell_text
from .column import Column, batch_together
from .grid import name_uniquely

_READERS: dict[str, Callable[..., Any]] = {
    ".sav": partial(pyreadstat.read_sav, user_missing=True),
    ".zsav": partial(pyreadstat.read_sav, user_missing=True),
    ".por": pyreadstat.read_por,
    ".dta": partial(pyreadstat.read_dta, user_missing=True),
    ".sas7bdat": partial(pyreadstat.read_sas7bdat, user_missing=True),
    ".xpt": pyreadstat.read_xport,
}


def read_statistical(path: Path, suffix: str, interview: Interview) -> list[Column]:
    content = read_bytes(path)
    encoding = interview.given("encoding")
    options = {"encoding": encoding} if encoding and suffix != ".por" else {}
    read = partial(_READERS[suffix], output_format="dict", **options)
    try:
        _, described = read(io.BytesIO(content), metadataonly=True)
        limits.ATTRIBUTES.check(described.number_columns)
        limits.CELLS.check(described.number_columns * (described.number_rows or 0))
        table, described = read(io.BytesIO(content))
        value_labels = described.variable_value_labels
        if suffix == ".sas7bdat":
            value_labels = _catalogue_labels(path, described.variable_to_label, options, interview)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise LayoutError(f"The file cannot be read; it may be damaged, or need --encoding ({error}).") from error
    if not table:
        raise InputError("The file holds no table.")

    columns = []
    for name, cells in table.items():
        declared_missing = _missing_test(name, described)
        column = _column(name, list(cells), value_labels.get(name, {}), declared_missing, interview)
        column.unit = split_unit(described.column_names_to_labels.get(name) or "")[1]
        columns.append(column)
    name_uniquely(columns, interview)
    batch_together(columns)
    return columns


def _catalogue_labels(
    path: Path, formats: Mapping[str, str], options: Mapping[str, str], interview: Interview
) -> dict[str, Any]:
    """SAS keeps value labels in a catalogue beside the data."""
    for catalogue in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if catalogue.is_file():
            _, described = pyreadstat.read_sas7bcat(io.BytesIO(read_bytes(catalogue)), output_format="dict", **options)
            interview.notes.append(f"Value labels are taken from {catalogue.name}.")
            return {name: described.value_labels.get(each, {}) for name, each in formats.items()}
    return {}


def _missing_test(name: str, described: Any) -> Callable[[Any], bool]:
    """SPSS declares ranges of values as missing. Stata and SAS have letters, such as .a, among the numbers."""
    ranges = described.missing_ranges.get(name, ())
    letters = described.missing_user_values.get(name, ())

    def is_missing(value: Any) -> bool:
        if value in letters:
            return True
        comparable = (each for each in ranges if isinstance(each["lo"], type(value)))
        return any(each["lo"] <= value <= each["hi"] for each in comparable)

    return is_missing


def _column(
    name: str, cells: list[Any], labels: Mapping[Any, str], is_missing: Callable[[Any], bool], interview: Interview
) -> Column:
    distinct = {cell for cell in cells if cell not in (None, "") and cell == cell}
    missing = set(filter(is_missing, distinct))
    if missing:
        count = counted(sum(cell in missing for cell in cells), "cell")
        codes = ", ".join(sorted(map(cell_text, missing))[:8])
        interview.notes.append(f"{name}: {count} read as missing, as the file declares ({codes}).")
    values = distinct - missing
    labelled = values & labels.keys()
    # A scale may have labels for its ends only, and a measurement for a code such as 999.
    is_nominal = bool(labelled) and (labelled == values or (len(labelled) > 2 and 2 * len(labelled) > len(values)))
    texts = {value: cell_text(value) for value in values}
    if is_nominal:
        texts.update({value: labels[value] for value in labelled})
    elif labelled:
        meanings = ", ".join(f"{texts[value]} = {labels[value]}" for value in sorted(labelled)[:8])
        interview.notes.append(f"{name}: only some values have labels, so the values are kept ({meanings}).")

    column = Column.of(name, pa.array([texts.get(cell, "") for cell in cells], pa.string()), np.arange(len(cells)) + 1)
    if is_nominal:
        column.declared = Kind.NOMINAL
    elif all(isinstance(value, int | float) for value in values):
        column.declared = Kind.NUMERIC
    return column
