"""Joining preprocessing, reduction and training, and measuring the result."""

from .evaluation import evaluate
from .model import Model
from .pipeline import prepare, train
from .protocols import CrossValidation, OnTraining, PercentageSplit, Protocol, SeparateFile
from .recipe import Recipe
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
