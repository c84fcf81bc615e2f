"""Edits to a table, and steps that are learned from its training rows."""

from ..algorithm import Registry
from .edits import Edit, MissingCodes, Remove, Rename, Retype, ValidRange
from .pca import Pca
from .roles import Duplicates, SetRole
from .steps import Impute, Rescale, Step, Transform

STEPS = Registry[Edit | Step](
    "step", Remove, Rename, Retype, MissingCodes, ValidRange, SetRole, Duplicates, Impute, Rescale, Pca
)

__all__ = [
    "STEPS",
    "Duplicates",
    "Edit",
    "Impute",
    "MissingCodes",
    "Pca",
    "Remove",
    "Rename",
    "Rescale",
    "Retype",
    "SetRole",
    "Step",
    "Transform",
    "ValidRange",
]
