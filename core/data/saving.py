"""Exporting a table: as ARFF, or as CSV that a spreadsheet opens safely."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..arrays import Floats
from ..files import atomic_write
from .dataset import Attribute, Dataset, Kind

WEIGHT_COLUMN = "parelab_weight"

_NUMBER = re.compile(r"[-+]?[0-9][0-9,]*(\.[0-9]+)?([eE][-+]?[0-9]+)?%?")


def csv_cell(text: str, delimiter: str = ",") -> str:
    """Quoted as need be, and with an apostrophe before anything that a spreadsheet would run as a formula."""
    if re.match(r"\s*[-=+@]|[\t\r]", text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(f'["\r\n;{delimiter}]', text) else text


def write_csv(columns: Sequence[tuple[Attribute, Floats]], path: Path) -> None:
    """A missing value is an empty cell. A name that is taken already gets a number."""
    from .text import Spelling, text_rows

    def spelling(attribute: Attribute) -> Spelling:
        return None if attribute.kind is Kind.NUMERIC else lambda value: csv_cell(attribute.text(value))

    names: dict[str, None] = {}
    for attribute, _ in columns:
        name, copy = attribute.name, 1
        while name in names:
            name, copy = f"{attribute.name}_{copy + 1}", copy + 1
        names[name] = None
    header = ",".join(map(csv_cell, names)) + "\n"
    # Excel takes a file for UTF-8 only if it has a byte-order mark, which plain ASCII does not need.
    plain = header.isascii() and all(label.isascii() for attribute, _ in columns for label in attribute.labels)
    with atomic_write(path) as stream:
        stream.write(header.encode("utf-8" if plain else "utf-8-sig"))
        for piece in text_rows([(values, spelling(attribute)) for attribute, values in columns], missing=""):
            stream.write(piece.encode())


def export(data: Dataset, path: Path, comments: Sequence[str] = (), weights: bool = True) -> None:
    """Write CSV if the name ends in .csv, with any weights as a first column; otherwise ARFF."""
    if path.suffix.lower() == ".csv":
        first = [(Attribute(WEIGHT_COLUMN), data.weights)] if weights and data.is_weighted else []
        write_csv([*first, *data.columns()], path)
    else:
        from .arff.writer import write_arff

        write_arff(data, path, comments, weights)
