"""The classic methods of instance selection and clustering, to compare others with."""

from .condensing import Cnn, Drop3
from .editing import Enn, Tomek
from .kmeans import KMeans

__all__ = ["Cnn", "Drop3", "Enn", "KMeans", "Tomek"]
