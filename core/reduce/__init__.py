"""The reducers."""

from ..runtime.lazy import exports

__getattr__, __dir__, __all__ = exports(__name__, __file__)
