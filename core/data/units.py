"""Units of measurement: finding them in column names, and telling whether two are the same."""

import re
import unicodedata

import numpy as np

from ..arrays import Floats

_PREFIXED = r"(?:mc|[kdcmuμnpf])?(?:g|l|m|s|mol|eq|osm|i?u|kat|pa|hz|v|w|j|gy|cal)"
_OTHER = (
    r"%|‰|°[cf]?|[$€£¥]|mmhg|cmh2o|bpm|ppm|lbs?|oz|in|inch(?:es)?|ft|sec(?:ond)?s?|min(?:ute)?s?|h|hrs?|hours?"
    r"|d|days?|wks?|weeks?|mo|months?|y|yrs?|years?|units?|cells|copies|beats|breaths"
)
_POWER_OF_TEN = r"[x×]?10[\^*e]?\d{1,2}"
_TERM = rf"(?:(?:{_POWER_OF_TEN}|[\d.]+)?(?:{_PREFIXED}|{_OTHER})(?:\^?[23])?)"
_UNIT = re.compile(rf"(?![\d.]){_TERM}|(?:{_TERM}|{_POWER_OF_TEN}|1)?(?:/{_TERM})+")
_BRACKETED = re.compile(r"(.*?\S)[\s_]*[(\[]([^()\[\]]{1,24})[)\]]")
_SYNONYMS = {
    "y": "year", "yr": "year", "mo": "month", "wk": "week", "d": "day", "h": "hour", "hr": "hour",
    "min": "minute", "s": "second", "sec": "second", "in": "inch", "inche": "inch", "iu": "u", "unit": "u",
}  # fmt: skip
_EQUIVALENTS = {"bpm": "/minute", "beat/minute": "/minute", "1/minute": "/minute", "ng/ml": "ug/l", "pg/ml": "ng/l"}


def _folded(text: str) -> str:
    """In lower case, with no spaces, and with ² as 2."""
    return "".join(unicodedata.normalize("NFKC", text).lower().split())


def is_unit(text: str) -> bool:
    """Whether the text is a familiar unit, or a ratio of them, in brackets or not."""
    return bool(_UNIT.fullmatch(_folded(text).strip("()[]")))


def split_unit(name: str) -> tuple[str, str]:
    """The two parts of a name such as "weight (kg)". A name that does not end in a unit comes back whole."""
    if name.endswith((")", "]")) and (parts := _BRACKETED.fullmatch(name)):
        unit = parts[2].strip()
        # (L) and (S) more often stand for left and serum.
        if is_unit(unit) and not (len(unit) == 1 and unit.isupper()):
            return parts[1], unit
    return name, ""


def standard_unit(unit: str) -> str:
    """One spelling for the ways of writing a unit, such as µmol/L and umol/l."""
    text = re.sub(r"μ|mc(?=g|mol|l)", "u", _folded(unit))
    text = re.sub(r"^[x×](?=10)|[\^*]|(?<=10)e(?=\d)", "", text)
    words = []
    for word in text.split("/"):
        singular = word.removesuffix("s") if len(word) > 2 else word
        words.append(_SYNONYMS.get(singular, singular))
    text = "/".join(words)
    return _EQUIVALENTS.get(text, text)


def units_differ(first: str, second: str) -> bool:
    """An unknown unit differs from none."""
    return bool(first and second) and standard_unit(first) != standard_unit(second)


def fractions(percentages: Floats) -> Floats:
    """Hundredths, by moving the decimal point: in floating point, 5.4 / 100 is not 0.054."""
    return np.array([float(f"{value / 100:.15g}") for value in percentages.tolist()])
