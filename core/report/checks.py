"""The data check's findings in words."""

from collections.abc import Sequence

from ..check import Finding, Level
from ..errors import counted
from .table import printable

HEADINGS = {Level.QUESTION: "Only you can know", Level.WARNING: "Worth a look", Level.HANDLED: "Taken care of"}
NOTHING_FOUND = "The check found nothing. It cannot know when each value was recorded, so check that yourself."


def findings_summary(findings: Sequence[Finding]) -> str:
    if not findings:
        return NOTHING_FOUND
    levels = [finding.level for finding in findings]
    questions = counted(levels.count(Level.QUESTION), "question")
    warnings = counted(levels.count(Level.WARNING), "warning")
    return f"{questions}, {warnings}, {levels.count(Level.HANDLED)} taken care of."


def findings_text(name: str, findings: Sequence[Finding]) -> str:
    lines = [f"{name}: {findings_summary(findings)}"]
    for level, heading in HEADINGS.items():
        own = [finding for finding in findings if finding.level is level]
        if own:
            lines += ["", heading]
        for finding in own:
            lines.append(f"- {finding.text}")
            lines += [f"    {fix.title}: {fix.option}" for fix in finding.fixes]
    return "\n".join(map(printable, lines))
