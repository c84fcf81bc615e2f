"""Values as JSON and arrays. Only the classes listed here can be written or built.

Their names and fields are the file format: a change needs a migration in `archive`, and a new field a default.
"""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..classify import CLASSIFIERS, densities, naive_bayes, rbf_network, svm
from ..data import Attribute, Dataset, Encoder, Kind, Roles, encoding, loading, storage
from ..evaluate import calibration, experiment, model, pipeline, plan, preparation, protocols, result
from ..evaluate.trade_off import Point, TradeOff
from ..matrices import SparseMatrix
from ..preprocess import STEPS, pca, steps
from ..reduce import REDUCERS
from ..reduce.budget import Keep
from ..svm import Kernel, Machine
from ..tolerance import Profile, Tolerance
from .project import Project, Result, SizeComparison

# fmt: off
_CLASSES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *CLASSIFIERS, *REDUCERS, *STEPS,
        Attribute, Dataset, Kind, Roles, Encoder, encoding.EncodedAttribute, loading.Source,
        storage.DenseStorage, storage.SparseStorage, SparseMatrix,
        Kernel, Machine, svm.SvmPredictor,
        densities.LabelCounts, naive_bayes.BayesPredictor, naive_bayes.RoundedNormal,
        rbf_network.Basis, rbf_network.Gaussians, rbf_network.NetworkPredictor,
        steps.Filling, steps.Scaling, pca.Components, Keep, Profile, Tolerance,
        calibration.Calibration, pipeline.Pipeline, pipeline.Recipe, model.Model,
        protocols.CrossValidation, protocols.OnTraining, protocols.PercentageSplit, protocols.SeparateFile,
        result.Arm, result.Evaluation,
        plan.Plan, preparation.Preparation, experiment.CellResult, experiment.Experiment,
        Point, TradeOff, SizeComparison, Project, Result,
    )
}
# fmt: on


def encode(value: Any, arrays: list[Array]) -> Any:
    """The value as JSON data. Its arrays are appended to `arrays`, and referred to by position."""
    name = type(value).__name__
    if _CLASSES.get(name) is type(value):
        if isinstance(value, str):
            return {"type": name, "text": str(value)}
        fields = {field.name: encode(getattr(value, field.name), arrays) for field in dataclasses.fields(value)}
        return {"type": name, "fields": fields}
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if sparse.issparse(value):
        parts = encode((value.data, value.indices, value.indptr), arrays)
        return {"sparse": value.format, "shape": encode(value.shape, arrays), "parts": parts}
    if isinstance(value, Mapping):
        return {"map": {key: encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, tuple | list):
        return [encode(item, arrays) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"{name} is not a class that can be stored")


def decode(data: Any, array: Callable[[int], Array]) -> Any:
    if isinstance(data, list):
        return tuple(decode(item, array) for item in data)
    if not isinstance(data, dict):
        return data
    if "array" in data:
        return array(data["array"])
    if "sparse" in data:
        kind = {"csr": sparse.csr_array, "csc": sparse.csc_array}[data["sparse"]]
        matrix = kind(decode(data["parts"], array), shape=data["shape"])
        matrix.check_format()  # Compiled loops trust its indices.
        return matrix
    if "map" in data:
        return {key: decode(item, array) for key, item in data["map"].items()}
    if "text" in data:
        return _CLASSES[data["type"]](data["text"])
    return _CLASSES[data["type"]](**{key: decode(item, array) for key, item in data["fields"].items()})
