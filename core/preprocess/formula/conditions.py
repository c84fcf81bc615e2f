"""The conditions that a form can build, and the formulas that say the same."""

from collections.abc import Sequence
from typing import NamedTuple

from ...data import Attribute, Kind
from ...errors import InputError, quoted
from .syntax import name_in_formula, text_in_formula

_ORDERED = (Kind.NUMERIC, Kind.DATE)
_CODED = (Kind.NOMINAL, Kind.STRING)


class Comparison(NamedTuple):
    words: str
    template: str
    """With {name}, and {0} and {1} for its values or {list} for any number of them."""
    kinds: tuple[Kind, ...] = tuple(Kind)

    @property
    def takes_list(self) -> bool:
        return "{list}" in self.template

    @property
    def values_needed(self) -> int:
        return sum(place in self.template for place in ("{0}", "{1}", "{list}"))

    def formula(self, attribute: Attribute, values: Sequence[str]) -> str:
        """`values` are as a table shows them."""
        if len(values) < self.values_needed or (len(values) > self.values_needed and not self.takes_list):
            wanted = "two values, with a semicolon between" if self.values_needed == 2 else "a value"
            raise InputError(f"Give {wanted} for {quoted(attribute.name)}.")
        spelled = values if attribute.kind is Kind.NUMERIC else list(map(text_in_formula, values))
        return self.template.format(*spelled, name=name_in_formula(attribute.name), list=", ".join(spelled))


COMPARISONS = (
    Comparison("is at least", "{name} >= {0}", _ORDERED),
    Comparison("is above", "{name} > {0}", _ORDERED),
    Comparison("is at most", "{name} <= {0}", _ORDERED),
    Comparison("is below", "{name} < {0}", _ORDERED),
    Comparison("is between", "{0} <= {name} <= {1}", _ORDERED),
    Comparison("is one of", "{name} in ({list})"),
    Comparison("is none of", "{name} not in ({list})"),
    Comparison("starts with", "starts({name}, {list})", _CODED),
    Comparison("contains", "contains({name}, {list})", _CODED),
    Comparison("is missing", "missing({name})"),
    Comparison("is known", "not missing({name})"),
)
