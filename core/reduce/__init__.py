"""The reducers."""

from ..algorithm import Registry
from .base import Reducer, Reduction, Task
from .boundary import Boundary
from .dgsot import Dgsot
from .oct import Oct
from .random_sample import RandomSample
from .rocchio import Rocchio
from .sized import SizedReducer
from .tct import Tct
from .tctd import Tctd
from .tolerance import ToleranceReducer

REDUCERS = Registry[Reducer]("reducer", Boundary, Dgsot, Tct, Tctd, Oct, Rocchio, RandomSample, ToleranceReducer)

__all__ = [
    "REDUCERS",
    "Boundary",
    "Dgsot",
    "Oct",
    "RandomSample",
    "Reducer",
    "Reduction",
    "Rocchio",
    "SizedReducer",
    "Task",
    "Tct",
    "Tctd",
    "ToleranceReducer",
]
