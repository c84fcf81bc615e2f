"""What a logistic regression says about each predictor."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from ..arrays.matrices import dense
from ..data import Dataset, Kind
from ..data.encoding import MOST_LABEL_COLUMNS, EncodedAttribute
from ..errors import counted, listed
from ..scoring import Estimate
from ..scoring.held_out import patients_of
from ..scoring.regression import needs_sandwich
from .base import Population
from .likelihood import MOST_COLUMNS, PATIENTS_PER_COEFFICIENT, LikelihoodFit, with_references
from .logistic import Logistic
from .validation import minority_patients

SEPARATED = "separates the outcomes"
ALIASED = "adds nothing to earlier terms"
FEW_ROWS = "few rows of one outcome"

_FEW = 5
_YEAR = 365.25 * 24 * 3600 * 1000
"""In milliseconds, as dates are held."""


@dataclass(frozen=True)
class Term:
    """One line of a table of odds ratios."""

    attribute: str
    contrast: str
    """Such as "per 10 mg/dL" or "severe vs mild"."""
    odds_ratio: Estimate
    p_value: float
    remark: str


@dataclass(frozen=True)
class OddsRatios:
    """Each adjusted for all the other predictors. Where there can be none, the notes say why."""

    terms: tuple[Term, ...]
    notes: tuple[str, ...]


def odds_ratios(population: Population, classifier: Logistic, positive: int) -> OddsRatios:
    """For the positive class, from all the population's rows."""
    data = population.data
    encoder, references = with_references(population, classifier.reference)
    if obstacle := _obstacle(data, encoder.width, positive):
        return OddsRatios((), (f"There are no odds ratios: {obstacle}.",))
    matrix = dense(encoder.transform(data))
    is_case = data.classes == positive
    ridge = classifier.ridge_for(data, encoder.width)
    fit = LikelihoodFit.of(matrix, is_case, data.weights / data.weights.mean(), ridge)
    coefficients = fit.coefficients[1:]
    # A penalty biases the estimates, so intervals around them would not cover the truth.
    errors = np.full(encoder.width, np.nan) if ridge else fit.standard_errors(patients_of(data))[1:]

    terms = []
    columns = [(each, *contrast) for each in encoder.attributes for contrast in _contrasts(data, each, references)]
    for at, (encoded, contrast, step) in enumerate(columns):
        is_label = encoded.codes is not None
        if is_label and not matrix[:, at].any():  # No row has it.
            continue
        if not fit.fitted[1 + at] or fit.separated[at]:
            remark = SEPARATED if fit.fitted[1 + at] else ALIASED
            terms.append(Term(encoded.name, contrast, Estimate(), math.nan, remark))
            continue
        odds_ratio = Estimate.normal(step * coefficients[at], step * errors[at]).exp()
        p_value = math.erfc(abs(coefficients[at] / errors[at]) / math.sqrt(2))
        terms.append(
            Term(encoded.name, contrast, odds_ratio, p_value, FEW_ROWS if _is_thin(matrix[:, at], is_case) else "")
        )
    return OddsRatios(tuple(terms), tuple(_notes(data, fit, ridge)))


def _obstacle(data: Dataset, columns: int, positive: int) -> str:
    if data.reduced_by:
        return "reduced rows are no sample of the patients. Open the unreduced file"
    if data.classes_present() != 2 or not data.class_counts()[positive]:
        return "they need an outcome of two classes. Merge its labels"
    if columns > MOST_COLUMNS or data.is_sparse:
        return f"they need a dense table of at most {MOST_COLUMNS} numbers and labels. Group rare labels"
    return ""


def _contrasts(data: Dataset, encoded: EncodedAttribute, references: dict[str, int]) -> list[tuple[str, float]]:
    """For each of the attribute's columns, the change that its odds ratio is for: in words, and in encoded units."""
    attribute = data.attribute(encoded.name)
    if encoded.codes is not None:
        if encoded.name not in references:
            return [("", 1.0)]
        reference = attribute.labels[references[encoded.name]]
        return [(f"{attribute.labels[code]} vs {reference}", 1.0) for code in encoded.codes]
    if attribute.kind is Kind.DATE:
        return [("per year", _YEAR / encoded.spread)]
    # Per unit, a platelet count's ratio would round to 1, and a proportion's would span more than its whole range.
    is_fine_grained = encoded.spread < 0.1 and (data.column(encoded.name) % 1 > 0).any()
    is_handy = not (is_fine_grained or 100 <= encoded.spread < math.inf)
    units = 1.0 if is_handy else 10.0 ** math.floor(math.log10(encoded.spread))
    return [(f"per {units:,g} {attribute.unit}".strip(), units / encoded.spread)]


def _is_thin(column: Floats, is_case: Mask) -> bool:
    """Whether it is a yes-or-no column with a nearly empty cell, where a normal interval is only rough."""
    is_highest = column == column.max()
    has_two_values = (is_highest | (column == column.min())).all()
    return bool(has_two_values and np.bincount(2 * is_highest + is_case, minlength=4).min() < _FEW)


def _notes(data: Dataset, fit: LikelihoodFit, ridge: float) -> Iterator[str]:
    yield f"The odds ratios come from one model of {counted(len(data), 'row')}, each adjusted for all the others."
    if ridge:
        yield f"A ridge penalty of {ridge:g} shrinks them, so they have no intervals. Set ridge to 0 for those."
    elif needs_sandwich(patients_of(data), data.weights):
        yield "Their intervals are robust (sandwich) ones, which allow for repeated patients and sampling weights."
    else:
        yield "Their intervals are Wald's."
    patients = minority_patients(data)
    if not ridge and patients < PATIENTS_PER_COEFFICIENT * fit.size:
        yield (
            f"With {counted(patients, 'patient')} in the rarer class for {counted(fit.size, 'coefficient')}, they are "
            "likely to be too extreme."
        )
    if fit.separated.any():
        yield "A term that separates the outcomes has no finite odds ratio. Merge rare labels, or remove the attribute."
    if filled := [each.name for each in data.predictors if np.isnan(data.column(each.name)).any()]:
        yield f"Missing values of {listed(filled)} were filled in once, which the intervals do not allow for."
    if crowded := [each.name for each in data.predictors if len(each.labels) > MOST_LABEL_COLUMNS]:
        yield f"Beyond the commonest {MOST_LABEL_COLUMNS}, labels of {listed(crowded)} count as the reference."
