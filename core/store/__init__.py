"""Models and projects as versioned files, without pickle."""

from .archive import load_model, load_project, save_model, save_project
from .stored_type import StoredType, record

__all__ = [
    "StoredType",
    "load_model",
    "load_project",
    "record",
    "save_model",
    "save_project",
]
