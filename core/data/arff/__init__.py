"""ARFF as Weka reads it: liac-arff's quoting, with the rest of the format filled in."""

from .reader import read_arff
from .writer import write_arff

__all__ = ["read_arff", "write_arff"]
