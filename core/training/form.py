"""The form on which one patient's values are typed for a model, and its checks."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..data import Attribute, Dataset, Kind
from ..data.conversion import read_value
from ..data.dataset import number_text
from ..data.matching import column_positions, match, positions_in
from ..data.units import split_unit, units_differ
from ..errors import InputError, quoted, suggestion
from ..preprocess import CohortStep, Edit, MissingCodes, Rename, SetRole, ValidRange
from ..runtime import limits
from .carried import CarriedSteps
from .input_checks import far_outside
from .model import Model


@dataclass(frozen=True)
class Field:
    """One predictor, as it stands after the edits."""

    attribute: Attribute
    unit: str
    trained_range: tuple[float, float] | None
    blanking: tuple[Edit, ...]
    """The edits that read some of its values as missing."""
    derivation: Edit | None
    """The edit that works it out from other fields. Such a field is not typed, so the two cannot disagree."""

    @property
    def name(self) -> str:
        return self.attribute.name

    @property
    def hint(self) -> str:
        """What to type."""
        if self.attribute.is_coded:
            return ", ".join(self.attribute.labels)
        if self.attribute.kind is Kind.DATE:
            return "a date such as 2024-12-31"
        if self.trained_range is None:
            return self.unit
        low, high = (number_text(float(f"{end:.6g}")) for end in self.trained_range)
        return f"{low} to {high} {self.unit}".strip()

    def text(self, value: float) -> str:
        """With its unit."""
        if math.isnan(value) or self.attribute.kind is not Kind.NUMERIC:
            return self.attribute.text(value, missing="not given")
        return f"{value:.6g} {self.unit}".strip()

    def read(self, text: str) -> float:
        """The value that the text spells, unchecked. An empty text is a missing value."""
        if not text.strip():
            return math.nan
        if self.attribute.is_coded:
            [code] = positions_in(self.attribute.labels, [text])
            if code is None:
                advice = suggestion(text, self.attribute.labels)
                raise InputError(f"{quoted(self.name)} has no label {quoted(text)}. {advice}")
            return float(code)
        value = read_value(text.strip(), self.attribute.kind)
        if value is None:
            wanted = "a number" if self.attribute.kind is Kind.NUMERIC else self.hint
            raise InputError(f"{quoted(self.name)} must be {wanted}, not {quoted(text)}.")
        return value

    def check(self, value: float) -> str:
        """A caution if the value is unusual. It raises `InputError` if no risk should be given for it."""
        if math.isnan(value) or self.attribute.kind is not Kind.NUMERIC:
            return ""
        stated = f"{quoted(self.name)} of {self.text(value)}"
        if self._is_blanked(value):
            raise InputError(f"{stated} counted as missing in training. Correct it, or leave it empty.")
        if self.trained_range is None:
            return ""
        low, high = self.trained_range
        if far_outside(np.array(value), low, high):
            raise InputError(f"{stated} is far outside the {self.hint} trained on. Is the unit the same?")
        return "" if low <= value <= high else f"{stated} is outside the {self.hint} trained on."

    def _is_blanked(self, value: float) -> bool:
        cell = Dataset.of("", [self.attribute], np.array([[value]]))
        for edit in self.blanking:
            cell = edit.apply(cell)
        return bool(np.isnan(cell.column(self.name)).any())


def form_of(model: Model) -> list[Field]:
    """A field for each of the model's predictors."""
    limits.FORM_FIELDS.check(len(model.predictors))
    if CarriedSteps.parse(model.carried).learned:
        raise InputError("This model learned from an export of filled or scaled values. Apply it to a file instead.")
    if any(attribute.kind is Kind.STRING for attribute in model.predictors):
        raise InputError("This model reads free text, for which the form has no place. Apply it to a file instead.")
    tolerances = [tolerance for profile in model.recipe.profiles for tolerance in profile.tolerances]
    experts_units = {tolerance.attribute: tolerance.unit for tolerance in tolerances}
    return [
        Field(
            attribute,
            attribute.unit or split_unit(attribute.name)[1] or experts_units.get(attribute.name, ""),
            model.ranges.get(attribute.name),
            _blanking(attribute.name, model.edits),
            _derivation(attribute.name, model),
        )
        for attribute in model.predictors
    ]


def typed(fields: Sequence[Field]) -> list[Field]:
    """Those that are not worked out from others."""
    return [field for field in fields if field.derivation is None]


def completed(model: Model, fields: Sequence[Field], values: Mapping[str, float]) -> Floats:
    """A value for each field: as given, as derived, or else NaN."""
    row = Dataset.of("", model.predictors, np.array([[values.get(field.name, np.nan) for field in fields]]))
    derivations = [field.derivation for field in fields]
    for edit in model.edits:
        if edit in derivations:
            row = edit.repeated(row, edit.reads)
    return np.asarray(match(row, model.predictors).data.values[0])


def read_pairs(fields: Sequence[Field], pairs: Sequence[str]) -> dict[str, float]:
    """The values in texts such as "age=63", by predictor."""
    fields = typed(fields)
    names = [field.name for field in fields]
    values = {}
    for pair in pairs:
        # A name or a label may itself hold an equals sign.
        name = max((name for name in names if pair.startswith(f"{name}=")), key=len, default=pair.partition("=")[0])
        [at] = column_positions(names, [name])
        if at is None:
            raise InputError(f"The model takes no {quoted(name)}. {suggestion(name, names)}")
        if pair == name or names[at] in values:
            raise InputError(f"Give {quoted(name)} once, as NAME=VALUE.")
        if units_differ(fields[at].unit, split_unit(name)[1]):
            raise InputError(f"{quoted(names[at])} must be in {fields[at].unit}.")
        values[names[at]] = fields[at].read(pair[len(name) + 1 :])
    return values


def _changes(edit: Edit, names: Collection[str]) -> bool:
    """Whether any of these names has other values after the edit, beyond having lost some."""
    if isinstance(edit, SetRole | CohortStep | MissingCodes | ValidRange):
        return False
    if isinstance(edit, Rename) and edit.to in names:
        return True
    return any(name in names for name in ([edit.creates] if edit.creates else edit.attributes))


def _blanking(name: str, edits: Sequence[Edit]) -> tuple[Edit, ...]:
    """Back to the last edit that changed the attribute's values, before which they meant something else."""
    found = []
    name_then = name
    for edit in reversed(edits):
        if isinstance(edit, Rename) and edit.to == name_then:
            name_then = edit.attributes[0]
        elif _changes(edit, [name_then]):
            break
        elif isinstance(edit, MissingCodes | ValidRange) and name_then in edit.attributes:
            found.append(edit.replace(attributes=(name,)))
    return tuple(found)


def _derivation(name: str, model: Model) -> Edit | None:
    """None unless all that it is derived from are predictors too, and none of them has been changed since."""
    predictors = {attribute.name for attribute in model.predictors}
    for at, edit in enumerate(model.edits):
        if edit.creates == name and predictors.issuperset(edit.reads):
            involved = {name, *edit.reads}
            if not any(_changes(later, involved) for later in model.edits[at + 1 :]):
                return edit
    return None
