"""Declaring an algorithm once. Its spec string, validation, form and documentation all derive from that."""

from .declaration import Algorithm, option, redefault
from .parameter import Names, Parameter, spelled
from .registry import Registry

__all__ = ["Algorithm", "Names", "Parameter", "Registry", "option", "redefault", "spelled"]
