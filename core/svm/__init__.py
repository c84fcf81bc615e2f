"""An exact support vector machine. `SVC` is its scikit-learn face; `Problem` is the plain one."""

from typing import TYPE_CHECKING, Any

from .kernel import Kernel, KernelName
from .machine import Machine
from .solver import Effort
from .training import Problem, Training

if TYPE_CHECKING:
    from .estimator import SVC

__all__ = ["SVC", "Effort", "Kernel", "KernelName", "Machine", "Problem", "Training"]


def __getattr__(name: str) -> Any:
    # scikit-learn takes longer to import than most fits take to run, so only its users pay for it.
    if name != "SVC":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .estimator import SVC

    return SVC
