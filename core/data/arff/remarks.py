"""What ARFF has no syntax for, kept in header comments: roles, and how a reduced file came about."""

import json
import re
from contextlib import suppress
from dataclasses import replace

from ..dataset import Dataset, Roles

_PREFIX = "parelab "
_PROFILE_FOLDER = re.compile(r"(?<=profile=)(?:(')[^']*|\S*)[/\\]")
"""Files from PareLab 0.1.0 name a profile with its folder, which must not pass into what is made from them."""
_LINE_BREAK = re.compile(r"(.{160,}?,) (?=\S)")
"""Long JSON is broken at a single space, which the reader puts back."""


def remarks(data: Dataset) -> list[str]:
    roles = data.roles
    facts = {
        "outcome": roles.outcome,
        "positive": roles.positive,
        "patient": roles.patient,
        "ignored": roles.ignored,
        "by-prefix": roles.by_prefix,
        "duplicates": roles.duplicates,
        "confirmed": roles.confirmed,
        "reduced-by": data.reduced_by,
        "reduced-for": data.reduced_for,
        "synthetic": data.is_synthetic,
    }
    lines = [remark_line(key, value) for key, value in facts.items() if value]
    for key, text in (("frame", data.frame), ("steps", data.steps)):
        lines += [f"{_PREFIX}{key}: {piece}" for piece in _LINE_BREAK.sub("\\1\n", text).splitlines()]
    return lines


def remark_line(key: str, value: object) -> str:
    return f"{_PREFIX}{key}: {json.dumps(value)}"


def remark(comments: list[str], key: str) -> str:
    """The text under this key, which may run over several lines."""
    start = f"{_PREFIX}{key}: "
    return " ".join(comment.removeprefix(start) for comment in comments if comment.startswith(start))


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

    def all_known(names: object) -> tuple[str, ...]:
        return tuple(filter(known, names)) if isinstance(names, list) else ()

    outcome = known(facts.get("outcome")) or data.roles.outcome or data.attributes[-1].name
    positive = facts.get("positive")
    patient = known(facts.get("patient"))
    duplicates = facts.get("duplicates")
    roles = Roles(
        outcome=outcome,
        positive=str(positive) if positive in data.attribute(outcome).labels else None,
        patient=patient,
        ignored=all_known(facts.get("ignored")),
        by_prefix=bool(patient and facts.get("by-prefix")),
        duplicates=str(duplicates) if duplicates in ("together", "apart", "untested") else "",
        confirmed=all_known(facts.get("confirmed")),
    )
    reduced_by = _PROFILE_FOLDER.sub(r"\1", str(facts.get("reduced-by", "")))
    return replace(
        data,
        roles=roles,
        reduced_by=reduced_by,
        reduced_for=str(facts.get("reduced-for", "")),
        frame=remark(comments, "frame"),
        steps=remark(comments, "steps"),
        marked_synthetic=bool(facts.get("synthetic")),
    )
