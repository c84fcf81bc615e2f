"""A column of cells as text, before it is decided what they mean."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array, Ints, Mask
from ...errors import quoted
from ...runtime import limits
from ..dataset import Kind

Row = Sequence[str]
TextFunction = Callable[[pa.Array], Array]
"""Gives one result for each text."""

_TEXTS_PER_BATCH = 50_000
_CELLS_PER_BATCH = 500_000
_GUARDED = re.compile(r"""^="(.*)"$|^'([-=+@].*|\d+)$""")


class _Batch:
    """The texts of neighbouring columns, worked on together.

    Arrow compiles a pattern anew at each call, which in a wide table would take longer than the matching.
    """

    def __init__(self, members: Sequence[pa.Array]) -> None:
        self._members = members
        self._results: dict[TextFunction, Array] = {}
        self._found: dict[str, list[bool]] = {}

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self._members))]

    @cached_property
    def _texts(self) -> pa.Array:
        return self._members[0] if len(self._members) == 1 else pa.concat_arrays(self._members)

    def _all_results(self, function: TextFunction) -> Array:
        if function not in self._results:
            self._results[function] = function(self._texts)
            self._results[function].flags.writeable = False
        return self._results[function]

    def computed(self, function: TextFunction, member: int) -> Array:
        return self._all_results(function)[self._starts[member] : self._starts[member + 1]]

    def has(self, pattern: str, member: int) -> bool:
        if pattern not in self._found:
            matches = np.flatnonzero(self._all_results(matcher(pattern)))
            self._found[pattern] = (np.diff(np.searchsorted(matches, self._starts)) > 0).tolist()
        return self._found[pattern][member]


@cache
def matcher(pattern: str) -> TextFunction:
    """Tells which texts match the pattern as a whole, whatever their case."""

    def matches(texts: pa.Array) -> Mask:
        found = pc.match_substring_regex(texts, f"^(?:{pattern})$", ignore_case=True)
        return np.asarray(found.to_numpy(zero_copy_only=False))

    return matches


def _have_outer_spaces(texts: pa.Array) -> Mask:
    return np.asarray(pc.not_equal(texts, pc.utf8_trim_whitespace(texts)).to_numpy(zero_copy_only=False))


@dataclass(eq=False)
class Column:
    """Cells as indices (`codes`) into their distinct `texts`, which have no outer spaces.

    Masks and readings have one entry for each distinct text, so a text is examined once however often it occurs.
    """

    name: str
    texts: pa.Array
    codes: Ints
    lines: Ints
    """Each cell's line in the file."""
    unit: str = ""
    declared: Kind | None = None
    """The type, if the file states one."""
    is_outcome: bool = False
    is_ignored: bool = False

    def __post_init__(self) -> None:
        self._batch = _Batch([self.texts])
        self._member = 0

    @classmethod
    def of(cls, name: str, cells: pa.Array, lines: Ints) -> Column:
        coded = pc.utf8_trim_whitespace(cells).dictionary_encode()
        return cls(name, coded.dictionary, coded.indices.to_numpy(), lines)

    @classmethod
    def all_of(cls, names: Sequence[str], cells: Sequence[pa.Array], lines: Ints) -> list[Column]:
        """Like `of` for each column, but quicker for many. The cells may be dictionary-encoded already."""
        columns = []
        for name, part in zip(names, cells, strict=True):
            coded = part if isinstance(part, pa.DictionaryArray) else part.dictionary_encode()
            # Most columns have few distinct texts, and their codes take a half or a quarter of the memory.
            codes = coded.indices.to_numpy().astype(np.min_scalar_type(-1 - len(coded.dictionary)), copy=False)
            columns.append(cls(name, coded.dictionary, codes, lines))
        batch_together(columns)
        spaced = [column for column in columns if np.count_nonzero(column.computed(_have_outer_spaces))]
        for column in spaced:
            trimmed = pc.utf8_trim_whitespace(column.texts).dictionary_encode()
            column.texts = trimmed.dictionary
            column.codes = trimmed.indices.to_numpy()[column.codes]
        batch_together(spaced)
        return columns

    def only(self, rows: Mask | Ints) -> Column:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        renumbered = np.cumsum(used) - 1
        return Column(
            self.name,
            self.texts.filter(used),
            renumbered[codes],
            self.lines[rows],
            self.unit,
            self.declared,
            self.is_outcome,
            self.is_ignored,
        )

    def computed(self, function: TextFunction) -> Array:
        """The function's results for the distinct texts. They are read-only."""
        return self._batch.computed(function, self._member)

    def matching(self, pattern: str) -> Mask:
        return self.computed(matcher(pattern))

    def has(self, pattern: str) -> bool:
        """Whether any text matches."""
        return self._batch.has(pattern, self._member)

    def cell(self, row: int) -> str:
        return str(self.texts[self.codes[row]].as_py())

    def chosen_texts(self, chosen: Mask) -> list[str]:
        return list(self.texts.filter(chosen).to_pylist()) if chosen.any() else []

    def rows_with(self, text: str) -> Mask:
        return np.asarray(self.codes == self.texts.index(text).as_py())

    def count(self, chosen: Mask) -> int:
        """How many cells have one of the chosen texts."""
        return int(np.count_nonzero(chosen.take(self.codes)))

    def example(self, chosen: Mask) -> str:
        """Where the first cell with one of the chosen texts is, and what it says."""
        row = int(chosen[self.codes].argmax())
        return f"line {self.lines[row]}, column {quoted(self.name)}: {quoted(self.cell(row))}"


def batch_together(columns: Sequence[Column]) -> None:
    """Let neighbouring columns share the work of `Column.computed`. This changes no result."""
    members: list[Column] = []
    size = 0
    for column in columns:
        size += len(column.texts)
        members.append(column)
        if size >= _TEXTS_PER_BATCH or column is columns[-1]:
            batch = _Batch([member.texts for member in members])
            for position, member in enumerate(members):
                member._batch = batch
                member._member = position
            members = []
            size = 0


def transposed(rows: Iterable[Row], width: int) -> list[pa.Array]:
    """Rows of at most `width` cells as columns, a batch at a time so that few Python strings live at once."""
    pieces: list[list[pa.Array]] = [[] for _ in range(width)]
    count = 0
    rows = iter(rows)
    full_width = [""] * width
    while batch := list(islice(rows, 1 + _CELLS_PER_BATCH // width)):
        count += len(batch)
        limits.CELLS.check(count * width)
        for piece, cells in zip(pieces, zip_longest(full_width, *batch, fillvalue=""), strict=False):
            piece.append(pa.array(cells[1:], pa.string()))
    return [pa.chunked_array(piece, pa.string()).combine_chunks() for piece in pieces]


def unguarded(text: str) -> str:
    """Without what was added to keep a spreadsheet from taking it for a number or formula."""
    if text[:1] in "='":
        text = _GUARDED.sub(lambda found: found[1] or found[2] or "", text)
    return unicodedata.normalize("NFC", text)
