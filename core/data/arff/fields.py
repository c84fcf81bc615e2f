"""One token of a row as a stored value."""

import math
import re

from ...errors import InputError, quoted, suggestion
from ..dataset import Attribute, Kind
from .dates import DatePattern
from .grammar import MISSING, unquote

_NUMBER = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")


def _number(text: str) -> float:
    if _NUMBER.fullmatch(text) and math.isfinite(value := float(text)):
        return value
    if text.lower() == "nan":
        return math.nan
    infinite = _NUMBER.fullmatch(text) or text.lower().lstrip("+-") in ("inf", "infinity")
    raise InputError(f"{quoted(text)} is {'an infinite value' if infinite else 'not a number'}.")


def read_weight(found: list[str]) -> float:
    if len(found) != 3 or found[0] != "{" or found[2] != "}":
        raise InputError(f"expected a row weight such as {{2.5}}, found {quoted(' '.join(found))}.")
    weight = _number(found[1])
    if not weight >= 0:
        raise InputError("a row weight must be a number that is not negative.")
    return weight


class Field:
    """Turns one attribute's tokens into stored values."""

    def __init__(self, attribute: Attribute) -> None:
        self.attribute = attribute
        self.codes = {label: code for code, label in enumerate(attribute.labels)}
        self._dates = DatePattern(attribute.date_pattern) if attribute.kind is Kind.DATE else None

    def value(self, token: str) -> float:
        if token == "?" or (token in MISSING and token not in self.codes):
            return math.nan
        try:
            return self._convert(unquote(token))
        except InputError as error:
            raise InputError(f"attribute {quoted(self.attribute.name)}: {error}") from None

    def _convert(self, text: str) -> float:
        if self.attribute.kind is Kind.NUMERIC:
            return _number(text.strip())
        if self._dates:
            return self._dates.parse(text)
        if self.attribute.kind is Kind.STRING:
            return self.codes.setdefault(text, len(self.codes))
        if text not in self.codes:
            raise InputError(f"{quoted(text)} is not a declared label. {suggestion(text, self.codes)}")
        return self.codes[text]
