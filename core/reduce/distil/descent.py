"""Stochastic gradient descent on the kept rows: drawing batches, and turning gradients into steps."""

import math
from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from .gradient import SmallSvm
from .space import squared_lengths
from .valid_rows import ValidRows

_BATCH_ROWS = 2048
_MOMENTUM = 0.9
_MEMORY = 0.95
"""The decay of the running mean squares."""
_COLUMN_FLOOR = 0.01
"""Of the columns' mean square. Without it, a column that hardly matters would move as fast as any."""
_CLIP = 2.0
"""A row's gradient is cut to this many times its usual length. One spike would steer many steps."""
_SHARPNESS_RATE = 0.05
_EASY_SHARE = 0.5
"""A row with no error is still drawn as if it had this share of the mean error."""


class Descent:
    """The kept rows on their way.

    Attributes
    ----------
    kept : float32 array of shape (kept rows, columns)
        Where they are.
    settled : bool array of the same shape
        The cells that no longer move.
    batch_size : int
    """

    def __init__(
        self,
        svm: SmallSvm,
        valid: ValidRows,
        kept: Floats,
        weights: Floats,
        most_sharpness: float,
        random: np.random.Generator,
    ) -> None:
        """`weights` say how much each training row counts; 0 for one that is held out."""
        self.kept = kept
        self.settled = np.zeros(kept.shape, bool)
        self.batch_size = min(_BATCH_ROWS, len(weights))
        self._svm = svm
        self._valid = valid
        self._weights = weights
        self._random = random
        self._errors = np.full(len(weights), 0.5)
        self._most_sharpness = most_sharpness
        self._sharpness = most_sharpness / 2
        self._velocity = np.zeros_like(kept)
        self._row_squares = _RunningMean()
        self._column_squares = _RunningMean()
        self._sharpness_square = _RunningMean()

    def advance(self, lengths: Floats) -> bool:
        """Take a step of about each of these lengths. False if the kernel's values overflowed."""
        for length, batch, weights in zip(lengths, *self._batches(len(lengths)), strict=True):
            gradient = self._svm.gradient(self.kept, batch, weights, self._sharpness)
            if not math.isfinite(gradient.sharpness + gradient.kept.sum()):
                return False
            self._errors[batch] = gradient.errors
            self._move(gradient.kept, float(length))
            usual = math.sqrt(self._sharpness_square.add(gradient.sharpness**2))
            change = -_SHARPNESS_RATE * gradient.sharpness / (usual or 1)
            self._sharpness = min(self._sharpness * math.exp(change), self._most_sharpness)
        return True

    def _batches(self, count: int) -> tuple[Ints, Floats]:
        """Rows and their weights. Those that were last fitted badly are drawn more often, and count for less."""
        interest = self._errors + _EASY_SHARE * np.average(self._errors, weights=self._weights) + 1e-9
        chances = self._weights * interest
        batches = self._random.choice(len(chances), (count, self.batch_size), p=chances / chances.sum())
        return batches, chances.sum() / self._weights.sum() / interest[batches]

    def _move(self, gradient: Floats, length: float) -> None:
        """Adam, with a scale for each row and each column in place of one for each cell."""
        low = self._valid.low
        high = self._valid.high
        gradient *= ~(self.settled | np.where(gradient > 0, self.kept <= low, self.kept >= high))

        column_squares = self._column_squares.add(squared_lengths(gradient.T))
        if not column_squares.any():
            return
        gradient /= np.sqrt(column_squares / column_squares.mean() + _COLUMN_FLOOR)

        squares = squared_lengths(gradient)
        if (usual := self._row_squares.value) is not None:
            limit = _CLIP**2 * np.maximum(usual, usual.mean())
            gradient *= np.sqrt(limit / np.maximum(squares, limit))[:, None]
            squares = np.minimum(squares, limit)
        usual = self._row_squares.add(squares)

        self._velocity *= _MOMENTUM * ~self.settled
        self._velocity += gradient
        self.kept -= self._velocity * ((1 - _MOMENTUM) * length / (np.sqrt(usual) + 1e-20))[:, None]
        self.kept.clip(low, high, out=self.kept)


class _RunningMean:
    """An exponential moving average, which starts as a plain one."""

    def __init__(self) -> None:
        self.value: Any = None
        self._count = 0

    def add(self, latest: Any) -> Any:
        """Take in a number or an array, and return the new average."""
        self._count += 1
        share = max(1 - _MEMORY, 1 / self._count)
        self.value = latest if self.value is None else (1 - share) * self.value + share * latest
        return self.value
