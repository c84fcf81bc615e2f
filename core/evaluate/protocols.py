"""Ways of choosing the rows to test on."""

from dataclasses import dataclass

import numpy as np

from ..data import Dataset
from ..data.splits import Split, folds, holdout
from ..errors import InputError
from .by_column import ByColumn, check_percent


def _check_repeats(repeats: int) -> None:
    if not isinstance(repeats, int) or not 1 <= repeats <= 1000:
        raise InputError(f"Repeats must be a whole number from 1 to 1000, not {repeats!r}.")


def _repeated(description: str, repeats: int) -> str:
    return f"{description}, repeated {repeats} times" if repeats > 1 else description


@dataclass(frozen=True)
class CrossValidation:
    """Stratified k-fold cross-validation: each row is tested once a repeat, by a model that never saw it.

    Each fold has about the same mix of classes. If the data has a patient id, a patient's rows all fall in one
    fold. Steps, reducers and tuning are fitted anew on the training rows of each fold. The recipe's seed decides
    the folds.

    Parameters
    ----------
    folds : int, default=10
        At least 2, and at most the number of rows (or patients).
    repeats : int, default=1
        How many times to shuffle and divide the rows, from 1 to 1000.

    Raises
    ------
    InputError
        If a parameter is out of range. Too few rows for the folds are reported when the rows are split.

    See Also
    --------
    PercentageSplit : One hold-out, which is quicker on large data.

    Examples
    --------
    >>> from parelab.core.classify import Svm
    >>> from parelab.core.data.loading import Source, load
    >>> from parelab.core.evaluate import CrossValidation, Recipe, evaluate
    >>> data = load(Source("sample:waveform:600")).data
    >>> protocol = CrossValidation(folds=5, repeats=2)
    >>> print(protocol)
    stratified 5-fold cross-validation, repeated 2 times
    >>> len(protocol.splits(data, seed=1))
    10
    >>> evaluation = evaluate(data, Recipe(Svm(C=1.0)), protocol)
    """

    folds: int = 10
    repeats: int = 1

    def __post_init__(self) -> None:
        _check_repeats(self.repeats)
        if not isinstance(self.folds, int) or self.folds < 2:
            raise InputError(f"Cross-validation needs a whole number of folds, at least 2, not {self.folds!r}.")

    def splits(self, data: Dataset, seed: int) -> list[Split]:
        """The positions of the training rows and of the test rows, for each fold of each repeat."""
        random = np.random.default_rng(seed)
        return [split for _ in range(self.repeats) for split in folds(data, self.folds, random)]

    def __str__(self) -> str:
        return _repeated(f"stratified {self.folds}-fold cross-validation", self.repeats)


@dataclass(frozen=True)
class PercentageSplit:
    """A stratified hold-out: train on a share of the rows, and test on the rest.

    If the data has a patient id, a patient's rows all fall on one side. The recipe's seed decides the split.

    Parameters
    ----------
    percent : float, default=75.0
        The percentage of rows (or patients) to train on, above 0 and below 100.
    repeats : int, default=1
        How many independent splits to make, from 1 to 1000. Their test rows may overlap.

    Raises
    ------
    InputError
        If a parameter is out of range.

    Examples
    --------
    >>> from parelab.core.data.loading import Source, load
    >>> from parelab.core.evaluate import PercentageSplit
    >>> data = load(Source("sample:waveform:600")).data
    >>> [(training_rows, test_rows)] = PercentageSplit(80).splits(data, seed=1)
    >>> len(training_rows), len(test_rows)
    (480, 120)
    """

    percent: float = 75.0
    repeats: int = 1

    def __post_init__(self) -> None:
        _check_repeats(self.repeats)
        check_percent(self.percent)

    def splits(self, data: Dataset, seed: int) -> list[Split]:
        """The positions of the training rows and of the test rows, for each repeat."""
        random = np.random.default_rng(seed)
        return [holdout(data, self.percent / 100, random) for _ in range(self.repeats)]

    def __str__(self) -> str:
        return _repeated(f"a stratified {self.percent:g}/{100 - self.percent:g} split", self.repeats)


@dataclass(frozen=True)
class SeparateFile:
    """Train on all the rows, and test on those of another file, such as another hospital's.

    The file is not read here: load it, and give it to `evaluate` as `test`. Its columns are matched by name.

    Parameters
    ----------
    path : str
        Where the test rows came from, so that the run can be repeated.

    Examples
    --------
    >>> from parelab.core.classify import Svm
    >>> from parelab.core.data.loading import Source, load
    >>> from parelab.core.evaluate import Recipe, SeparateFile, evaluate
    >>> data = load(Source("sample:waveform:600")).data
    >>> path = "sample:waveform:200"
    >>> test = load(Source(path)).data
    >>> evaluation = evaluate(data, Recipe(Svm(C=1.0)), SeparateFile(path), test=test)
    """

    path: str

    def __str__(self) -> str:
        return "a separate test file"


@dataclass(frozen=True)
class OnTraining:
    """Test on the very rows that were trained on.

    The scores are optimistic: they show how well the model fits, not how well it will predict.

    Examples
    --------
    >>> from parelab.core.classify import Svm
    >>> from parelab.core.data.loading import Source, load
    >>> from parelab.core.evaluate import OnTraining, Recipe, evaluate
    >>> data = load(Source("sample:waveform:600")).data
    >>> evaluation = evaluate(data, Recipe(Svm(C=1.0)), OnTraining())
    """

    def __str__(self) -> str:
        return "the training rows themselves"


Resampling = CrossValidation | PercentageSplit
Protocol = Resampling | ByColumn | SeparateFile | OnTraining
