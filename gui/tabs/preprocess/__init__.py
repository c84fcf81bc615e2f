"""The Preprocess tab."""

from .tab import PreprocessTab

__all__ = ["PreprocessTab"]
