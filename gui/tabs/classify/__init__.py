"""The Classify tab."""

from .tab import ClassifyTab

__all__ = ["ClassifyTab"]
