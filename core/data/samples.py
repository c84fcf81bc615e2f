"""Data to try the program on, with no file and no network."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from ..runtime import limits
from .dataset import Attribute, Dataset, Kind


def from_matrix(name: str, matrix: Any, classes: Array, labels: Sequence[str], names: Sequence[str] = ()) -> Dataset:
    """Numeric predictors, dense or sparse, and an outcome, given as indices into `labels`."""
    names = names or [f"x{index + 1}" for index in range(matrix.shape[1])]
    outcome = Attribute("class", Kind.NOMINAL, tuple(labels))
    if isinstance(matrix, np.ndarray):
        values = np.empty((len(matrix), len(names) + 1), order="F")
        values[:, :-1] = matrix
        values[:, -1] = classes
    else:
        from scipy.sparse import hstack

        values = hstack([matrix, classes[:, None]], "csc")
    return Dataset.of(name, [*map(Attribute, names), outcome], values)


def breast_cancer() -> Dataset:
    """The Wisconsin diagnostic set (Wolberg, Street and Mangasarian), as scikit-learn bundles it."""
    from sklearn.datasets import load_breast_cancer

    bunch = load_breast_cancer()
    return from_matrix(
        "breast-cancer", bunch.data, 1 - bunch.target, ("benign", "malignant"), bunch.feature_names.tolist()
    )


def digits() -> Dataset:
    """Handwritten digits (Alpaydin and Kaynak), as scikit-learn bundles them."""
    from sklearn.datasets import load_digits

    bunch = load_digits()
    return from_matrix("digits", bunch.data, bunch.target, list("0123456789"), bunch.feature_names)


def waveform(rows: int = 5000, seed: int = 1) -> Dataset:
    """Breiman's problem: each class mixes two of three triangular waves, with unit noise at 21 points."""
    limits.CELLS.check(rows * 22)
    random = np.random.default_rng(seed)
    waves = np.maximum(6 - np.abs(np.arange(1, 22) - np.array([[11], [15], [7]])), 0)
    classes = random.integers(3, size=rows)
    first, second = np.array([[0, 1], [0, 2], [1, 2]])[classes].T
    mix = random.random(rows)
    matrix = random.standard_normal((21, rows))
    for point, heights in zip(matrix, waves.T, strict=True):
        point += mix * heights[first] + (1 - mix) * heights[second]
    return from_matrix("waveform", matrix.round(4, out=matrix).T, classes, ("0", "1", "2"))


def network_traffic() -> Dataset:
    """The eight rows with which Li and Yang illustrate tolerance compression (their Table 3.1)."""
    hosts = tuple(f"{host}.xx.xx.xx" for host in (149, 163, 178, 129, 133, 190, 168, 177))
    columns = [
        (Attribute("IP Address", Kind.STRING, hosts), range(8)),
        (Attribute("Proxy", Kind.NOMINAL, ("No", "Yes")), (1, 0, 1, 1, 1, 0, 0, 1)),
        (Attribute("Duration"), (12, 16, 27, 15, 32, 19, 26, 18)),
        (Attribute("Byte-count"), (2000, 24000, 100000, 20000, 300000, 40000, 58000, 80000)),
        (Attribute("Packets"), (1, 5, 19, 8, 35, 9, 18, 15)),
        (Attribute("Protocol", Kind.NOMINAL, ("Http", "Ftp")), (0, 0, 1, 0, 1, 0, 0, 1)),
    ]
    return Dataset.of("network-traffic", [a for a, _ in columns], np.array([list(v) for _, v in columns]).T)
