"""The data check: what could make a result wrong, and a step that puts each thing right."""

from .checking import check, open_questions, require_answers
from .finding import Finding, Fix, Level

__all__ = ["Finding", "Fix", "Level", "check", "open_questions", "require_answers"]
