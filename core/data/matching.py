"""Reading one table in the terms of another: columns by name, labels by what they say."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Mask
from ..errors import InputError, counted, listed, quoted
from .conversion import as_labels, converted, read_value, recoded
from .dataset import Attribute, Dataset, Kind
from .storage import Content
from .units import split_unit, units_differ


class Matched(NamedTuple):
    data: Dataset
    unseen: dict[str, Mask]
    """By attribute, the rows whose label was never declared. It is read as missing."""

    def notes(self) -> list[str]:
        return [
            f"{counted(int(rows.sum()), 'row has', 'rows have')} a label of {quoted(name)} "
            "that the training data lacks; it is treated as missing."
            for name, rows in self.unseen.items()
        ]


def loosely(text: str) -> str | float:
    """The same for texts that differ only in case, spacing or a number's spelling."""
    number = read_value(text, Kind.NUMERIC)
    return " ".join(text.casefold().split()) if number is None else number


def positions_in(known: Sequence[str], texts: Sequence[str]) -> list[int | None]:
    """Where each text stands in `known`: as it is, or else but for case, spacing or a number's spelling."""
    exact = {text: position for position, text in enumerate(known)}
    if all(text in exact for text in texts):
        return [exact[text] for text in texts]
    loose: dict[str | float, int | None] = {}
    for position, key in enumerate(map(loosely, known)):
        loose[key] = None if key in loose else position
    return [exact[text] if text in exact else loose.get(loosely(text)) for text in texts]


def column_positions(names: Sequence[str], wanted: Sequence[str]) -> list[int | None]:
    """Like `positions_in`, and failing that without the units, so that "glucose (mg/dL)" finds "glucose"."""
    found = positions_in(names, wanted)
    if None not in found:
        return found
    taken = set(found)
    free = [at for at in range(len(names)) if at not in taken]
    stems = [split_unit(names[at])[0] for at in free]
    repeats = Counter(stems)
    by_stem = positions_in(stems, [split_unit(name)[0] for name in wanted])
    for place, at in enumerate(by_stem):
        if found[place] is None and at is not None and repeats[stems[at]] == 1:
            found[place] = free[at]
    return found


def _unit(attribute: Attribute) -> str:
    """A model from PareLab 0.1 has a heading's unit only in the name."""
    return attribute.unit or split_unit(attribute.name)[1]


def check_unit(name: str, trained: str, here: str) -> None:
    if units_differ(trained, here):
        raise InputError(f"{quoted(name)} is in {here} here, but was in {trained} in training.")


def match(data: Dataset, wanted: Sequence[Attribute], optional: Sequence[str | None] = ()) -> Matched:
    """`data` with exactly the wanted attributes. An `optional` one that is absent comes out as missing."""
    found = column_positions(list(data.positions), [attribute.name for attribute in wanted])
    if absent := [a.name for a, at in zip(wanted, found, strict=True) if at is None and a.name not in optional]:
        raise InputError(f"The file lacks {len(absent)} of the training data's attributes: {listed(absent)}.")
    columns: list[tuple[Attribute, Content]] = []
    unseen = {}
    for attribute, at in zip(wanted, found, strict=True):
        values: Content
        if at is None:
            values = np.full(len(data), np.nan)
        elif attribute.kind is Kind.STRING:  # Free text has no fixed labels to match.
            text, values = converted(data.attributes[at], data.storage.column(at), Kind.STRING)
            columns.append((replace(text, name=attribute.name), values))
            continue
        elif attribute.is_coded:
            labels, codes = as_labels(data.attributes[at], data.storage.column(at))
            values = recoded(codes, [np.nan if p is None else p for p in positions_in(attribute.labels, labels)])
            if (strange := np.isnan(values) & ~np.isnan(codes)).any():
                unseen[attribute.name] = strange
        else:
            here = data.attributes[at]
            check_unit(attribute.name, trained=_unit(attribute), here=_unit(here))
            values = at if attribute.kind is here.kind else converted(here, data.storage.column(at), attribute.kind)[1]
        columns.append((attribute, values))
    return Matched(data.with_columns(columns), unseen)
