"""Choosing the test rows by a column: a site, later dates, or each site in turn. No patient is on both sides."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..data import Attribute, Dataset, Kind
from ..data.conversion import converted
from ..data.groups import groups_of
from ..data.matching import positions_in
from ..data.splits import Split
from ..errors import InputError, counted, quoted
from ..preprocess.formula import Formula
from .subgroups import Grouping, check_quotable

_MOST_CODES = 5
"""A number with no more values than this among the test rows is taken for a site's code, or a year."""


class Division(NamedTuple):
    """How a column divided the rows."""

    splits: list[Split]
    description: str
    notes: list[str]
    """On rows that were left out."""
    sites: Grouping | None = None


@dataclass(frozen=True)
class RowsWhere:
    """Test on the rows that meet a condition, such as one hospital's, and train on the others.

    A patient with rows on both sides is trained on and not tested, so the result is for new patients. Rows that a
    missing value leaves undecided are on neither side.

    Parameters
    ----------
    condition : str
        As in the `filter` step, such as "site == 'B'" or "admitted >= '2020-01-01'".

    Examples
    --------
    >>> print(RowsWhere("site == 'B'"))
    the rows where site == 'B'
    """

    condition: str

    def withheld(self, data: Dataset) -> list[str]:
        """The columns that must not be predictors, since the training rows say nothing of the values tested."""
        if not self.condition.strip():
            raise InputError("Give the condition that the test rows meet, such as site == 'B'.")
        formula = Formula(self.condition)
        truths = formula.truths(data)
        names = []
        for at in positions_in(list(data.positions), formula.names):
            if at is not None:
                attribute = data.attributes[at]
                check_quotable(data, attribute.name)
                values = data.column(attribute.name)
                tested = values[truths == 1]
                if _is_site_or_date(attribute, tested) and not np.isin(tested, values[truths == 0]).any():
                    names.append(attribute.name)
        return names

    def divide(self, data: Dataset) -> Division:
        truths = Formula(self.condition).truths(data)
        if not (truths == 1).any():
            raise InputError(f"No row meets the condition {quoted(self.condition)}, so there are none to test on.")
        if not (truths == 0).any():
            raise InputError(f"No row fails the condition {quoted(self.condition)}, so there are none to train on.")
        return _on_new_patients(data, truths, "the others", f"those where {self.condition}")

    def __str__(self) -> str:
        return f"the rows where {self.condition}"


@dataclass(frozen=True)
class LatestRows:
    """Temporal validation: train on the earlier rows, and test on the later ones.

    Rows of one date stay together. A patient with rows on both sides is trained on and not tested, so that what
    happens later has no say in the training rows.

    Parameters
    ----------
    column : str
        A date, or a number such as a year. It is not used as a predictor.
    percent : float, default=75.0
        The percentage of rows to train on, as nearly as the dates allow.

    Examples
    --------
    >>> print(LatestRows("admitted"))
    the latest rows by admitted
    """

    column: str
    percent: float = 75.0

    def __post_init__(self) -> None:
        check_percent(self.percent)

    def withheld(self, data: Dataset) -> list[str]:
        return [_chosen(data, self.column)]

    def divide(self, data: Dataset) -> Division:
        attribute = data.attribute(self.column)
        values = data.column(self.column)
        if attribute.is_coded:  # Years may have been read as labels.
            attribute, values = converted(attribute, values, Kind.NUMERIC)
        dates, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        if len(dates) < 2:
            raise InputError(f"{quoted(self.column)} needs at least two values to tell earlier rows from later ones.")
        shares_before = np.cumsum(counts[:-1]) / counts.sum()
        start = dates[1 + np.abs(shares_before - self.percent / 100).argmin()]
        sides = np.where(np.isnan(values), np.nan, values >= start)
        return _on_new_patients(
            data, sides, "the earlier ones", f"those with {self.column} from {attribute.text(start)} on"
        )

    def __str__(self) -> str:
        return f"the latest rows by {self.column}"


@dataclass(frozen=True)
class EachInTurn:
    """Internal-external validation: test each site by a model trained on all the others.

    A patient who was seen at the tested site is left out of that model's training rows. Rows with no site are
    trained on, and never tested.

    Parameters
    ----------
    column : str
        Such as the hospital, the country or the year, with 2 to 200 values. It is not used as a predictor.

    Examples
    --------
    >>> print(EachInTurn("country"))
    each country in turn
    """

    column: str

    def withheld(self, data: Dataset) -> list[str]:
        return [_chosen(data, self.column)]

    def divide(self, data: Dataset) -> Division:
        sites = Grouping.of(data, self.column)
        has_site = ~np.isnan(data.column(self.column))
        splits: list[Split] = []
        shared = np.zeros(len(data), bool)
        for label, tested in sites.members():
            if has_site[tested[0]]:
                is_tested = sites.codes == sites.codes[tested[0]]
                same_patient = _with_patient_among(data, is_tested)
                shared |= same_patient & ~is_tested
                splits.append((np.flatnonzero(~same_patient), tested))
                if np.count_nonzero(data.class_counts(splits[-1][0])) < 2:
                    raise InputError(
                        f"Without the patients whose {quoted(self.column)} is {quoted(label)}, fewer than two classes "
                        "are left to train on."
                    )
        if not splits:
            raise InputError(f"{quoted(self.column)} has no values.")
        notes = []
        if left_out := int(shared.sum()):
            notes.append(f"Not trained on while the same patient was tested elsewhere: {counted(left_out, 'row')}.")
        if unknown := int(np.count_nonzero(~has_site)):
            notes.append(f"Never tested, for lack of {quoted(self.column)}: {counted(unknown, 'row')}.")
        description = f"Each of the {len(splits)} values of {self.column} was tested by a model trained on the others."
        return Division(splits, description, notes, sites)

    def __str__(self) -> str:
        return f"each {self.column} in turn"


ByColumn = RowsWhere | LatestRows | EachInTurn


def check_percent(percent: float) -> None:
    if not isinstance(percent, int | float) or not 0 < percent < 100:
        raise InputError(f"The split is the percentage to train on, between 0 and 100, not {percent!r}.")


def _chosen(data: Dataset, name: str) -> str:
    if not name:
        raise InputError("Choose the column by which to test.")
    check_quotable(data, name)
    return name


def _is_site_or_date(attribute: Attribute, tested: Floats) -> bool:
    """A measurement such as age is neither. It stays a predictor, to test how the model extrapolates."""
    return attribute.kind is not Kind.NUMERIC or len(np.unique(tested)) <= _MOST_CODES


def _with_patient_among(data: Dataset, rows: Mask) -> Mask:
    patients = groups_of(data)
    return np.isin(patients, patients[rows], kind="table")


def _on_new_patients(data: Dataset, sides: Floats, trained_on: str, tested_on: str) -> Division:
    """`sides` is 0 for a row to train on, 1 for one to test, and NaN where that is not known."""
    training = sides == 0
    returning = (sides == 1) & _with_patient_among(data, training)
    tested = (sides == 1) & ~returning
    if not tested.any():
        raise InputError("Every patient to be tested also has training rows, so there is no new patient to test on.")
    notes = []
    if returning.any():
        notes.append(
            f"Not tested, since the patient or a copy is in the training rows: {counted(int(returning.sum()), 'row')}."
        )
    if unknown := int(np.isnan(sides).sum()):
        notes.append(f"Neither trained on nor tested, for a missing value: {counted(unknown, 'row')}.")
    description = f"{counted(int(tested.sum()), 'row was', 'rows were')} tested: {tested_on}. "
    description += f"{counted(int(training.sum()), 'was', 'were')} trained on: {trained_on}."
    return Division([(np.flatnonzero(training), np.flatnonzero(tested))], description, notes)
