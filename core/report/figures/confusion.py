"""A confusion matrix as a picture, which fits its space however many classes there are."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, PowerNorm, to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...arrays import Floats
from ..table import count
from .style import colour, ink, paper, short

_LEAST_FONT = 5
"""In points. Text that would have to be smaller is left out."""


def draw_confusion(figure: Figure, labels: Sequence[str], counts: Floats) -> None:
    """Each cell is shaded by its share of the true class, so that a rare class's errors show as well."""
    axes = figure.add_subplot(xlabel="Predicted", ylabel="Truly")
    size = len(labels)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    shades = LinearSegmentedColormap.from_list("shades", [to_rgba(colour(0), 0), to_rgba(colour(0), 1)])
    # Errors are small shares, so the root is taken to bring them out.
    image = axes.imshow(shares, cmap=shades, norm=PowerNorm(0.5, 0, 1), aspect="auto", interpolation="nearest")
    figure.colorbar(image, label="Share of the true class", format=PercentFormatter(1), ticks=[0, 0.05, 0.25, 0.5, 1])

    cell_width, cell_height = 72 * (figure.get_size_inches() - (2.2, 1.1)).clip(0.5) / size  # In points.
    step = int(np.ceil(_LEAST_FONT * 1.1 / cell_height))
    ticks = range(0, size, step)
    names = [short(labels[own], 18) for own in ticks]
    font = min(9, cell_height * step / 1.1)
    is_crowded = 0.62 * font * max(map(len, names)) > cell_width * step
    axes.set_yticks(ticks, names, fontsize=font)
    if is_crowded:  # Slanted names would take half the height, so the classes are numbered.
        axes.set_yticks(ticks, [f"{name}  {own + 1}" for own, name in zip(ticks, names, strict=True)])
        ticks = ticks[:: int(np.ceil(0.75 * font * len(str(size)) / (cell_width * step)))]
        names = [str(own + 1) for own in ticks]
    axes.set_xticks(ticks, names, fontsize=font)

    font = min(10, cell_height / 1.1, cell_width / (0.66 * len(count(counts.max()))))
    if font >= _LEAST_FONT:
        for truth, called in np.argwhere(counts > 0):
            shade = paper() if shares[truth, called] > 0.4 else ink()
            text = count(counts[truth, called])
            axes.text(called, truth, text, ha="center", va="center", fontsize=font, color=shade, in_layout=False)
