"""A new attribute from a formula."""

from dataclasses import dataclass, field, replace
from typing import Self

from ..algorithm import Names, option
from ..data import Dataset
from ..data.dataset import Column
from ..data.serials import is_calendar_date
from .edits import Edit, check_is_free
from .formula import Formula


@dataclass(kw_only=True)
class Derive(Edit):
    """Adds an attribute that a formula works out from each row's own values."""

    name = "derive"
    title = "Derive an attribute"

    attributes: Names = field(default=(), init=False)
    new_name: str = option("", "Name", "The new attribute's name.", key="name")
    formula: str = option("", "Formula", "Such as weight / height ** 2.")
    unit: str = option("", "Unit", "The unit of the result, if it has one.")

    @property
    def reads(self) -> Names:
        return Formula(self.formula).names

    @property
    def creates(self) -> str:
        return self.new_name

    def apply(self, data: Dataset) -> Dataset:
        return self._apply(data)

    def _apply(self, data: Dataset) -> Dataset:
        return with_derived(data, self.column(data), self.reads)

    def column(self, data: Dataset, strict: bool = True) -> Column:
        attribute, values = Formula(self.formula, strict).column(data, self.new_name)
        return replace(attribute, unit=self.unit), values

    def repeated(self, data: Dataset, found: Names) -> Dataset:
        return in_place_of_namesake(data, self.column(data, strict=False))

    def quoting_only(self, names: Names) -> Self:
        return self.replace(formula=Formula(self.formula).withholding(set(self.reads) - set(names)))

    def in_words(self) -> str:
        unit = f" (in {self.unit})" if self.unit else ""
        return f"Derive {self.new_name}{unit} as {self.formula}"


def with_derived(data: Dataset, column: Column, sources: Names) -> Dataset:
    """Add a column. It is no predictor if it is a date, or if it comes from an identifier or an ignored column.

    Dates are set aside only because they measure nothing themselves, so an age or a length of stay is a predictor.
    """
    attribute = column[0]
    check_is_free(attribute.name, data)
    set_aside = [name for name in sources if name in (data.roles.patient, *data.roles.ignored)]
    inherits = not all(is_calendar_date(data, data.attribute(name)) for name in set_aside)
    data = data.with_added([column])
    if inherits or is_calendar_date(data, attribute):
        return data.with_roles(ignored=(*data.roles.ignored, attribute.name))
    return data


def in_place_of_namesake(data: Dataset, column: Column) -> Dataset:
    """For a later file. If it has a column of the name already, that is not the one that was trained on."""
    return data.with_columns([*data.columns_except({column[0].name}), column])
