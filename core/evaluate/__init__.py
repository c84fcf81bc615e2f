"""Testing a recipe on held-out rows. It also offers the supported names of `training`."""

from ..training.model import Model
from ..training.pipeline import prepare, train
from ..training.recipe import Recipe
from .evaluation import evaluate
from .protocols import CrossValidation, OnTraining, PercentageSplit, Protocol, SeparateFile
from .result import Arm, Evaluation

__all__ = [
    "Arm",
    "CrossValidation",
    "Evaluation",
    "Model",
    "OnTraining",
    "PercentageSplit",
    "Protocol",
    "Recipe",
    "SeparateFile",
    "evaluate",
    "prepare",
    "train",
]
