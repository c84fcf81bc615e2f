"""Keeping a model from learning its outcome, or a patient's id, through a derived attribute."""

from collections.abc import Sequence

from ..data import Dataset
from ..errors import quoted
from .edits import Edit, Rename
from .history import origins
from .roles import SetRole


def without_kin(data: Dataset, edits: Sequence[Edit]) -> Dataset:
    """Ignore what `kin` finds. `data` has been through the edits, and has its outcome."""
    found = kin(data, edits)
    new = [name for name in found if name not in data.roles.ignored]
    return data.with_roles(ignored=(*data.roles.ignored, *new)) if new else data


def kin(data: Dataset, edits: Sequence[Edit]) -> dict[str, str]:
    """The attributes that share a source with the outcome or the patient id, each with a sentence that says so.

    One may be made from the outcome, or the outcome from it, or both from a third. It is left out of the list if the
    user has made it a predictor since, as they may a baseline value when the outcome is a change from it.
    """
    made_at, vouched_at = _positions(edits)
    if not made_at:
        return {}
    renamed = {edit.to for edit in edits if isinstance(edit, Rename)}
    found = {}
    for role, target in (("the patient id", data.roles.patient), ("the outcome", data.roles.outcome)):
        if target is None:
            continue
        sources = origins([target], edits)
        candidates = {*sources, *made_at, *renamed} & data.positions.keys()  # Any other is its own source.
        for name in sorted(candidates, key=data.index):
            is_vouched = vouched_at.get(name, -1) > max(made_at.get(name, -1), made_at.get(target, -1))
            has_role = name in (data.roles.patient, data.roles.outcome)
            if not (is_vouched or has_role) and sources & origins([name], edits):
                found[name] = f"{quoted(name)} shares a source with {role} {quoted(target)}, so it is no predictor."
    return found


def set_aside_by_edits(data: Dataset, edits: Sequence[Edit]) -> dict[str, str]:
    """The `kin`, and the derived attributes that were ignored from the start, each with the reason."""
    derived = _positions(edits)[0]
    reason = "is a date, or comes from an identifier or an ignored attribute, so it is no predictor"
    unasked = [name for name in data.roles.ignored if name in derived and name not in data.roles.confirmed]
    return {name: f"{quoted(name)} {reason}." for name in unasked} | kin(data, edits)


def _positions(edits: Sequence[Edit]) -> tuple[dict[str, int], dict[str, int]]:
    """By their last names, where among the edits attributes were derived, and where they were made predictors."""
    made_at: dict[str, int] = {}
    vouched_at: dict[str, int] = {}
    for at, edit in enumerate(edits):
        if edit.creates:
            made_at[edit.creates] = at
        elif isinstance(edit, SetRole) and edit.to == "predictor":
            vouched_at.update(dict.fromkeys(edit.attributes, at))
        elif isinstance(edit, Rename):
            for positions in (made_at, vouched_at):
                position = positions.pop(edit.attributes[0], None)
                positions.pop(edit.to, None)  # It belonged to an attribute that was removed.
                if position is not None:
                    positions[edit.to] = position
    return made_at, vouched_at
