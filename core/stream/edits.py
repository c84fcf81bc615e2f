"""The edits that can be made to a piece, because what they do to a row depends on that row alone."""

from collections.abc import Sequence

import numpy as np

from ..data import Dataset, Kind
from ..data.conversion import converted
from ..errors import quoted
from ..preprocess import ConvertUnit, Derive, Duplicates, Edit, Filter, MissingCodes, Remove, Rename, Retype, SetRole
from ..preprocess.edits import ValidRange
from ..preprocess.recode import Recoding
from ..runtime import limits

_AS_ON_THE_SAMPLE = (Remove, Rename, Retype, ValidRange, SetRole, Duplicates)
_AS_ON_A_LATER_FILE = (MissingCodes, Derive, Recoding, ConvertUnit)
"""These check their settings against the values. The sample has passed, and a piece may lack a label they name."""


def why_edits_need_table(edits: Sequence[Edit]) -> str:
    """Empty if all of them can be made to pieces."""
    for edit in edits:
        if not isinstance(edit, (*_AS_ON_THE_SAMPLE, *_AS_ON_A_LATER_FILE, Filter)):
            return (
                f"The step {edit.name} needs the whole table, so it cannot be made while reading in pieces. "
                "Leave it out, or use --read whole."
            )
    return ""


def edited_piece(edits: Sequence[Edit], outcome: str, data: Dataset) -> Dataset:
    """With the outcome as classes. A filter may leave no row of it."""
    data = data.with_roles(checked=False)  # The sample has settled the roles, so there is nothing to guess.
    for edit in edits:
        if isinstance(edit, Filter):
            data = data.take(np.flatnonzero(edit.keeps_later(data, edit.reads)))
        elif isinstance(edit, _AS_ON_A_LATER_FILE):
            data = edit.repeated(data, edit.reads)
        elif not isinstance(edit, Duplicates):
            data = edit.apply(data)
    if data.attribute(outcome).kind is not Kind.NOMINAL:
        data = data.changed([outcome], lambda attribute, values: converted(attribute, values, Kind.NOMINAL))
        limits.CLASSES.check(len(data.attribute(outcome).labels), f"{quoted(outcome)}: ")
    return data
