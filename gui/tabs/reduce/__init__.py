"""The Reduce tab."""

from .tab import ReduceTab

__all__ = ["ReduceTab"]
