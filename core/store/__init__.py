"""Models and projects as versioned files, without pickle."""

from .archive import load_model, load_project, save_model, save_project
from .project import Project, Result, SizeComparison

__all__ = ["Project", "Result", "SizeComparison", "load_model", "load_project", "save_model", "save_project"]
