"""The classifiers."""

from ..algorithm import Registry
from .base import Classifier, Population, Predictor
from .naive_bayes import NaiveBayes
from .rbf_network import RbfNetwork
from .svm import Svm

CLASSIFIERS = Registry[Classifier]("classifier", Svm, NaiveBayes, RbfNetwork)

__all__ = ["CLASSIFIERS", "Classifier", "NaiveBayes", "Population", "Predictor", "RbfNetwork", "Svm"]
