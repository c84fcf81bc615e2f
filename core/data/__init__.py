"""Tables of data, and the files that they come from and go to."""

from .dataset import Attribute, Dataset, Kind, Roles
from .encoding import Encoder, Scale

__all__ = ["Attribute", "Dataset", "Encoder", "Kind", "Roles", "Scale"]
