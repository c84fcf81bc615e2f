"""Bringing the labels of different pieces under one list, and joining their rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...errors import quoted
from ...runtime import limits
from ..conversion import read_value, recoded
from ..dataset import Attribute, Dataset, Kind
from ..storage import SparseStorage, stored


def folded(label: str) -> str:
    """What the spellings of one label have in common."""
    return " ".join(label.casefold().split())


def relabelled(known: Attribute, own: Attribute, codes: Floats, exact: bool) -> tuple[Attribute, Floats]:
    """`known` with any new labels of `own` added at the end, and the codes of `own` in its terms."""
    if known.labels[: len(own.labels)] == own.labels:
        return known, codes
    key = str if exact else folded
    labels = list(known.labels)
    places = {key(label): place for place, label in enumerate(labels)} | {text: at for at, text in enumerate(labels)}
    meanings: list[float] = []
    for label in own.labels:
        place = places.get(label, places.get(key(label)))
        if place is None:
            place = places[key(label)] = len(labels)
            labels.append(label)
        meanings.append(place)
    limits.LABELS.check(len(labels), f"{quoted(known.name)}: ")
    return replace(known, labels=tuple(labels)), recoded(codes, meanings)


def with_labels(data: Dataset, known: Mapping[str, Attribute], exact: bool = True, only_used: bool = False) -> Dataset:
    """The table with each nominal attribute's labels those of `known`, followed by any others that it has or uses."""

    def aligned(own: Attribute, codes: Floats) -> tuple[Attribute, Floats]:
        if only_used:
            own, codes = _used_only(own, codes)
        return relabelled(known[own.name], own, codes, exact)

    names = [each.name for each in data.attributes if each.kind is Kind.NOMINAL and each != known[each.name]]
    return data.changed(names, aligned) if names else data


def _used_only(attribute: Attribute, codes: Floats) -> tuple[Attribute, Floats]:
    used = np.unique(codes[~np.isnan(codes)])
    labels = tuple(attribute.labels[code] for code in used.astype(np.intp).tolist())
    return replace(attribute, labels=labels), np.where(np.isnan(codes), np.nan, np.searchsorted(used, codes))


def in_order(attribute: Attribute) -> Attribute:
    """With its labels sorted, as they would be had a table been read whole."""
    numbers = [read_value(label, Kind.NUMERIC) for label in attribute.labels]
    keys = list(map(folded, attribute.labels)) if None in numbers else numbers
    return replace(attribute, labels=tuple(label for _, label in sorted(zip(keys, attribute.labels, strict=True))))


def without_unused_text(data: Dataset) -> Dataset:
    """Free text and ids have a label for nearly every row, so those of the rows that are gone must go too."""
    names = [attribute.name for attribute in data.attributes if attribute.kind is Kind.STRING]
    return data.changed(names, _used_only) if names else data


def joined(parts: Sequence[Dataset]) -> Dataset:
    """The rows of tables that have the same columns, one after another, under all their labels."""
    first = parts[0]
    attributes = list(first.attributes)
    codes: dict[int, Floats] = {}
    for at, attribute in enumerate(attributes):
        if attribute.is_coded and any(part.attributes[at] != attribute for part in parts):
            places: dict[str, int] = {}
            columns = []
            for part in parts:
                meanings = [float(places.setdefault(label, len(places))) for label in part.attributes[at].labels]
                columns.append(recoded(part.storage.column(at), meanings))
            attributes[at] = replace(attribute, labels=tuple(places))
            codes[at] = np.concatenate(columns)
    data = replace(
        first,
        storage=stored(_stacked(parts)),
        weights=np.concatenate([part.weights for part in parts]),
        row_ids=np.concatenate([part.row_ids for part in parts]),
        marked_synthetic=any(part.marked_synthetic for part in parts),
    )
    return data.with_columns([(attribute, codes.get(at, at)) for at, attribute in enumerate(attributes)])


def _stacked(parts: Sequence[Dataset]) -> object:
    if any(part.is_sparse for part in parts):
        from scipy.sparse import csc_array, vstack

        storages = [part.storage for part in parts]
        blocks = [each.matrix if isinstance(each, SparseStorage) else each.window(slice(None)) for each in storages]
        return vstack(list(map(csc_array, blocks)), "csc")
    values = np.empty((sum(map(len, parts)), len(parts[0].attributes)), order="F")
    for at, column in enumerate(values.T):
        np.concatenate([part.storage.column(at) for part in parts], out=column)
    return values
