"""Exporting a table: as ARFF, or as CSV or TSV that a spreadsheet opens safely."""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from ..arrays import Floats
from ..io.files import write_pieces
from ..io.formats import DATA, DELIMITERS, ROWS
from .dataset import Attribute, Dataset, Kind
from .identifiers import left_out, private_columns
from .names import unique_names

WEIGHT_COLUMN = "parelab_weight"

_NUMBER = re.compile(r"[-+]?[0-9][0-9,]*(\.[0-9]+)?([eE][-+]?[0-9]+)?%?")


def csv_cell(text: str, delimiter: str = ",") -> str:
    """Quoted as need be, and with an apostrophe before anything that a spreadsheet would run as a formula."""
    if re.match(r"\s*[-=+@]|[\t\r]", text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(f'["\r\n;{delimiter}]', text) else text


def write_csv(columns: Sequence[tuple[Attribute, Floats]], path: Path) -> None:
    """With tabs if the name ends in .tsv. A missing value is an empty cell. A repeated column name gets a number."""
    from .text import Spelling, text_rows

    delimiter = DELIMITERS.get(ROWS.check(path), ",")

    def spelling(attribute: Attribute) -> Spelling:
        return None if attribute.kind is Kind.NUMERIC else lambda value: csv_cell(attribute.text(value), delimiter)

    names = unique_names([attribute.name for attribute, _ in columns])
    header = delimiter.join(csv_cell(name, delimiter) for name in names) + "\n"
    # Excel takes a file for UTF-8 only if it has a byte-order mark, which plain ASCII does not need.
    plain = header.isascii() and all(label.isascii() for attribute, _ in columns for label in attribute.labels)
    rows = text_rows([(values, spelling(attribute)) for attribute, values in columns], "", delimiter)
    write_pieces(path, chain([header if plain else "\N{BYTE ORDER MARK}" + header], rows))


def export(
    data: Dataset, path: Path, comments: Sequence[str] = (), weights: bool = True, keep_identifiers: bool = False
) -> list[str]:
    """Write ARFF, or CSV or TSV if the name says so, with any weights as a first column.

    Reduced rows get passed around, so their patient id, ignored columns and free text are left out unless
    `keep_identifiers`. Any other table is written whole. Returns notes on what was left out.
    """
    suffix = DATA.check(path)
    private = private_columns(data) if data.reduced_by and not keep_identifiers else []
    notes = left_out(private)
    if private:
        data = data.with_columns(data.columns_except(set(private)))
    if suffix in DELIMITERS:
        first = [(Attribute(WEIGHT_COLUMN), data.weights)] if weights and data.is_weighted else []
        write_csv([*first, *data.columns()], path)
    else:
        from .arff.writer import write_arff

        write_arff(data, path, [*comments, *notes], weights)
    return notes
