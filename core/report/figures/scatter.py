"""The scatter plot of two attributes."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ...arrays import Floats, Ints
from ...data import Dataset, Kind
from ..marks import TITLES, Boundary, Mark, MarkKind
from ..scatter import Scatter
from ..views import Cloud
from .data import class_entries, dot_size, draw_cloud, set_date_ticks
from .legends import LegendEntry, side_legend
from .style import colour, ink, short

_MOST_MARKED = 1000
_MOST_LABEL_TICKS = 30
_CLICK_REACH = 8
"""In points."""
_MARK_STYLES: dict[MarkKind, tuple[str, float, float]] = {
    "kept": ("o", 3.5, 1.0),
    "support": ("s", 2.5, 0.4),
    "errors": ("x", 0.0, 0.9),
}
"""The marker, how much larger than a row's dot it is, and its opacity. A row may bear all three."""
_LINE_STYLES: tuple[Literal["-", "--"], ...] = ("-", "--")


class Drawn(NamedTuple):
    """The rows on a plot, for a click to pick from."""

    data: Dataset
    axes: Axes
    rows: Ints
    points: Floats

    def row_at(self, x: float, y: float) -> int | None:
        """The position in the table of the row nearest to this pixel of the figure, if one is near."""
        distances = np.hypot(*(self.axes.transData.transform(self.points) - (x, y)).T)
        is_near = distances.min(initial=np.inf) <= _CLICK_REACH * self.axes.figure.dpi / 72
        return int(self.rows[distances.argmin()]) if is_near else None


def draw_scatter(
    figure: Figure,
    scatter: Scatter,
    marks: Sequence[Mark] = (),
    boundaries: Sequence[Boundary] = (),
    selected: int | None = None,
) -> Drawn:
    """The rows by class, with any marks, boundaries and one selected row."""
    figure.set_layout_engine("none")  # Fitting the layout would take longer than all the rest.
    axes = figure.add_axes((0, 0, 1, 1), xlim=scatter.spans[0].ends, ylim=scatter.spans[1].ends)
    marked = [_evenly(mark.rows) for mark in marks]
    rows = np.unique(np.concatenate([scatter.rows, *marked]))
    points = scatter.points(rows)
    size = dot_size(len(rows)) + 0.6
    draw_cloud(axes, Cloud(points, scatter.classes(rows)), len(scatter.labels), size, alpha=0.6)

    entries = class_entries(scatter.labels)
    for mark, some in zip(marks, marked, strict=True):
        entries.append(_draw_mark(axes, scatter, mark, some, size))
    entries += _draw_boundaries(axes, scatter, boundaries)
    if selected is not None:
        [(across, up)] = scatter.points(np.array([selected]))
        axes.axvline(across, color=ink(), linewidth=0.6, linestyle=":")
        axes.axhline(up, color=ink(), linewidth=0.6, linestyle=":")
        axes.plot(across, up, marker="o", markersize=14, fillstyle="none", markeredgewidth=2, color=ink())

    left, bottom = _label_axes(axes, scatter)
    width, height = figure.get_size_inches()
    right = side_legend(figure, entries, scatter.data.outcome.name if scatter.labels else "") + 0.15
    axes.set_position((left / width, bottom / height, max(0.1, 1 - (left + right) / width), 0.97 - bottom / height))
    has_place = ~np.isnan(points).any(axis=1)
    return Drawn(scatter.data, axes, rows[has_place], points[has_place])


def _evenly(rows: Ints) -> Ints:
    return rows if len(rows) <= _MOST_MARKED else rows[np.linspace(0, len(rows) - 1, _MOST_MARKED).astype(np.intp)]


def _draw_mark(axes: Axes, scatter: Scatter, mark: Mark, rows: Ints, size: float) -> LegendEntry:
    points = scatter.points(rows)
    if mark.computed:
        made_up = _evenly(np.arange(len(mark.computed)))
        cloud = Cloud(scatter.points(made_up, mark.computed), mark.computed.classes[made_up])
        draw_cloud(axes, cloud, len(scatter.labels), size)
        points = np.vstack([points, cloud.points])
    marker, extra, alpha = _MARK_STYLES[mark.kind]
    style: dict[str, Any] = {"linestyle": "", "marker": marker, "fillstyle": "none", "markeredgewidth": 0.7}
    axes.plot(*points.T, markersize=size + extra, alpha=alpha, color=ink(), **style)
    count = f"{len(mark):,}" if len(points) == len(mark) else f"{len(points):,} of {len(mark):,}"
    return Line2D([], [], color=ink(), **style), f"{TITLES[mark.kind]} ({count})"


def _draw_boundaries(axes: Axes, scatter: Scatter, boundaries: Sequence[Boundary]) -> list[LegendEntry]:
    """A line for each, over the first one's regions."""
    if not boundaries:
        return []
    tints = np.array([to_rgba(colour(own), 0.1) for own in range(len(scatter.labels))])
    corners = (*scatter.spans[0].ends, *scatter.spans[1].ends)
    axes.imshow(tints[boundaries[0].regions], extent=corners, origin="lower", aspect="auto", interpolation="nearest")
    entries: list[LegendEntry] = []
    for boundary, dashes in zip(boundaries, _LINE_STYLES, strict=False):
        axes.add_collection(LineCollection(boundary.lines, colors=ink(), linestyles=dashes, linewidths=1.4, zorder=3))
        entries.append((Line2D([], [], color=ink(), linestyle=dashes, linewidth=1.4), boundary.title))
    return entries


def _label_axes(axes: Axes, scatter: Scatter) -> tuple[float, float]:
    """Returns the inches that they need on the left and at the bottom."""
    room = [0.55, 0.8]
    for side, (axis, attribute) in enumerate(zip((axes.xaxis, axes.yaxis), scatter.attributes, strict=True)):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=scatter.spans[side].is_stepped))
        if attribute.kind is Kind.DATE:
            set_date_ticks(axis, attribute)
            room[side] += 0.35 * side
        elif attribute.is_coded:
            codes = range(0, len(attribute.labels), 1 + len(attribute.labels) // _MOST_LABEL_TICKS)
            names = [short(attribute.labels[code], 16) for code in codes]
            is_slanted = axis is axes.xaxis and sum(map(len, names)) > 50
            slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if is_slanted else {}
            axis.set_ticks(codes, names, **slant)
            if is_slanted or axis is axes.yaxis:
                room[side] = 0.5 + (0.055 if is_slanted else 0.08) * max(map(len, names), default=0)
        axis.set_label_text(short(attribute.name, 50))
    return room[1], room[0]
