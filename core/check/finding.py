"""What the data check reports."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ..io.shell import command_line
from ..preprocess import Edit, SetRole


class Level(StrEnum):
    QUESTION = "question"
    """Only the user can know, so nothing is run until it is answered."""
    WARNING = "warning"
    HANDLED = "handled"
    """The safe reading is in force already."""


@dataclass(frozen=True)
class Fix:
    title: str
    """For a button. It holds none of the user's text."""
    step: Edit

    @property
    def spec(self) -> str:
        """The step's spec, with its `to` spelled out even where that is the default."""
        to = self.step.parameters().get("to")
        is_implied = to is not None and vars(self.step)["to"] == to.default
        return f"{self.step.spec} to={vars(self.step)['to']}" if is_implied else self.step.spec

    @property
    def option(self) -> str:
        """The same on the command line."""
        step = self.step
        if isinstance(step, SetRole) and step.positive:
            return command_line(["--positive", step.positive])
        if isinstance(step, SetRole) and step.to in ("outcome", "patient"):
            return command_line(["--class" if step.to == "outcome" else "--patient", step.attributes[0]])
        return command_line(["--step", self.spec])


def role_fix(title: str, role: Any, *names: str) -> Fix:
    return Fix(title, SetRole(attributes=names, to=role))


@dataclass(frozen=True)
class Finding:
    kind: str
    level: Level
    columns: tuple[str, ...]
    text: str
    """It quotes no value of an identifier."""
    fixes: tuple[Fix, ...]
    """The likeliest first. For a finding that is handled, the other choices."""

    def for_command_line(self) -> str:
        return f"{self.text} Settle it with {' or '.join(fix.option for fix in self.fixes)}."

    def json(self) -> dict[str, Any]:
        fixes = [{"title": fix.title, "step": fix.spec, "option": fix.option} for fix in self.fixes]
        return {"kind": self.kind, "level": self.level, "columns": self.columns, "text": self.text, "fixes": fixes}
