"""What ARFF has no syntax for, kept in header comments: roles, and the mark of a reduced file."""

import json
import re
from contextlib import suppress
from dataclasses import replace

from ..dataset import Dataset, Roles

_PREFIX = "parelab "
_PROFILE_FOLDER = re.compile(r"(?<=profile=)(?:(')[^']*|\S*)[/\\]")
"""Files from PareLab 0.1.0 name a profile with its folder, which must not pass into what is made from them."""


def remarks(data: Dataset) -> list[str]:
    facts = {**vars(data.roles), "reduced-by": data.reduced_by, "reduced-for": data.reduced_for}
    return [f"{_PREFIX}{key}: {json.dumps(value)}" for key, value in facts.items() if value]


def apply_remarks(data: Dataset, comments: list[str]) -> Dataset:
    """Restore what `remarks` wrote, passing over whatever an edit of the file has outdated."""
    facts: dict[str, object] = {}
    for comment in comments:
        if comment.startswith(_PREFIX):
            key, _, value = comment.removeprefix(_PREFIX).partition(":")
            with suppress(ValueError, RecursionError):
                facts[key] = json.loads(value)

    def known(name: object) -> str | None:
        return name if isinstance(name, str) and name in data.positions else None

    outcome = known(facts.get("outcome")) or data.roles.outcome or data.attributes[-1].name
    positive, ignored = facts.get("positive"), facts.get("ignored")
    roles = Roles(
        outcome,
        str(positive) if positive in data.attribute(outcome).labels else None,
        known(facts.get("patient")),
        tuple(filter(known, ignored)) if isinstance(ignored, list) else (),
    )
    reduced_by = _PROFILE_FOLDER.sub(r"\1", str(facts.get("reduced-by", "")))
    return replace(data, roles=roles, reduced_by=reduced_by, reduced_for=str(facts.get("reduced-for", "")))
