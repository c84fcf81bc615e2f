"""How long training on all rows will take."""

from contextlib import suppress

import numpy as np

from ..classify.validation import thinned
from ..data import Dataset
from ..errors import InputError
from ..progress import listening
from ..runtime.timing import stopwatch
from ..training.pipeline import train
from ..training.recipe import Recipe

_LEAST_CELLS = 100_000
_SAMPLE_ROWS = 24_000
_CALIBRATION = 1.5
"""On a large set, calibrating trains one copy on two thirds of the rows."""


def training_seconds(data: Dataset, recipe: Recipe, calibrate: bool) -> float:
    """From two samples, taking the time to be a·rows + b·rows². It is 0 for a small set, which is not worth asking."""
    if data.storage.size < _LEAST_CELLS:
        return 0.0
    larger = min(len(data) // 6, _SAMPLE_ROWS)
    with suppress(InputError), listening(lambda message, fraction: None):  # A sample may have nothing to learn from.
        half, whole = (_seconds(data, recipe, size) for size in (larger // 2, larger))
        quadratic = float(np.clip(2 * whole - 4 * half, 0, whole))
        growth = len(data) / larger
        return (_CALIBRATION if calibrate else 1) * ((whole - quadratic) * growth + quadratic * growth**2)
    return 0.0


def _seconds(data: Dataset, recipe: Recipe, size: int) -> float:
    sample = data.take(thinned(data, np.arange(len(data)), size, balanced=False, random=np.random.default_rng(0)))
    lap = stopwatch()
    train(sample, recipe)
    return lap()


def about(seconds: float) -> str:
    """As roughly as it is known."""
    if seconds < 90:
        return f"about {float(f'{seconds:.1g}'):.0f} s"
    return f"about {round(seconds / 60):,} min"
