"""The kernel functions."""

from dataclasses import dataclass
from typing import Literal

KernelName = Literal["linear", "poly", "rbf"]


@dataclass(frozen=True)
class Kernel:
    """A kernel function K(x, z). It ignores the fields that its formula lacks.

    linear    x·z
    poly      (gamma·x·z + coef0)**degree
    rbf       exp(−gamma·|x − z|²)
    """

    name: KernelName = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    @property
    def is_linear(self) -> bool:
        """Whether the boundary is flat, as it also is for a polynomial of degree 1."""
        return self.name == "linear" or (self.name == "poly" and self.degree == 1)
