"""The stored types other than algorithms. The text in their declarations is the file format; the Python is not."""

from . import models, projects, tables

DECLARED_TYPES = (*tables.TYPES, *models.TYPES, *projects.TYPES)
