"""Maximum likelihood for two classes on untidy data, where labels are rare and columns repeat each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data import Dataset, Encoder, Kind
from ..errors import InputError, quoted, suggestion
from ..scoring.regression import BinaryFit, independent_columns
from .base import Population

MOST_COLUMNS = 400
"""Each of Newton's steps takes rows × columns² of work."""
PATIENTS_PER_COEFFICIENT = 10
"""Of the rarer class: the usual rule for a fit that is not overconfident."""

_WEAK_PRIOR = 1 / 2.5**2
"""The precision of a normal prior on a log odds ratio. It allows ratios of a hundred, but not infinite ones."""


def with_references(population: Population, choices: Sequence[str]) -> tuple[Encoder, dict[str, int]]:
    """The population's encoder without a column for each nominal attribute's reference label, and those labels."""
    data = population.data
    chosen = dict(_chosen_reference(data, choice) for choice in choices)
    attributes = []
    references = {}
    for encoded in population.encoder.attributes:
        label_count = len(data.attribute(encoded.name).labels)
        if encoded.codes is None or label_count < 2:
            attributes.append(encoded)
            continue
        commonest = int(encoded.fill)
        reference = chosen.get(encoded.name, 0 if label_count == 2 else commonest)
        if reference != commonest and reference not in data.weighted_column(encoded.name)[0]:
            reference = commonest  # A rare label may be absent from one fold.
        references[encoded.name] = reference
        codes = (0, 1) if label_count == 2 else encoded.codes
        attributes.append(replace(encoded, codes=tuple(code for code in codes if code != reference)))
    return Encoder(tuple(attributes)), references


def _chosen_reference(data: Dataset, choice: str) -> tuple[str, int]:
    nominal = [attribute for attribute in data.predictors if attribute.kind is Kind.NOMINAL]
    for attribute in sorted(nominal, key=lambda each: -len(each.name)):  # A name may itself hold "=".
        if choice.startswith(f"{attribute.name}="):
            return attribute.name, attribute.code(choice.removeprefix(f"{attribute.name}="))
    advice = suggestion(choice.partition("=")[0], [attribute.name for attribute in nominal])
    raise InputError(f"logistic: the reference {quoted(choice)} is not NAME=LABEL for a nominal predictor. {advice}")


@dataclass(frozen=True, eq=False)
class LikelihoodFit:
    """A logistic regression in which every coefficient is finite.

    A column that the earlier ones determine is left out. One that separates the classes has no finite estimate, so
    it alone gets a weak prior, and the others stay maximum likelihood estimates.
    """

    fit: BinaryFit
    fitted: Mask
    """For the intercept and then each column, whether it is in the fit."""
    separated: Mask
    """For each column."""

    @classmethod
    def of(cls, matrix: Floats, is_case: Mask, weights: Floats, ridge: float = 0.0) -> LikelihoodFit:
        design = np.column_stack([np.ones(len(matrix)), matrix])
        separated = np.zeros(design.shape[1], bool)
        if ridge:
            penalty = np.append(0, np.full(matrix.shape[1], ridge))
            return cls(BinaryFit.of(design, is_case, weights, penalty), ~separated, separated[1:])

        fitted = independent_columns(design)
        # A column that separates on its own is the common case. This finds it sooner than a fit that diverges.
        separated = fitted & (_is_never_above(design, is_case) | _is_never_above(design, ~is_case))
        separated[0] = False
        design = design if fitted.all() else design[:, fitted]
        while True:
            penalty = np.zeros(design.shape[1])
            for at in np.flatnonzero(separated[fitted]):
                penalty[at] = _WEAK_PRIOR * _typical_difference(design[:, at]) ** 2
            fit = BinaryFit.of(design, is_case, weights, penalty)
            diverging = np.zeros(len(fitted), bool)
            diverging[fitted] = fit.diverging
            if np.abs(fit.residuals).max() < 0.5:  # Every row is on its own side, so nothing has an estimate.
                diverging[:] = True
            diverging[0] = False  # The intercept only follows the others.
            if not (diverging & ~separated).any():
                return cls(fit, fitted, separated[1:])
            separated |= diverging

    @property
    def size(self) -> int:
        """How many coefficients were estimated, beside the intercept."""
        return int(self.fitted.sum()) - 1

    @property
    def coefficients(self) -> Floats:
        """The intercept and then each column's, which is 0 if it was left out."""
        return self._for_all_columns(self.fit.coefficients, 0.0)

    def standard_errors(self, patients: Ints) -> Floats:
        return self._for_all_columns(self.fit.standard_errors(patients), np.nan)

    def _for_all_columns(self, values: Floats, otherwise: float) -> Floats:
        spread_out = np.full(len(self.fitted), otherwise)
        spread_out[self.fitted] = values
        return spread_out


def _is_never_above(design: Floats, rows: Mask) -> Mask:
    """For each column, whether none of these rows has a higher value than any other row."""
    highest = design.max(axis=0, where=rows[:, None], initial=-np.inf)
    return np.asarray(highest <= design.min(axis=0, where=~rows[:, None], initial=np.inf))


def _typical_difference(column: Floats) -> float:
    """From its median, among the values that differ. For a yes-or-no column, however scaled, it is the step to yes."""
    differences = np.abs(column - np.quantile(column, 0.5, method="lower"))
    return float(np.median(differences[differences > 0]))
