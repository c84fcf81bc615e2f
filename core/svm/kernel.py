"""The kernel functions."""

from dataclasses import dataclass
from typing import Literal

KernelName = Literal["linear", "poly", "rbf"]


@dataclass(frozen=True)
class Kernel:
    """x·z, (gamma·x·z + coef0)**degree, or exp(−gamma·|x − z|²)."""

    name: KernelName = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    @property
    def is_linear(self) -> bool:
        return self.name == "linear" or (self.name == "poly" and self.degree == 1)
