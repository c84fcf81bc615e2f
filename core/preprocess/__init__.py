"""Edits to a table, and steps that are learned from its training rows."""

from ..algorithm import Registry
from .edits import Edit, MissingCodes, Remove, Rename, Retype, ValidRange
from .pca import Pca
from .roles import Duplicates, SetRole
from .selection import Select
from .steps import Impute, Rescale, Step, Transform
from .text import Text
from .tf_idf import TfIdf

STEPS = Registry[Edit | Step](
    "step", Remove, Rename, Retype, MissingCodes, ValidRange, SetRole, Duplicates, Impute, Rescale, Pca,
    Text, TfIdf, Select,
)  # fmt: skip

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
    "Select",
    "SetRole",
    "Step",
    "Text",
    "TfIdf",
    "Transform",
    "ValidRange",
]
