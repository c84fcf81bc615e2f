"""Converting a measurement to another unit."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from ..algorithm import option
from ..arrays import Floats
from ..data import Attribute, Kind
from ..data.conversion import converted
from ..data.dataset import Column
from ..data.units import standard_unit, units_differ
from ..errors import InputError, listed, quoted
from .recode import Recoding

_DIGITS = 12
"""Results are rounded to so many, or 98.6 °F would come out a hair under a cut-off of 37 °C."""


class Conversion(NamedTuple):
    """new = old × factor + offset"""

    old: str
    new: str
    factor: float
    offset: float = 0.0
    substance: str = ""
    """What is measured, where the factor depends on that."""

    def reversed(self) -> Conversion:
        return Conversion(self.new, self.old, 1 / self.factor, -self.offset / self.factor, self.substance)


_ONE_WAY = (
    Conversion("lb", "kg", 0.45359237),
    Conversion("g", "kg", 0.001),
    Conversion("in", "cm", 2.54),
    Conversion("in", "m", 0.0254),
    Conversion("cm", "m", 0.01),
    Conversion("°F", "°C", 5 / 9, -160 / 9),
    Conversion("mmHg", "kPa", 0.133322387415),
    Conversion("g/dL", "g/L", 10),
    Conversion("mg/dL", "mg/L", 10),
    Conversion("days", "years", 1 / 365.25),
    Conversion("months", "years", 1 / 12),
    # 1 mg/dL is 10 mg/L, which is divided by the molar mass in g/mol.
    Conversion("mg/dL", "mmol/L", 10 / 180.156, substance="glucose"),
    Conversion("mg/dL", "mmol/L", 10 / 386.65, substance="cholesterol"),
    Conversion("mg/dL", "mmol/L", 10 / 885.4, substance="triglycerides"),
    Conversion("mg/dL", "mmol/L", 10 / 40.078, substance="calcium"),
    Conversion("mg/dL", "mmol/L", 10 / 28.014, substance="urea nitrogen"),
    Conversion("mg/dL", "µmol/L", 10_000 / 113.12, substance="creatinine"),
    Conversion("mg/dL", "µmol/L", 10_000 / 584.66, substance="bilirubin"),
    Conversion("%", "mmol/mol", 1 / 0.09148, -2.152 / 0.09148, "HbA1c"),  # From NGSP = 0.09148 × IFCC + 2.152.
)
CONVERSIONS = tuple(each for one_way in _ONE_WAY for each in (one_way, one_way.reversed()))


@dataclass(kw_only=True)
class ConvertUnit(Recoding):
    """Converts numbers to another unit."""

    name = "unit"
    title = "Convert a unit"

    old: str = option("", "From", "The unit that the values are in.", key="from")
    to: str = option("", "To", "The new unit.")
    substance: str = option(
        "", "Substance", "What is measured, such as glucose, if the factor depends on it.", key="of"
    )
    factor: float | Literal["auto"] = option("auto", "Multiply by", "For a conversion that is not built in.", above=0)
    offset: float = option(0.0, "Then add", "Added after a factor of your own.")

    @property
    def conversion(self) -> Conversion:
        if not (self.old and self.to):
            raise InputError("unit needs both units, as in from=lb to=kg.")
        if self.factor != "auto":
            return Conversion(self.old, self.to, self.factor, self.offset)
        if self.offset:
            raise InputError("unit: an offset needs a factor beside it.")
        units = [standard_unit(self.old), standard_unit(self.to)]
        fitting = [each for each in CONVERSIONS if [standard_unit(each.old), standard_unit(each.new)] == units]
        for each in fitting:
            if each.substance.casefold() in ("", self.substance.casefold()):
                return each
        substances = f", or of= one of {listed([each.substance for each in fitting])}" if fitting else ""
        raise InputError(f"To convert {quoted(self.old)} to {quoted(self.to)}, give the factor{substances}.")

    def check(self, attribute: Attribute, values: Floats) -> None:
        if attribute.kind is not Kind.NUMERIC:
            raise InputError(f"Only numbers have a unit, and {quoted(attribute.name)} is {attribute.kind}.")
        self._check_unit(attribute)

    def _check_unit(self, attribute: Attribute) -> None:
        if units_differ(attribute.unit, self.old):
            raise InputError(f"{quoted(attribute.name)} has the unit {quoted(attribute.unit)}, not {quoted(self.old)}.")

    def is_done(self, attribute: Attribute) -> bool:
        """Whether a later file says that it has the new unit already."""
        return units_differ(attribute.unit, self.old) and not units_differ(attribute.unit, self.to)

    def recoded(self, attribute: Attribute, values: Floats) -> Column:
        conversion = self.conversion
        if self.is_done(attribute):
            return attribute, values
        self._check_unit(attribute)
        attribute, numbers = converted(attribute, values, Kind.NUMERIC)
        return replace(attribute, unit=self.to), _rounded(numbers * conversion.factor + conversion.offset)

    def in_words(self) -> str:
        conversion = self.conversion
        offset = f" {'+' if conversion.offset > 0 else '−'} {abs(conversion.offset):.6g}" if conversion.offset else ""
        return (
            f"Convert {self._listed()} from {self.old} to {self.to} (× {conversion.factor:.6g}{offset}){self._as_new()}"
        )


def _rounded(values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.clip(_DIGITS - np.ceil(np.log10(np.abs(values))), 0, _DIGITS + 2)
        rounded = np.round(values * scale) / scale
    return np.where(np.isfinite(rounded), rounded, np.nan)
