"""Numbers as the user's locale writes them."""

import math
import re

from PySide6.QtCore import QLocale

from ...core.data.dataset import number_text
from ...core.errors import InputError, quoted


def localised(value: float) -> str:
    return number_text(value).replace(".", QLocale().decimalPoint())


def read_number(text: str) -> float:
    """Either decimal mark will do, unless it could be a thousands mark here."""
    text = text.strip()
    decimal_mark = QLocale().decimalPoint()
    could_be_thousands = re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", text)  # Such as 1,500 or 1.500.
    if could_be_thousands and decimal_mark not in text:
        raise InputError(
            f"{quoted(text)} is unclear. Leave out thousands marks, and use “{decimal_mark}” for decimals."
        )
    try:
        value = float(text.replace(decimal_mark, ".").replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{quoted(text)} is not a number.")
    return value


def read_numbers(text: str) -> list[float]:
    """Numbers with semicolons or spaces between them, or commas that cannot be taken for decimal marks."""
    if QLocale().decimalPoint() != "," and re.search(r"\d,\d", text):
        raise InputError(f"{quoted(text)} is unclear. Put “;” between numbers, and use “.” for decimals.")
    return [read_number(item) for item in re.split(r"[;\s]|,(?!\d)", text) if item]
