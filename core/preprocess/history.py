"""Following a history of edits: back to the names in the file, and forward on a later file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..algorithm import Algorithm, Names
from ..data import Attribute, Dataset
from ..data.matching import positions_in
from ..errors import InputError, quoted
from .edits import Edit, MissingCodes, Remove, Rename, Retype
from .roles import SetRole


def original_name(name: str, history: Sequence[Algorithm]) -> str:
    """What the file calls the attribute that has this name after the history."""
    for entry in reversed(history):
        if isinstance(entry, Rename) and entry.to == name:
            name = entry.attributes[0]
    return name


def _changed_by(kind: type[Edit], edits: Sequence[Edit]) -> list[str]:
    """The attributes that edits of this kind were made to, by their names in the file."""
    made = ((at, edit) for at, edit in enumerate(edits) if isinstance(edit, kind))
    return [original_name(name, edits[:at]) for at, edit in made for name in edit.attributes]


def removed_columns(edits: Sequence[Edit]) -> list[str]:
    """By their names in the file."""
    return _changed_by(Remove, edits)


def before_edits(attributes: Iterable[Attribute], edits: Sequence[Edit]) -> list[Attribute]:
    """The edited attributes as a later file is expected to hold them.

    One whose type was changed is left out: like the training file's, it is read as it looks and then changed.
    """
    retyped = set(_changed_by(Retype, edits))
    by_origin = {original_name(attribute.name, edits): attribute for attribute in attributes}
    expected = [replace(attribute, name=name) for name, attribute in by_origin.items() if name not in retyped]
    # A later file may have the new names already, as an export of the edited data does.
    taken = {name.casefold() for name in (*by_origin, *removed_columns(edits))}
    return [*expected, *(attribute for attribute in by_origin.values() if attribute.name.casefold() not in taken)]


def replayed(edits: Iterable[Edit], data: Dataset) -> Dataset:
    """Make the training data's edits to another file, as far as it has the attributes."""
    removed: set[str] = set()
    for edit in edits:
        found = _present(edit.attributes, data)
        if isinstance(edit, Remove):
            # Left in place until the name is used again: a loose match might be a column that is needed.
            removed.update(edit.attributes)
        elif isinstance(edit, Rename):
            data = _renamed(edit, data, name_was_removed=edit.to in removed)
            removed.discard(edit.to)
        elif isinstance(edit, MissingCodes):
            data = data.changed(found, edit.blank_where_possible)
        elif found and not isinstance(edit, SetRole):
            data = edit.replace(attributes=found).apply(data)
    return data


def _present(wanted: Names, data: Dataset) -> Names:
    """Those of the names that the table has, as it spells them."""
    names = list(data.positions)
    return tuple(names[at] for at in positions_in(names, wanted) if at is not None)


def _renamed(edit: Rename, data: Dataset, name_was_removed: bool) -> Dataset:
    """A column that has the new name already is not the one that was trained on, and gives way."""
    if found := _present(edit.attributes, data):
        if edit.to in data.positions and edit.to not in found:
            data = data.with_columns(data.columns_except({edit.to}))
        return edit.replace(attributes=found).apply(data)
    if name_was_removed and _present((edit.to,), data):
        old = quoted(edit.attributes[0])
        new = quoted(edit.to)
        raise InputError(f"The file lacks {old}, which took the place of the removed {new} in the training data.")
    return data
