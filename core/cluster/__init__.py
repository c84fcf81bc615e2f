"""The dynamically growing self-organising tree (DGSOT)."""

from .learning import Growth
from .tree import Tree

__all__ = ["Growth", "Tree"]
