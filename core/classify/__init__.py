"""The classifiers."""

from ..algorithm import Registry
from .base import Classifier, FitResult, Population, Predictor
from .naive_bayes import NaiveBayes
from .rbf_network import RbfNetwork
from .svm import Svm

CLASSIFIERS = Registry[Classifier](
    "classifier", Svm, NaiveBayes, RbfNetwork, entry_points="parelab.classifiers", base=Classifier
)

__all__ = ["CLASSIFIERS", "Classifier", "FitResult", "NaiveBayes", "Population", "Predictor", "RbfNetwork", "Svm"]
