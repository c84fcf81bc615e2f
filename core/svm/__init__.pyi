from .estimator import SVC as SVC
from .frame import scale_gamma as scale_gamma
from .kernel import Kernel as Kernel
from .kernel import KernelName as KernelName
from .machine import Machine as Machine
from .solver import SolverOptions as SolverOptions
from .training import Problem as Problem
from .training import TrainingResult as TrainingResult
