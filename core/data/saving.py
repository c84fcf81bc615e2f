"""Exporting a table: as ARFF or LIBSVM, or as CSV or TSV that a spreadsheet opens safely."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from ..arrays import Floats
from ..io.files import write_pieces
from ..io.formats import DATA, DELIMITERS, LIBSVM, ROWS
from .dataset import Attribute, Dataset, Kind
from .identifiers import left_out, private_columns
from .libsvm import write_libsvm
from .names import unique_names
from .weights import WEIGHT_COLUMN

SYNTHETIC = (
    "SYNTHETIC: rows in this file were computed from real ones, and are not records of real cases. "
    "That does not make them anonymous."
)
_ROWS_ONLY = (
    "This format holds only the rows, not the scaling, steps and settings that they were tested with. "
    "To train on them in PareLab, export ARFF."
)
_UTF_8_IN_WEKA = (
    "The file is UTF-8. For Weka on Windows to show its accents and other letters, set fileEncoding=utf-8 in "
    "RunWeka.ini, or start Java with -Dfile.encoding=UTF-8."
)

_NUMBER = re.compile(r"[-+]?[0-9][0-9,]*(\.[0-9]+)?([eE][-+]?[0-9]+)?%?")


def csv_cell(text: str, delimiter: str = ",") -> str:
    """Quoted as need be, and with an apostrophe before anything that a spreadsheet would run as a formula."""
    if re.match(r"\s*[-=+@]|[\t\r]", text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(f'["\r\n;{delimiter}]', text) else text


def _is_ascii(attributes: Iterable[Attribute]) -> bool:
    return all(text.isascii() for attribute in attributes for text in (attribute.name, *attribute.labels))


def write_csv(columns: Sequence[tuple[Attribute, Floats]], path: Path) -> None:
    """With tabs if the name ends in .tsv. A missing value is an empty cell. A repeated column name gets a number."""
    delimiter = DELIMITERS.get(ROWS.check(path), ",")
    write_pieces(path, chain([csv_header(columns, delimiter)], csv_lines(columns, delimiter)))


def csv_header(columns: Sequence[tuple[Attribute, Floats]], delimiter: str) -> str:
    names = unique_names([attribute.name for attribute, _ in columns])
    header = delimiter.join(csv_cell(name, delimiter) for name in names) + "\n"
    # Excel takes a file for UTF-8 only if it has a byte-order mark, which plain ASCII does not need.
    return header if _is_ascii(attribute for attribute, _ in columns) else "\N{BYTE ORDER MARK}" + header


def csv_lines(columns: Sequence[tuple[Attribute, Floats]], delimiter: str) -> Iterator[str]:
    from .text import Spelling, text_rows

    def spelling(attribute: Attribute) -> Spelling:
        return None if attribute.kind is Kind.NUMERIC else lambda value: csv_cell(attribute.text(value), delimiter)

    return text_rows([(values, spelling(attribute)) for attribute, values in columns], "", delimiter)


def export(
    data: Dataset,
    path: Path,
    comments: Sequence[str] = (),
    weights: bool = True,
    keep_identifiers: bool = False,
    plain: bool = False,
) -> list[str]:
    """Write a table in the format that the file's name says.

    The file is replaced only once the new one is complete.

    Parameters
    ----------
    data : Dataset
        The table.
    path : pathlib.Path
        Ends in ``.arff``, ``.csv``, ``.tsv``, ``.libsvm`` or ``.svm``, and then in ``.gz`` to compress it.
    comments : sequence of str, optional
        Lines for the head of an ARFF file.
    weights : bool, default=True
        Whether to write any row weights. CSV and TSV have them as a first column, and LIBSVM cannot hold them.
    keep_identifiers : bool, default=False
        Reduced rows get passed around, so their patient id, ignored columns and free text are left out unless this
        is set. Any other table is written whole. LIBSVM holds only the outcome and the predictors.
    plain : bool, default=False
        Write ARFF that liac-arff and scipy read: no sparse rows, and any weights in a comment or a first column.

    Returns
    -------
    list of str
        Notes on what was left out or recoded, and whether any row is synthetic.

    Raises
    ------
    InputError
        If the name is not one of these formats, or the file cannot be written.

    Examples
    --------
    >>> from parelab.core.data.loading import Source, load
    >>> export(load(Source("sample:digits")).data, Path("digits.arff.gz"))  # doctest: +SKIP
    []
    """
    suffix = DATA.check(path)
    marks = [SYNTHETIC] if data.is_synthetic else []
    lost = [_ROWS_ONLY] if data.frame else []
    if suffix in LIBSVM:
        return [*marks, *left_out(private_columns(data)), *write_libsvm(data, path), *lost]
    private = private_columns(data) if data.reduced_by and not keep_identifiers else []
    notes = left_out(private)
    if private:
        data = data.with_columns(data.columns_except(set(private)))
    if suffix in DELIMITERS:
        first = [(Attribute(WEIGHT_COLUMN), data.weights)] if weights and data.is_weighted else []
        write_csv([*first, *data.columns()], path)
        return [*marks, *notes, *lost]
    from .arff.writer import write_arff

    write_arff(data, path, [*marks, *comments, *notes], weights, plain)
    return [*marks, *notes] if _is_ascii(data.attributes) else [*marks, *notes, _UTF_8_IN_WEKA]
