"""Testing a recipe on held-out rows. It also offers the supported names of `training`."""

from ..scoring import ThresholdRule
from ..training.model import Model
from ..training.pipeline import prepare, train
from ..training.recipe import Recipe
from .by_column import EachInTurn, LatestRows, RowsWhere
from .evaluation import evaluate
from .extras import Extras
from .protocols import CrossValidation, OnTraining, PercentageSplit, Protocol, SeparateFile
from .result import Arm, Evaluation

__all__ = [
    "Arm",
    "CrossValidation",
    "EachInTurn",
    "Evaluation",
    "Extras",
    "LatestRows",
    "Model",
    "OnTraining",
    "PercentageSplit",
    "Protocol",
    "Recipe",
    "RowsWhere",
    "SeparateFile",
    "ThresholdRule",
    "evaluate",
    "prepare",
    "train",
]
