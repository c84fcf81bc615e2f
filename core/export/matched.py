"""Writing a test file in the columns and scale of a reduced export."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..data import Attribute, Dataset
from ..data.identifiers import private_columns
from ..data.matching import match
from ..data.saving import export
from ..errors import InputError, counted
from ..io.formats import DATA, DELIMITERS, LIBSVM
from ..training.carried import CarriedSteps, in_terms_of
from .targets import TARGETS


def expected_by(reduced: Dataset) -> list[Attribute]:
    """The names and types with which to read a file for `export_matched`."""
    return CarriedSteps.parse(reduced.steps).expected(reduced.attributes)


def export_matched(reduced: Dataset, data: Dataset, path: Path) -> tuple[int, list[str]]:
    """Write `data` after the steps of `reduced`, under its header. Returns the number of rows, and notes."""
    steps = CarriedSteps.parse(reduced.steps)
    outcome = reduced.outcome.name
    data, notes = in_terms_of(reduced, data)
    matched = match(data, reduced.attributes, optional=[outcome, *private_columns(reduced)])
    notes += matched.notes()
    rows = replace(matched.data, name=reduced.name, roles=reduced.roles, frame="")
    suffix = DATA.check(path)
    if len(labelled := rows.labelled()):  # With no outcome at all, it is a file to predict.
        if unused := len(rows) - len(labelled):
            notes.append(f"Left out for lack of a known outcome or a weight: {counted(unused, 'row')}.")
        rows = labelled
    elif suffix in LIBSVM:
        raise InputError("LIBSVM's format needs a class for each row, and this file has none of the training data's.")

    target = TARGETS.get(steps.target or "")
    is_plain = target is not None and not target.reads_weights
    if is_plain and rows.is_weighted:
        notes.append("The rows' weights are left out, so each row counts once in a score.")
        rows = replace(rows, weights=np.ones(len(rows)))
    if steps.learned and suffix in (*DELIMITERS, *LIBSVM):
        notes.append("This format cannot record that the steps are done, so give PareLab itself the raw file.")
    comments = ["Converted by PareLab to the columns and scale of a reduced file."]
    notes += export(rows, path, comments, keep_identifiers=True, plain=is_plain)
    return len(rows), notes
