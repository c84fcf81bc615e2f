"""A Dataset as an ARFF file that reads back exactly, here and in Weka."""

import gzip
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...files import atomic_write
from ..dataset import Attribute, Dataset, Kind, number_text
from ..text import Spelling, text_rows
from .dates import DEFAULT_PATTERN, EXACT_PATTERN, DatePattern
from .grammar import quote, quote_name
from .remarks import remarks


def write_arff(data: Dataset, path: Path, comments: Sequence[str] = (), weights: bool = True) -> None:
    """Write atomically, compressed if the name ends in .gz. Weights are left out when all are 1."""
    with atomic_write(path) as stream:
        for piece in _pieces(data, comments, weights and bool((data.weights != 1).any())):
            content = piece.encode()
            stream.write(gzip.compress(content, 3, mtime=0) if path.suffix.lower() == ".gz" else content)


def _pieces(data: Dataset, comments: Sequence[str], weighted: bool) -> Iterator[str]:
    lines = [f"% {line}" for comment in (*comments, *remarks(data)) for line in comment.splitlines()]
    lines += [f"@relation {quote_name(data.name or 'data')}", ""]
    columns: list[tuple[Floats, Spelling]] = []
    for attribute, column in data.columns():
        declaration, spelling = _describe(attribute, column)
        lines.append(f"@attribute {quote_name(attribute.name)} {declaration}")
        columns.append((column, spelling))
    if weighted:
        columns.append((data.weights, lambda weight: f"{{{number_text(weight)}}}"))
    yield "\n".join([*lines, "", "@data", ""])
    yield from text_rows(columns, missing="?")


def _describe(attribute: Attribute, column: Floats) -> tuple[str, Spelling]:
    """The attribute's type as declared, and how its values are written."""
    if attribute.kind is Kind.NUMERIC:
        return "numeric", None
    if attribute.kind is Kind.DATE:
        dates = _exact_pattern(attribute, column)
        return f"date {quote_name(dates.pattern)}", lambda value: quote(dates.format(value))
    declaration = "string" if attribute.kind is Kind.STRING else f"{{{','.join(map(quote, attribute.labels))}}}"
    return declaration, lambda code: quote(attribute.labels[int(code)])


def _exact_pattern(attribute: Attribute, column: Floats) -> DatePattern:
    """The attribute's own pattern if it loses nothing (a mean of dates may need more), else ISO."""
    moments = np.unique(column[~np.isnan(column)])
    if attribute.date_pattern and not set(attribute.date_pattern) & set("zZX"):
        own = DatePattern(attribute.date_pattern)
        with suppress(InputError):
            if all(own.parse(own.format(moment)) == moment for moment in moments):
                return own
    return DatePattern(EXACT_PATTERN if (moments % 1000).any() else DEFAULT_PATTERN)
