"""LIBSVM's text format. Each line is a class, then index:value for every value that is not zero."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError, listed, quoted
from ..io.files import write_pieces
from ..progress import report
from ..runtime import limits
from .conversion import converted, read_value, recoded
from .dataset import Attribute, Dataset, Kind, number_text

_NUMBER = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_ROW = re.compile(rf"[ \t]*{_NUMBER}(?:[ \t]+qid:[0-9]+)?(?P<pairs>(?:[ \t]+[0-9]{{1,9}}:{_NUMBER})*+)[ \t]*(?:#.*)?")
_LINE = re.compile(r"^[ \t]*[^#\s].*", re.MULTILINE)
_FEATURE = re.compile(r"x([0-9]{1,9})")
_SAMPLE_LINES = 20


def looks_like_libsvm(text: str) -> bool:
    has_pairs = False
    for line in islice(_LINE.finditer(text), _SAMPLE_LINES):
        row = _ROW.fullmatch(line[0])
        if not row:
            return False
        has_pairs = has_pairs or bool(row["pairs"])
    return has_pairs


def read_libsvm(name: str, text: str, expected: Sequence[Attribute]) -> Dataset:
    """Index 7 becomes the attribute x7. A file cannot show its trailing zeros, so `expected` ones are added."""
    from scipy.sparse import csr_array, hstack
    from sklearn.datasets import load_svmlight_file

    try:
        features, classes = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(_first_fault(text) or f"This is not LIBSVM's format ({error}).") from error
    if not len(classes):
        raise InputError("line 1: the file is empty.")
    if np.isinf(features.data).any() or np.isinf(classes).any():
        raise InputError(_first_fault(text) or "The file has an infinite value.")

    wanted = [int(found[1]) for attribute in expected if (found := _FEATURE.fullmatch(attribute.name))]
    first = 0 if 0 in wanted or (features.indices == 0).any() else 1
    stop = max(features.shape[1], max(wanted, default=0) + 1)
    limits.ATTRIBUTES.check(stop - first + 1)
    features.resize(len(classes), stop)

    outcome = Attribute("class")
    if (classes % 1 == 0).all() and len(np.unique(classes)) <= limits.CLASSES.most:
        outcome, classes = converted(outcome, classes, Kind.NOMINAL)
    attributes = [Attribute(f"x{index}") for index in range(first, stop)]
    values = hstack([features[:, first:], csr_array(classes[:, None])], "csc")
    return Dataset.of(name, [*attributes, outcome], values)


def _first_fault(text: str) -> str:
    """scikit-learn's errors name no line."""
    for line in _LINE.finditer(text):
        row = _ROW.fullmatch(line[0])
        indices = [int(pair.partition(":")[0]) for pair in row["pairs"].split()] if row else []
        if not row or any(left >= right for left, right in pairwise(indices)):
            number = text.count("\n", 0, line.start()) + 1
            form = "one number for the class, then index:value pairs with rising indices"
            return f"line {number}: {quoted(line[0])} is not in LIBSVM's format, which is {form}."
    return ""


def write_libsvm(data: Dataset, path: Path) -> list[str]:
    """Write the outcome and the predictors. Returns notes on what the format cannot hold."""
    data.require_predictors()
    notes: list[str] = []
    classes = _class_column(data, notes)
    features = _features(data, notes)
    if data.is_weighted:
        notes.append("LIBSVM's format has no row weights, so they are left out.")
    known = ~np.isnan(classes)
    if not known.all():
        notes.append(f"Rows with no outcome are left out: {np.count_nonzero(~known):,}.")
    write_pieces(path, _lines(classes[known], features[known]))
    return notes


def _label_numbers(attribute: Attribute) -> list[float] | None:
    """The labels as numbers, if they are all different numbers."""
    numbers = [value for label in attribute.labels if (value := read_value(label, Kind.NUMERIC)) is not None]
    return numbers if len(set(numbers)) == len(attribute.labels) else None


def class_numbers(outcome: Attribute) -> list[float]:
    """What each class is written as: the number that it spells, or else its position."""
    return _label_numbers(outcome) or [float(code) for code in range(len(outcome.labels))]


def _class_column(data: Dataset, notes: list[str]) -> Floats:
    outcome = data.attribute(data.roles.outcome) if data.roles.outcome else data.outcome
    values = data.column(outcome.name)
    if not outcome.is_coded:
        return values
    if not _label_numbers(data.outcome):
        meanings = ", ".join(f"{code} for {quoted(label)}" for code, label in enumerate(outcome.labels))
        notes.append(f"The classes are written as {meanings}.")
    return recoded(values, class_numbers(outcome))


def _features(data: Dataset, notes: list[str]) -> Any:
    """A CSR array. Unlike `Encoder` this goes by the declared labels, so that any subset gets the same indices."""
    from scipy.sparse import coo_array

    rows = []
    indices = []
    entries: list[Floats] = []
    width = 0
    filled = []
    expanded = []
    for attribute in data.predictors:
        values = data.column(attribute.name)
        if attribute.is_coded and len(attribute.labels) <= 2 and (numbers := _label_numbers(attribute)):
            values = recoded(values, numbers)
        elif attribute.is_coded:
            known = np.flatnonzero(~np.isnan(values))
            rows.append(known)
            indices.append(width + values[known].astype(np.intp))
            entries.append(np.ones(len(known)))
            width += len(attribute.labels)
            expanded.append(attribute.name)
            continue
        missing = np.isnan(values)
        if missing.any():
            values = np.where(missing, 0.0 if missing.all() else values[~missing].mean(), values)
            filled.append(attribute.name)
        nonzero = np.flatnonzero(values)
        rows.append(nonzero)
        indices.append(np.full(len(nonzero), width))
        entries.append(values[nonzero])
        width += 1
    if expanded:
        notes.append(f"Each label of {listed(expanded)} is written as a feature of its own.")
    if filled:
        notes.append(f"LIBSVM's format has no missing values, so those of {listed(filled)} are written as the mean.")
    positions = (np.concatenate(rows), np.concatenate(indices))
    return coo_array((np.concatenate(entries), positions), shape=(len(data), width)).tocsr()


def _lines(classes: Floats, features: Any) -> Iterator[str]:
    # scikit-learn's writer keeps 16 digits, and some numbers need 17.
    for row, (start, stop) in enumerate(pairwise(features.indptr.tolist())):
        report("Writing rows", row / len(classes))
        pairs = zip(features.indices[start:stop].tolist(), features.data[start:stop].tolist(), strict=True)
        yield number_text(classes[row]) + "".join(f" {at + 1}:{number_text(value)}" for at, value in pairs) + "\n"
