"""Giving every column a name of its own."""

from collections.abc import Collection, Sequence


def unique_names(names: Sequence[str], taken: Collection[str] = ()) -> list[str]:
    """A repeated or `taken` name gets the first free number, as in age_2. The others stay as they are."""
    reserved = set(names)
    used = set(taken)
    next_number: dict[str, int] = {}
    unique = []
    for wanted in names:
        name = wanted
        while name in used or (name != wanted and name in reserved):
            next_number[wanted] = next_number.get(wanted, 1) + 1
            name = f"{wanted}_{next_number[wanted]}"
        used.add(name)
        unique.append(name)
    return unique
