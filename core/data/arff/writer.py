"""A Dataset as an ARFF file that reads back exactly, here and in Weka."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...io.files import write_pieces
from ...progress import report
from ..dataset import Attribute, Dataset, Kind, number_text
from ..storage import SparseStorage
from ..text import Spelling, text_rows
from .dates import DEFAULT_PATTERN, EXACT_PATTERN, DatePattern
from .grammar import quote, quote_name
from .plain_weights import without_weights
from .remarks import remarks
from .unit_comment import unit_comments


def write_arff(
    data: Dataset, path: Path, comments: Sequence[str] = (), weights: bool = True, plain: bool = False
) -> None:
    """Write atomically, compressed if the name ends in .gz. Weights are left out when all are 1.

    A `plain` file has neither sparse rows nor weights in braces, which scipy and liac-arff do not both read.
    """
    if plain and weights:
        data, about_weights = without_weights(data)
        comments = [*comments, *about_weights]
    write_pieces(path, _pieces(data, comments, weights and data.is_weighted, plain))


def _pieces(data: Dataset, comments: Sequence[str], weighted: bool, plain: bool) -> Iterator[str]:
    comments = [*comments, *remarks(data), *unit_comments(data.attributes)]
    lines = [f"% {line}" for comment in comments for line in comment.splitlines()]
    lines += [f"@relation {quote_name(data.name or 'data')}", ""]
    declarations, spellings = zip(*(_describe(attribute, data) for attribute in data.attributes), strict=True)
    lines += [f"@attribute {quote_name(a.name)} {kind}" for a, kind in zip(data.attributes, declarations, strict=True)]
    yield "\n".join([*lines, "", "@data", ""])
    if isinstance(data.storage, SparseStorage) and not plain:
        yield from _sparse_rows(data, data.storage.matrix.tocsr(), spellings, weighted)
    else:
        columns = [(values, spelling) for (_, values), spelling in zip(data.columns(), spellings, strict=True)]
        yield from text_rows([*columns, (data.weights, _weight_text)] if weighted else columns, missing="?")


def _weight_text(weight: float) -> str:
    return f"{{{number_text(weight)}}}"


def _sparse_rows(data: Dataset, rows: Any, spellings: Sequence[Spelling], weighted: bool) -> Iterator[str]:
    # A reader cannot know which string had the code 0, so strings are never left out.
    strings = {at: 0.0 for at, attribute in enumerate(data.attributes) if attribute.kind is Kind.STRING}
    for row, (start, stop) in enumerate(pairwise(rows.indptr.tolist())):
        report("Writing rows", row / len(data))
        given = strings | dict(zip(rows.indices[start:stop].tolist(), rows.data[start:stop].tolist(), strict=True))
        pairs = (
            f"{at} {'?' if math.isnan(value) else (spellings[at] or number_text)(value)}"
            for at, value in sorted(given.items())
        )
        yield f"{{{','.join(pairs)}}}" + (f",{_weight_text(data.weights[row])}\n" if weighted else "\n")


def _describe(attribute: Attribute, data: Dataset) -> tuple[str, Spelling]:
    """The attribute's type as declared, and how its values are written."""
    if attribute.kind is Kind.NUMERIC:
        return "numeric", None
    if attribute.kind is Kind.DATE:
        dates = _exact_pattern(attribute, data.column(attribute.name))
        return f"date {quote_name(dates.pattern)}", lambda value: quote(dates.format(value))
    declaration = "string" if attribute.kind is Kind.STRING else f"{{{','.join(map(quote, attribute.labels))}}}"
    return declaration, lambda code: quote(attribute.labels[int(code)])


def _exact_pattern(attribute: Attribute, column: Floats) -> DatePattern:
    """The attribute's own pattern if it loses nothing (a mean of dates may need more), else ISO."""
    moments = np.unique(column[~np.isnan(column)])
    own = DatePattern(attribute.date_pattern)
    # The century of a two-digit year depends on when the file is read.
    if not own.has_zone and not own.has_short_year:
        with suppress(InputError):
            if all(own.parse(own.format(moment)) == moment for moment in moments):
                return own
    return DatePattern(EXACT_PATTERN if (moments % 1000).any() else DEFAULT_PATTERN)
