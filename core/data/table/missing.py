"""The ways in which a cell says that it has no value, as patterns for `Column.matching`."""

import re

import numpy as np
import pyarrow as pa

from ...arrays import Mask
from ...errors import counted
from ...io.questions import Interview
from .column import Column, matcher

DASH = r"[-–—−]+"
NONE = r"none|nil"
"""Among numbers, these may also mean zero."""

ALWAYS_MISSING = (
    r"|\?+|n/a|\(?null\)?|nan|nat|<na>|\\N"
    r"|#(n/a|nv|div/0!|value!|ref!|name\?|num!|null!|spill!|calc!|field!|getting_data)"
)
MISSING_OR_LABEL = rf"na|n\.a\.?|{DASH}|\.|missing"
"""Missing among numbers. Among labels too, if the file's numbers show that it marks gaps this way."""
_MISSING_AMONG_NUMBERS = rf"{NONE}|unknown|unk|n\.?d\.?|n/?k|not (done|available|measured|recorded|known)"
_ANY = f"{ALWAYS_MISSING}|{MISSING_OR_LABEL}|{_MISSING_AMONG_NUMBERS}"


def may_be_missing(text: str) -> bool:
    return bool(re.fullmatch(_ANY, text, re.IGNORECASE))


def are_values(texts: pa.Array) -> Mask:
    """Which texts are none of these spellings."""
    return ~matcher(_ANY)(texts)


def note_missing(column: Column, missing: Mask, interview: Interview) -> None:
    """Count the missing cells, if any of them is not simply empty."""
    if not np.count_nonzero(missing):
        return
    empty = column.matching("")
    if spellings := column.chosen_texts(missing & ~empty):
        how = ", ".join(spellings[:8])
        if empty_cells := column.count(empty):
            how += f"; {empty_cells:,} empty"
        interview.notes.append(f"{column.name}: {counted(column.count(missing), 'cell')} read as missing ({how}).")
