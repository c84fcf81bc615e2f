"""How many rows to keep, and how to share them among the classes."""

import re
from fractions import Fraction

import numpy as np

from ..arrays import Floats, Ints

AUTO = "auto"


class Keep(str):
    """A percentage such as "4%", a number of rows, or "auto"."""

    expectation = "a percentage such as 4%, a number of rows, or auto"

    @classmethod
    def parse(cls, text: str) -> "Keep":
        text = text.strip().lower().replace(" ", "")
        percentage = re.fullmatch(r"([0-9]*[.,]?[0-9]+)%", text)
        if percentage and 0 < float(percentage[1].replace(",", ".")) <= 100:
            return cls(text.replace(",", "."))
        if text == AUTO or re.fullmatch("0*[1-9][0-9]*", text):
            return cls(text)
        raise ValueError(text)

    def rows(self, total: int) -> int:
        return int(Fraction(self[:-1]) * total / 100) if self.endswith("%") else min(int(self), total)


def share_out(budget: int, claims: Floats, sizes: Ints) -> Ints:
    """Whole shares in proportion to the claims: at least 1 for each class with rows, at most its size."""
    shares = np.minimum(sizes, 1)
    while (left := budget - shares.sum()) > 0 and (open_ := shares < sizes).any():
        owed = np.where(open_, np.maximum(claims / claims[open_].sum() * (left + shares[open_].sum()) - shares, 0), 0)
        extra = np.minimum((owed / owed.sum() * left).astype(np.int64), sizes - shares)
        if not extra.any():
            extra[owed.argmax()] = 1
        shares += extra
    return shares
