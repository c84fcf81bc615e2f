"""Making the training data's edits to a later file: one to test on, or one to predict."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..algorithm import Names
from ..arrays import Mask
from ..data import Attribute, Dataset
from ..data.matching import check_unit, column_positions, positions_in
from ..data.units import split_unit
from ..errors import InputError, counted, listed, quoted
from .cohort import CohortStep, Filter, only_rows
from .edits import Edit, Remove, Rename, Scope
from .formula import FormulaError
from .history import original_name
from .unit_conversion import ConvertUnit


class Replay:
    """A later file, taken through edits as far as it has their attributes.

    Parameters
    ----------
    data : Dataset
        The later file.
    testing : bool
        Whether cohort steps remove rows. A file to predict keeps every row.

    Attributes
    ----------
    data : Dataset
        The file after the edits so far.
    notes : list of str
        What each cohort step did, or why it could not.
    outside : dict of str to Mask
        In a file to predict, the rows that a filter would have removed, by its reason.
    """

    def __init__(self, data: Dataset, testing: bool) -> None:
        self.data = data
        self.notes: list[str] = []
        self.outside: dict[str, Mask] = {}
        self._testing = testing
        self._removed: set[str] = set()
        self._underived: dict[str, list[str]] = {}
        """The derived attributes that could not be made, and what the file lacks for each."""
        self._converted: set[str] = set()
        """What the present edit reads, but cannot, because the file has it in the unit that a later edit gives it."""

    def make(self, edits: Sequence[Edit]) -> Replay:
        for at, edit in enumerate(edits):
            if edit.scope is Scope.THIS_FILE:
                continue
            self._converted = self._converted_early(edits, at)
            if isinstance(edit, Remove):
                # Left in place until the name is used again: a loose match might be a column that is needed.
                self._removed.update(edit.attributes)
            elif isinstance(edit, Rename):
                self._rename(edit)
            elif isinstance(edit, CohortStep):
                self._choose_rows(edit)
            elif edit.creates:
                self._derive(edit, edit.creates)
            elif found := self._present(edit.reads):
                self.data = edit.repeated(self.data, found)
        return self

    def require(self, names: Iterable[str | None]) -> None:
        """Refuse a file from which any of these attributes could not be derived."""
        for name in names:
            if name and (lacking := self._underived.get(name)):
                raise InputError(f"The file lacks {listed(lacking)}, from which {quoted(name)} is derived.")

    def _present(self, wanted: Names) -> Names:
        """Those of the names that the table has, as it spells them. They are found as the predictors will be."""
        names = list(self.data.positions)
        usable = [name for name in wanted if name not in self._converted]
        return tuple(names[at] for at in column_positions(names, usable) if at is not None)

    def _converted_early(self, edits: Sequence[Edit], at: int) -> set[str]:
        """A range in mg/dL must not be applied to an export of the edited data, which is in mmol/L."""
        due = _conversions(edits, start=at + 1)
        early = set()
        for name in edits[at].reads if due else ():
            step = due.get(original_name(name, edits[:at]))
            [found] = column_positions(list(self.data.positions), [name])
            if step and found is not None and step.is_done(self.data.attributes[found]):
                early.add(name)
        return early

    def _lacking(self, wanted: Names) -> list[str]:
        """By the names of the file's own columns, where they were to be derived."""
        absent = [name for name in wanted if not self._present((name,))]
        return [source for name in absent for source in self._underived.get(name, [name])]

    def _rename(self, edit: Rename) -> None:
        """A column that has the new name already is not the one that was trained on, and gives way."""
        old = edit.attributes[0]
        if found := _spelled_alike(old, self.data):
            if edit.to in self.data.positions and edit.to != found:
                self._drop(edit.to)
            self.data = edit.repeated(self.data, (found,))
        elif edit.to in self._removed and _spelled_alike(edit.to, self.data):
            place = f"the place of the removed {quoted(edit.to)}"
            raise InputError(f"The file lacks {quoted(old)}, which took {place} in the training data.")
        elif old in self._underived and not _spelled_alike(edit.to, self.data):
            self._underived[edit.to] = self._underived.pop(old)
        self._removed.discard(edit.to)

    def _derive(self, edit: Edit, name: str) -> None:
        """Without the sources, the file's own column of that name will do, as in an export of the edited data."""
        lacking = self._lacking(edit.reads)
        namesake = _spelled_alike(name, self.data)
        if not lacking:
            found = self._present(edit.reads)
            for wanted, here in zip(edit.reads, found, strict=True):
                if not isinstance(edit, ConvertUnit):
                    check_unit(wanted, trained=split_unit(wanted)[1], here=split_unit(here)[1])
            self.data = edit.repeated(self.data, found)
        elif namesake is None:
            self._underived[name] = lacking
        elif name in self._removed:
            self._drop(namesake)
            self._underived[name] = lacking
        self._removed.discard(name)

    def _drop(self, name: str) -> None:
        self.data = self.data.with_columns(self.data.columns_except({name}))

    def _choose_rows(self, step: CohortStep) -> None:
        if not self._testing and not isinstance(step, Filter):  # A second visit is as fit to predict as a first.
            return
        try:
            kept = self._kept_by(step)
        except InputError as error:
            reason = error.reason if isinstance(error, FormulaError) else error
            self.notes.append(f"The file could not be checked against the step “{step.in_words()}”. {reason}")
            return
        rows = int(np.count_nonzero(~kept))
        if self._testing and not kept.any():
            raise InputError(f"No row of the test file is left by the step “{step.in_words()}”.")
        if self._testing:
            self.notes.append(f"The step “{step.in_words()}” removed {rows:,} of {counted(len(kept), 'test row')}.")
            self.data = only_rows(self.data, kept)
        elif rows:
            self.outside[step.exclusion()] = ~kept | self.outside.get(step.exclusion(), False)
            self.notes.append(
                f"{counted(rows, 'row lies', 'rows lie')} outside the cohort that the model was trained on "
                f"({step.exclusion()}). No row is left out for that."
            )

    def _kept_by(self, step: CohortStep) -> Mask:
        if lacking := self._lacking(step.reads):
            raise InputError(f"It lacks {listed(lacking)}.")
        if not self._testing:  # Such as an outcome that is not known yet.
            empty = [name for name in self._present(step.reads) if np.isnan(self.data.column(name)).all()]
            if empty:
                raise InputError(f"It has no value of {listed(empty)}.")
        remaining = tuple(name for name in self.data.positions if name not in self._removed)
        return step.keeps_later(self.data, self._present(step.reads) or remaining)


def _spelled_alike(name: str, data: Dataset) -> str | None:
    at = positions_in(list(data.positions), [name])[0]
    return None if at is None else data.attributes[at].name


def _conversions(edits: Sequence[Edit], start: int = 0) -> dict[str, ConvertUnit]:
    """The edits from `start` on that convert a column where it stands, by its name in the file."""
    return {
        original_name(name, edits[:at]): edit
        for at, edit in enumerate(edits[start:], start)
        if isinstance(edit, ConvertUnit) and not edit.creates
        for name in edit.attributes
    }


def check_units(data: Dataset, sources: Sequence[Attribute], edits: Sequence[Edit]) -> None:
    """Refuse a later file whose columns are in other units than those from which a predictor was worked out."""
    converted = _conversions(edits)  # Their step looks at the unit itself, and accepts the new one too.
    found = column_positions(list(data.positions), [source.name for source in sources])
    for source, at in zip(sources, found, strict=True):
        if at is not None and source.name not in converted:
            check_unit(source.name, trained=source.unit, here=data.attributes[at].unit)
