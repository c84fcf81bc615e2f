"""Everything that a user has set and found."""

from .project import Project, SizeComparison

__all__ = ["Project", "SizeComparison"]
