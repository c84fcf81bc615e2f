"""The classifiers."""

from contextlib import suppress

from ..algorithm import Registry
from ..data import Dataset
from ..errors import InputError
from .base import Classifier, FitResult, Population, Predictor
from .logistic import Logistic
from .naive_bayes import NaiveBayes
from .neighbours import Knn
from .rbf_network import RbfNetwork
from .svm import Svm
from .trees import Forest, Tree

CLASSIFIERS = Registry[Classifier](
    "classifier",
    Svm,
    Logistic,
    NaiveBayes,
    RbfNetwork,
    Knn,
    Tree,
    Forest,
    entry_points="parelab.classifiers",
    base=Classifier,
)


def default_classifier(data: Dataset) -> Classifier:
    """The classifier that a reduced file was made for, or else an SVM."""
    with suppress(InputError):
        return CLASSIFIERS.parse(data.reduced_for)
    return Svm()


__all__ = [
    "CLASSIFIERS",
    "Classifier",
    "FitResult",
    "Forest",
    "Knn",
    "Logistic",
    "NaiveBayes",
    "Population",
    "Predictor",
    "RbfNetwork",
    "Svm",
    "Tree",
    "default_classifier",
]
