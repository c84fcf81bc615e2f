"""A legend beside a plot, for more classes than fit above it."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..table import printable

LegendEntry = tuple[Artist, str]

_FONT_SIZE = 8
_LINE_HEIGHT = 0.158
_CHARACTER_WIDTH = 0.066
_SYMBOL_WIDTH = 0.36
"""All in inches, at that font size."""
_MOST_WIDTH = 0.45
"""As a share of the figure's."""
_LONGEST_NAME = 44
_SHORTEST_NAME = 8


def side_legend(figure: Figure, entries: Sequence[LegendEntry], title: str = "") -> float:
    """In as many columns as it takes, with names cut short if need be. Returns about the inches that it is wide.

    If there is still no room for all, the last line says how many are left out.
    """
    if not entries:
        return 0.0
    width, height = figure.get_size_inches()
    room = _MOST_WIDTH * width
    lines = max(2, int((height - 0.25) / _LINE_HEIGHT) - bool(title))
    most_columns = max(1, int(room / (_SYMBOL_WIDTH + _SHORTEST_NAME * _CHARACTER_WIDTH)))
    if len(entries) > lines * most_columns:
        shown = lines * most_columns - 1
        entries = [*entries[:shown], (Line2D([], [], linestyle=""), f"{len(entries) - shown} more")]
    columns = math.ceil(len(entries) / lines)
    longest = int(max(_SHORTEST_NAME, min(_LONGEST_NAME, (room / columns - _SYMBOL_WIDTH) / _CHARACTER_WIDTH)))
    names = [_shortened(name, longest) for _, name in entries]
    title = _shortened(title, longest)
    figure.legend(
        [handle for handle, _ in entries],
        names,
        loc="outside right upper" if figure.get_constrained_layout() else "upper right",
        title=title,
        title_fontsize=_FONT_SIZE,
        alignment="left",
        ncols=columns,
        fontsize=_FONT_SIZE,
        labelspacing=0.35,
        handlelength=1.6,
        handletextpad=0.5,
        columnspacing=0.8,
    )
    # As matplotlib deals them: the first columns take one more if they do not come out even.
    widths = [max(map(len, column)) for column in np.array_split(names, columns)]
    return float(max(sum(widths) * _CHARACTER_WIDTH + columns * _SYMBOL_WIDTH, len(title) * _CHARACTER_WIDTH))


def _shortened(name: str, most: int) -> str:
    """Cut in the middle, because long labels often differ only at their ends."""
    if len(name) > most:
        name = f"{name[: most // 2]}…{name[-((most - 1) // 2) :]}"
    return printable(name)
