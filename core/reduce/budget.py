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
    def parse(cls, text: str) -> Keep:
        text = text.strip().lower().replace(" ", "")
        percentage = re.fullmatch(r"([0-9]*[.,]?[0-9]+)%", text)
        if percentage and 0 < float(percentage[1].replace(",", ".")) <= 100:
            return cls(text.replace(",", "."))
        if text == AUTO or re.fullmatch("0*[1-9][0-9]*", text):
            return cls(text)
        raise ValueError(text)

    def rows(self, total: int) -> int:
        """How many of `total` rows it allows. "auto" has to be decided first."""
        if self.endswith("%"):
            percentage = Fraction(self[:-1])  # Exact, where a float could round down by a whole row.
            return int(percentage * total / 100)
        return min(int(self), total)


def share_out(budget: int, claims: Floats, sizes: Ints) -> Ints:
    """Whole shares in proportion to the claims: at least 1 for each class with rows, at most its size."""
    shares = np.minimum(sizes, 1)
    while True:
        left = budget - shares.sum()
        has_room = shares < sizes
        if left <= 0 or not has_room.any():
            return shares
        # The classes that have room divide among themselves all that the full ones do not take.
        available = left + shares[has_room].sum()
        fair_shares = claims / claims[has_room].sum() * available
        owed = np.where(has_room, np.maximum(fair_shares - shares, 0), 0)
        extra = np.minimum((owed / owed.sum() * left).astype(np.int64), sizes - shares)
        if not extra.any():  # Every share was rounded down to nothing.
            extra[owed.argmax()] = 1
        shares += extra
