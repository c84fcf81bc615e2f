"""An exact support vector machine. `SVC` is its scikit-learn face; `Problem` is the plain one."""

from ..lazy import exports

__getattr__, __dir__, __all__ = exports(__name__, __file__)
