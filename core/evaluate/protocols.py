"""Ways of choosing the rows to test on."""

from dataclasses import dataclass

import numpy as np

from ..data import Dataset
from ..data.splits import Split, folds, holdout
from ..errors import InputError


def _check_repeats(repeats: int) -> None:
    if not isinstance(repeats, int) or not 1 <= repeats <= 1000:
        raise InputError(f"Repeats must be a whole number from 1 to 1000, not {repeats!r}.")


def _repeated(description: str, repeats: int) -> str:
    return f"{description}, repeated {repeats} times" if repeats > 1 else description


@dataclass(frozen=True)
class CrossValidation:
    folds: int = 10
    repeats: int = 1

    def __post_init__(self) -> None:
        _check_repeats(self.repeats)
        if not isinstance(self.folds, int) or self.folds < 2:
            raise InputError(f"Cross-validation needs a whole number of folds, at least 2, not {self.folds!r}.")

    def splits(self, data: Dataset, seed: int) -> list[Split]:
        random = np.random.default_rng(seed)
        return [split for _ in range(self.repeats) for split in folds(data, self.folds, random)]

    def __str__(self) -> str:
        return _repeated(f"stratified {self.folds}-fold cross-validation", self.repeats)


@dataclass(frozen=True)
class PercentageSplit:
    percent: float = 75.0
    """The share of rows to train on."""
    repeats: int = 1

    def __post_init__(self) -> None:
        _check_repeats(self.repeats)
        if not isinstance(self.percent, int | float) or not 0 < self.percent < 100:
            raise InputError(f"The split is the percentage to train on, between 0 and 100, not {self.percent!r}.")

    def splits(self, data: Dataset, seed: int) -> list[Split]:
        random = np.random.default_rng(seed)
        return [holdout(data, self.percent / 100, random) for _ in range(self.repeats)]

    def __str__(self) -> str:
        return _repeated(f"a stratified {self.percent:g}/{100 - self.percent:g} split", self.repeats)


@dataclass(frozen=True)
class SeparateFile:
    """The rows themselves are given to `evaluate`."""

    path: str

    def __str__(self) -> str:
        return "a separate test file"


@dataclass(frozen=True)
class OnTraining:
    def __str__(self) -> str:
        return "the training rows themselves"


Resampling = CrossValidation | PercentageSplit
Protocol = Resampling | SeparateFile | OnTraining
