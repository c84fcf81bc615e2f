"""ARFF has no syntax for units, so those that the names do not show are kept in a header comment."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..dataset import Attribute
from ..units import split_unit

_PREFIX = "parelab units:"


def unit_comments(attributes: Sequence[Attribute]) -> list[str]:
    units = {each.name: each.unit for each in attributes if each.unit and each.unit != split_unit(each.name)[1]}
    return [f"{_PREFIX} {json.dumps(units)}"] if units else []


def with_units(attributes: list[Attribute], comments: list[str]) -> list[Attribute]:
    """Restore what `unit_comments` wrote, passing over a comment that an edit has spoilt."""
    units: dict[str, object] = {}
    for comment in comments:
        if comment.startswith(_PREFIX):
            with suppress(ValueError, TypeError, RecursionError):
                units.update(json.loads(comment.removeprefix(_PREFIX)))
    for at, attribute in enumerate(attributes):
        unit = units.get(attribute.name) or split_unit(attribute.name)[1]
        if unit and isinstance(unit, str) and not attribute.is_coded:
            attributes[at] = replace(attribute, unit=unit)
    return attributes
