"""Edits to a table, and steps that are learned from its training rows."""

from ..algorithm import Registry
from .cohort import CohortStep, Deduplicate, Filter, OneVisit
from .correction import Correct
from .derive import Derive
from .edits import Edit, MissingCodes, Remove, Rename, Retype, Scope, ValidRange
from .pca import Pca
from .rare import GroupRare
from .recode import Bands, IcdChapters, Prefix, Recode
from .roles import Duplicates, SetRole
from .selection import Select
from .steps import Impute, Rescale, Step, Transform
from .text import Text
from .tf_idf import TfIdf
from .unit_conversion import ConvertUnit

STEPS = Registry[Edit | Step](
    "step",
    *(Remove, Rename, Retype, MissingCodes, ValidRange, SetRole, Duplicates),
    *(Filter, Deduplicate, OneVisit),
    *(Recode, Prefix, IcdChapters, Bands, ConvertUnit, Derive, Correct),
    *(Impute, GroupRare, Rescale, Pca, Text, TfIdf, Select),
)

__all__ = [
    "STEPS",
    "Bands",
    "CohortStep",
    "ConvertUnit",
    "Correct",
    "Deduplicate",
    "Derive",
    "Duplicates",
    "Edit",
    "Filter",
    "GroupRare",
    "IcdChapters",
    "Impute",
    "MissingCodes",
    "OneVisit",
    "Pca",
    "Prefix",
    "Recode",
    "Remove",
    "Rename",
    "Rescale",
    "Retype",
    "Scope",
    "Select",
    "SetRole",
    "Step",
    "Text",
    "TfIdf",
    "Transform",
    "ValidRange",
]
