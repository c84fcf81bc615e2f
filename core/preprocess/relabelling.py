"""Giving a column other labels."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..data.conversion import recoded

NO_YES = ("no", "yes")


def relabelled(
    codes: Floats, new_labels: Sequence[str | None], order: Sequence[str] = ()
) -> tuple[tuple[str, ...], Floats]:
    """The labels and codes once each code reads as its entry in `new_labels`, where None is missing.

    Equal labels merge. Those in `order` come first, whether they occur or not.
    """
    labels = tuple(dict.fromkeys(label for label in (*order, *new_labels) if label is not None))
    places: dict[str | None, float] = {label: place for place, label in enumerate(labels)}
    return labels, recoded(codes, [places.get(label, np.nan) for label in new_labels])
