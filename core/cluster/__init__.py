"""The dynamically growing self-organising tree (DGSOT)."""

from .tree import Growth, Tree

__all__ = ["Growth", "Tree"]
