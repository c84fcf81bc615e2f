"""Following a history of edits back to the columns of the file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..algorithm import Algorithm
from ..data import Attribute
from .cohort import CohortStep
from .edits import Edit, Remove, Rename, Retype
from .recode import Bands, Recoding


def original_name(name: str, history: Sequence[Algorithm]) -> str:
    """What the file, or the edit that derived it, calls the attribute that has this name after the history."""
    for entry in reversed(history):
        if isinstance(entry, Edit) and entry.creates == name:
            break
        if isinstance(entry, Rename) and entry.to == name:
            name = entry.attributes[0]
    return name


def needed_before(entry: Algorithm, names: set[str]) -> set[str]:
    """The attributes from which these come, one entry earlier."""
    if isinstance(entry, Rename) and entry.to in names:
        return names - {entry.to} | {entry.attributes[0]}
    if isinstance(entry, Edit) and entry.creates in names:
        return names - {entry.creates} | set(entry.reads)
    return names


def origins(names: Iterable[str], history: Sequence[Algorithm]) -> set[str]:
    """The columns of the file from which these attributes come."""
    found = set(names)
    for entry in reversed(history):
        found = needed_before(entry, found)
    return found


def is_derived(name: str, history: Sequence[Algorithm]) -> bool:
    """Whether an edit added the attribute that has this name after the history."""
    for entry in reversed(history):
        if isinstance(entry, Edit) and entry.creates == name:
            return True
        if isinstance(entry, Rename) and entry.to == name:
            name = entry.attributes[0]
    return False


def _changed_by(kinds: tuple[type[Edit], ...], edits: Sequence[Edit]) -> list[str]:
    """The file's columns that edits of these kinds were made to, by their names in the file."""
    made = ((edits[:at], edit) for at, edit in enumerate(edits) if isinstance(edit, kinds) and not edit.creates)
    return [original_name(name, before) for before, edit in made for name in edit.reads if not is_derived(name, before)]


def removed_columns(edits: Sequence[Edit]) -> list[str]:
    """By their names in the file."""
    return _changed_by((Remove,), edits)


def source_columns(edits: Sequence[Edit], kinds: tuple[type[Edit], ...] = (Recoding, CohortStep)) -> set[str]:
    """The file's columns that are read to derive an attribute, or by edits of these kinds."""
    reading = ((at, edit) for at, edit in enumerate(edits) if edit.creates or isinstance(edit, kinds))
    return {name for at, edit in reading for name in origins(edit.reads, edits[:at])}


def before_edits(
    attributes: Iterable[Attribute], edits: Sequence[Edit], sources: Sequence[Attribute] = ()
) -> list[Attribute]:
    """The edited attributes as a later file is expected to hold them, after any `sources`, which are as they were read.

    One whose type was changed is left out: like the training file's, it is read as it looks and then changed.
    """
    attributes = list(attributes)
    banded = _changed_by((Bands,), edits)  # A later file may hold the numbers or the bands.
    sources = [source for source in sources if source.name not in banded]
    settled = {*_changed_by((Retype,), edits), *banded, *(source.name for source in sources)}
    from_file = [attribute for attribute in attributes if not is_derived(attribute.name, edits)]
    by_origin = {original_name(attribute.name, edits): attribute for attribute in from_file}
    expected = [replace(attribute, name=name) for name, attribute in by_origin.items() if name not in settled]
    # A later file may have the new names already, as an export of the edited data does.
    taken = {name.casefold() for name in (*by_origin, *settled, *removed_columns(edits))}
    return [*sources, *expected, *(attribute for attribute in attributes if attribute.name.casefold() not in taken)]
