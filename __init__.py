"""PareLab: shrink a training set so that an SVM trains in a fraction of the time."""

__version__ = "0.2.0"
