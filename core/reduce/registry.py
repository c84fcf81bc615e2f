"""The reducers, in the order in which they are offered."""

from ..algorithm import Registry
from .base import Reducer
from .boundary import Boundary
from .dgsot import Dgsot
from .distil.reducer import Distil
from .edited import Edited
from .oct import Oct
from .random_sample import RandomSample
from .rivals import Cnn, Drop3, Enn, KMeans, Tomek
from .rocchio import Rocchio
from .tct import Tct
from .tctd import Tctd
from .tolerance import ToleranceReducer

REDUCERS = Registry[Reducer](
    "reducer",
    Boundary,
    Distil,
    Edited,
    Dgsot,
    Tct,
    Tctd,
    Oct,
    Rocchio,
    RandomSample,
    ToleranceReducer,
    Cnn,
    Enn,
    Tomek,
    Drop3,
    KMeans,
    entry_points="parelab.reducers",
    base=Reducer,
)
