"""Each kernel, rewritten as the one formula that `blocks.py` evaluates. Dense and sparse rows share this.

The formula is a dot product plus a term for each of the two rows, t = u·v + a(x) + a(z):

    Kernel        K(x, z)      gain          u              a(x)
    RBF           2**t         gamma / ln 2  √(2·gain)·x    −gain·|x|²
    polynomial    t**degree    gamma         √gain·x        coef0 / 2
    linear        t            1             x              0

The first line is exp(−gamma·|x − z|²) with the square multiplied out, and in base 2, which is quicker.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from .kernel import Kernel
from .layout import RBF

_MAX_MULTIPLIED_SQUARE = 12.0
"""The most that a column may add to the RBF exponent and still be multiplied. Past it, |x|² − 2xz + |z|²
cancels too many digits, and the column is differenced instead."""


class Expansion(NamedTuple):
    """A kernel's line of the table above."""

    degree: int
    """As in `Form`."""
    gain: float
    coef0: float = 0.0

    @classmethod
    def of(cls, kernel: Kernel) -> Expansion:
        if kernel.name == "rbf":
            return cls(RBF, kernel.gamma / math.log(2))
        if kernel.name == "linear":
            return cls(1, 1.0)
        if kernel.is_linear:  # The dual coefficients sum to 0, so a constant added to a linear kernel cancels.
            return cls(1, kernel.gamma)
        return cls(kernel.degree, kernel.gamma, kernel.coef0)

    @property
    def product_factor(self) -> float:
        """The factor on gain·x·z: for RBF, the 2 of |x|² − 2·x·z + |z|²."""
        return 2.0 if self.degree == RBF else 1.0

    @property
    def allows_centring(self) -> bool:
        """Whether all rows may be shifted alike. RBF does not notice, and a linear kernel moves only its intercept."""
        return self.degree in (RBF, 1)

    def is_too_large_to_multiply(self, distances: Floats) -> Mask:
        """For distances from the centre, each along one column."""
        return (self.degree == RBF) & (math.sqrt(self.gain) * distances > math.sqrt(_MAX_MULTIPLIED_SQUARE))

    def additive_terms(self, scaled_squares: Floats) -> Floats:
        """Each row's a(x), from its gain·|x|²."""
        if self.degree == RBF:
            return -scaled_squares
        return np.full(len(scaled_squares), self.coef0 / 2)
