"""An exact support vector machine. `SVC` is its scikit-learn face; `Problem` is the plain one.

To read the solver, start with `dual.py` for the problem and `reference.py` for the arithmetic in plain numpy.
Then `solver.py` has the outer loop, and `blocks.py` the kernel routines and their memory layout.
"""

from ..runtime.lazy import exports

__getattr__, __dir__, __all__ = exports(__name__, __file__)
