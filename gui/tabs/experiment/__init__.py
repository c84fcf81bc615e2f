"""The Experiment tab."""

from .tab import ExperimentTab

__all__ = ["ExperimentTab"]
